package decimal

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// ParseScaled reads the plain form, such as -12.50, of a number that fits a word.
func ParseScaled(text []byte) (coef int64, scale int, ok bool) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if len(text) == 0 || len(text) > MaxWordDigits {
		return 0, 0, false
	}
	point := -1
	for i, c := range text {
		switch {
		case c-'0' <= 9:
			coef = coef*10 + int64(c-'0')
		case c == '.' && point < 0 && len(text) > 1:
			point, scale = i, len(text)-i-1
		default:
			return 0, 0, false
		}
	}
	if negative {
		coef = -coef
	}
	return coef, scale, true
}

// parseWide reads the plain form of a number that fits 128 bits.
func parseWide(text []byte) (_ Number, ok bool) {
	text, negative := bytes.CutPrefix(text, []byte("-"))
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	if count := len(whole) + len(fraction); count == 0 || count > 2*chunkDigits {
		return NaN, false
	}
	var coef wide
	for _, digits := range [][]byte{whole, fraction} {
		for chunk := range slices.Chunk(digits, chunkDigits) {
			var word uint64
			for _, c := range chunk {
				if c-'0' > 9 {
					return NaN, false
				}
				word = word*10 + uint64(c-'0')
			}
			coef, _ = coef.shift(len(chunk))
			coef, _ = coef.add(wide{lo: word})
		}
	}
	return fromWide(coef, negative, len(fraction)), true
}

var (
	decimalSyntax = regexp.MustCompile(`^([+-]?)(\d+(?:_\d+)*)?(?:\.(\d+(?:_\d+)*)?)?(?:e([+-]?\d+(?:_\d+)*))?$`)
	radixSyntax   = regexp.MustCompile(`^[+-]?0[xob]`)
)

