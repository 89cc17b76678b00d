package types

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Money is held as a number of cents, and written as in the C locale.
var Money = define(790, 791, Def{Name: "money", Category: CategoryNumeric, Len: 8, Codec: Codec{
	Parse:  parseMoney,
	Print:  printMoney,
	Decode: func(_, wire []byte, _ *Format) (Value, error) { return decodeWord(wire, 8) },
	Encode: wordEncoder(8),
}})

// MoneyScale is the number of decimals in an amount.
const MoneyScale = 2

// moneySyntax has groups for a leading sign, the whole part, the fraction and what trails.
var moneySyntax = regexp.MustCompile(`^\s*\$?\s*([-+(]?)\s*\$?\s*([\d,]*)(?:\.([\d,]*))?([\s)$+-]*)$`)

func parseMoney(_, text []byte, _ *Format) (Value, error) {
	parts := moneySyntax.FindStringSubmatch(string(text))
	if parts == nil {
		return Null, invalidSyntax("money", text)
	}
	fraction := strings.ReplaceAll(parts[3], ",", "") + "000"
	amount, err := decimal.Parse([]byte("0" + strings.ReplaceAll(parts[2], ",", "") + "." + fraction[:MoneyScale+1]))
	if err == nil {
		if strings.ContainsAny(parts[1]+parts[4], "-(") {
			amount = amount.Neg()
		}
		if cents, ok := amount.Mul(decimal.New(100, 0)).Round(0).Int64(); ok {
			return IntValue(cents), nil
		}
	}
	return Null, pgerr.New(pgerr.NumericValueOutOfRange, `value "%s" is out of range for type money`, text)
}

func printMoney(dst []byte, v Value, _ *Format) []byte {
	cents := uint64(v.Word)
	if v.Word < 0 {
		dst = append(dst, '-')
		cents = -cents
	}
	dst = append(dst, '$')
	whole := strconv.FormatUint(cents/100, 10)
	for i := range len(whole) {
		if i > 0 && (len(whole)-i)%3 == 0 {
			dst = append(dst, ',')
		}
		dst = append(dst, whole[i])
	}
	return append(dst, '.', byte('0'+cents/10%10), byte('0'+cents%10))
}