// Parse reads a number as PostgreSQL does.
func Parse(text []byte) (_ Number, err error) {
	if coef, scale, ok := ParseScaled(text); ok {
		return New(coef, scale), nil
	}
	if n, ok := parseWide(text); ok {
		return n, nil
	}
	defer pgerr.Catch(&err)
	s := strings.ToLower(strings.Trim(string(text), " \t\n\r\v\f"))
	switch s {
	case "nan":
		return NaN, nil
	case "infinity", "+infinity", "inf", "+inf":
		return Inf, nil
	case "-infinity", "-inf":
		return NegInf, nil
	}
	if len(s) > 4*maxWholeDigits {
		return NaN, overflow()
	}
	if radixSyntax.MatchString(s) {
		if coef, ok := new(big.Int).SetString(s, 0); ok {
			return FromBig(coef, 0), nil
		}
	}
	m := decimalSyntax.FindStringSubmatch(s)
	if m == nil || m[2] == "" && m[3] == "" {
		return NaN, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type numeric: "%s"`, text)
	}
	plain := func(s string) string { return strings.ReplaceAll(s, "_", "") }
	exponent, _ := strconv.ParseInt(plain(m[4]), 10, 32) // saturates
	coef, _ := new(big.Int).SetString(m[1]+plain(m[2]+m[3]), 10)
	scale := len(plain(m[3])) - int(exponent)
	if coef.Sign() == 0 {
		scale = max(scale, 0)
	}
	if scale > maxScale || scale < -maxWholeDigits {
		return NaN, overflow()
	}
	return FromBig(coef, scale), nil
}

func (n Number) appendDigits(dst []byte) []byte {
	if n.huge == nil && n.magnitude.hi == 0 {
		return strconv.AppendUint(dst, n.magnitude.lo, 10)
	}
	if n.huge != nil {
		return n.huge.Append(dst, 10)
	}
	upper, lower := n.magnitude.divide(widePow10[MaxWordDigits].lo)
	dst = Number{magnitude: upper}.appendDigits(dst)
	// A leading one keeps the lower part's zeros, and is then dropped.
	var padded [1 + MaxWordDigits]byte
	return append(dst, strconv.AppendUint(padded[:0], widePow10[MaxWordDigits].lo+lower, 10)[1:]...)
}

// AppendText appends n as PostgreSQL prints it.
func (n Number) AppendText(dst []byte) []byte {
	switch n.form {
	case formNaN:
		return append(dst, "NaN"...)
	case formInf:
		return append(dst, "Infinity"...)
	case formNegInf:
		return append(dst, "-Infinity"...)
	case formNegative:
		dst = append(dst, '-')
	}
	var buf [40]byte
	digits := n.appendDigits(buf[:0])
	switch whole := len(digits) - n.Scale(); {
	case n.scale == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		dst = append(dst, "0."...)
		for range -whole {
			dst = append(dst, '0')
		}
		return append(dst, digits...)
	}
}

func (n Number) String() string { return string(n.AppendText(nil)) }

// Float returns the nearest float64, which is infinite or zero if n is out of its range.
func (n Number) Float() float64 {
	if coef, ok := n.Coefficient(); ok && n.scale <= MaxWordDigits && max(coef, -coef) < 1<<53 {
		return float64(coef) / float64(Pow10[n.scale])
	}
	if e := n.estimate(); n.IsFinite() && e.hi+(e.lo+e.margin) == e.hi && e.hi+(e.lo-e.margin) == e.hi {
		return e.hi
	}
	f, _ := strconv.ParseFloat(n.String(), 64)
	return f
}

// FromFloat returns f rounded to a number of significant digits.
func FromFloat(f float64, digits int) Number {
	const exactDigits, exactPowers = 15, 22 // of integers and of powers of ten, in a float
	x := math.Abs(f)
	exponent := int(math.Float64bits(x)>>52) - 1023
	scale := digits - 1 - exponent*1233>>12 // log10(2)
	if digits > exactDigits || scale < 1 || scale > exactPowers {
		var text [32]byte
		n, _ := Parse(strconv.AppendFloat(text[:0], f, 'g', digits, 64)) // every float is in range
		return n
	}
	scale -= bit(x*math.Pow10(scale) >= float64(Pow10[digits]))
	coef := roundedProduct(x, math.Pow10(scale))
	for _, zeros := range [...]int{8, 4, 2, 1} {
		if zeros <= scale && coef%Pow10[zeros] == 0 {
			coef /= Pow10[zeros]
			scale -= zeros
		}
	}
	return fromWide(wide{lo: uint64(coef)}, f < 0, scale)
}

// roundedProduct rounds the exact product, which is below 2^50, to the nearest integer, and a half to the even one.
func roundedProduct(a, b float64) int64 {
	product := float64(a * b) // the conversion forbids fusing
	whole := math.RoundToEven(product)
	// Only where the rounded product is a half can its error decide.
	if fraction := product - whole; math.Abs(fraction) == 0.5 && fraction*math.FMA(a, b, -product) > 0 {
		whole += 2 * fraction
	}
	return int64(whole)
}

// The signs of the protocol's binary form.
var wireSigns = [...]uint16{formPositive: 0, formNegative: 0x4000, formNaN: 0xc000, formInf: 0xd000, formNegInf: 0xf000}

// AppendWire appends the protocol's binary form, whose digits are in base 10,000.
func (n Number) AppendWire(dst []byte) []byte {
	var digits []byte
	weight := 0
	if n.IsFinite() && n.Sign() != 0 {
		place := n.WholeDigits() - 1
		weight = place >> 2
		digits = bytes.TrimRight(n.appendDigits([]byte("000"[place&3:])), "0")
		digits = append(digits, "000"[:-len(digits)&3]...)
	}
	for _, field := range [...]uint16{uint16(len(digits) / 4), uint16(weight), wireSigns[n.form], uint16(n.scale)} {
		dst = binary.BigEndian.AppendUint16(dst, field)
	}
	for ; len(digits) > 0; digits = digits[4:] {
		group, _, _ := ParseScaled(digits[:4])
		dst = binary.BigEndian.AppendUint16(dst, uint16(group))
	}
	return dst
}

// ParseWire reads the protocol's binary form.
func ParseWire(wire []byte) (_ Number, err error) {
	defer pgerr.Catch(&err)
	invalid := func(what string) error {
		return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "numeric" value`, what)
	}
	field := func(i int) int { return int(binary.BigEndian.Uint16(wire[2*i:])) }
	if len(wire) < 8 || len(wire) != 8+2*field(0) {
		return NaN, invalid("length")
	}
	groups, weight, sign, scale := field(0), int(int16(field(1))), uint16(field(2)), field(3)
	for form := byte(formNaN); form <= formNegInf; form++ {
		if sign == wireSigns[form] {
			return Number{form: form}, nil
		}
	}
	if sign != wireSigns[formPositive] && sign != wireSigns[formNegative] {
		return NaN, invalid("sign")
	}
	if scale > maxScale {
		return NaN, invalid("scale")
	}
	coef, base, group := new(big.Int), big.NewInt(10000), new(big.Int)
	for i := range groups {
		if field(4+i) >= 10000 {
			return NaN, invalid("digit")
		}
		coef.Mul(coef, base).Add(coef, group.SetInt64(int64(field(4+i))))
	}
	if sign == wireSigns[formNegative] {
		coef.Neg(coef)
	}
	return FromBig(coef, 4*(groups-1-weight)).Trunc(scale), nil
}

// log10 estimates the logarithm of a finite nonzero number's magnitude.
func (n Number) log10() float64 {
	digits := n.digits()
	var few [2]uint64
	return math.Log10(float64(n.appendChunks(few[:0], digits)[0])) + float64(digits-n.Scale()-chunkDigits)
}
