package infer

import (
	"bytes"
	"regexp"
	"strconv"
)

var pointDecimal, commaDecimal = decimalWith('.', ','), decimalWith(',', '.')

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// integerUpTo takes those of a decimal reading's numbers that are whole and small enough.
func integerUpTo(limit int64, decimal converter) converter {
	longest := len(strconv.FormatInt(limit, 10))
	return func(dst, text []byte) ([]byte, bool) {
		grown, fits := decimal(dst, text)
		number := grown[len(dst):]
		digits := bytes.TrimPrefix(number, []byte("-"))
		if fits = fits && countDigits(digits) == len(digits); fits && len(digits) >= longest {
			n, err := strconv.ParseInt(string(number), 10, 64)
			fits = err == nil && n <= limit && n >= -limit-1
		}
		return grown, fits
	}
}

// cutSign knows the typographic minus and, around a number with a fraction, accountants' brackets and last minus.
func cutSign(text []byte, point byte) (magnitude []byte, negative bool) {
	switch first, last := text[0], text[len(text)-1]; {
	case first == '-':
		return text[1:], true
	case first == '(' && last == ')' && bytes.IndexByte(text, point) > 0:
		return text[1 : len(text)-1], true
	case last == '-' && bytes.IndexByte(text, point) > 0:
		return text[:len(text)-1], true
	case first > '9':
		return bytes.CutPrefix(text, []byte("\u2212"))
	}
	return text, false
}

// thousandsMarks are those that no locale uses for decimals.
var thousandsMarks = [][]byte{[]byte(" "), []byte("\u00a0"), []byte("\u202f"), []byte("'"), []byte("\u2019")}

func cutThousandsMark(text []byte, group byte) (rest []byte, found bool) {
	if len(text) < len(",000") {
		return text, false
	}
	rest, found = text[1:], text[0] == group
	for i := 0; i < len(thousandsMarks) && !found; i++ {
		rest, found = bytes.CutPrefix(text, thousandsMarks[i])
	}
	return rest, found && countDigits(rest) == 3
}

// decimalWith reads 1234.5, 1,234.5 and 1.5e-3, or the same with the marks swapped. It leaves
// out what has a leading zero or plus: those are codes and telephone numbers.
func decimalWith(point, group byte) converter {
	return func(dst, text []byte) ([]byte, bool) {
		if isNonFinite(text) {
			return append(dst, text...), true
		}
		text, negative := cutSign(text, point)
		if negative {
			dst = append(dst, '-')
		}
		digits := countDigits(text)
		if digits > 1 && text[0] == '0' {
			return dst, false
		}
		mayGroup := digits >= 1 && digits <= 3 && text[0] != '0'
		for dst, text = append(dst, text[:digits]...), text[digits:]; mayGroup; {
			var rest []byte
			if rest, mayGroup = cutThousandsMark(text, group); mayGroup {
				dst, text = append(dst, rest[:3]...), rest[3:]
			}
		}
		if len(text) > 1 && text[0] == point && countDigits(text[1:]) > 0 {
			digits = countDigits(text[1:])
			dst, text = append(append(dst, '.'), text[1:1+digits]...), text[1+digits:]
		}
		if len(text) == 0 || digits == 0 {
			return dst, digits > 0
		}
		return append(dst, text...), exponentSyntax.Match(text)
	}
}

var exponentSyntax = regexp.MustCompile(`^[eE][-+]?\d{1,3}$`)

// isNonFinite knows the spellings of PostgreSQL, Python, R and JavaScript.
func isNonFinite(text []byte) bool {
	switch string(text) {
	case "NaN", "nan", "Infinity", "-Infinity", "inf", "-inf", "Inf", "-Inf":
		return true
	}
	return false
}

var (
	// bareExponent is a number, or a part's code such as 12E3.
	bareExponent = regexp.MustCompile(`^\d+[eE]\d+$`)
	// bareGroups is a number, or a list of ids, a telephone number or an address.
	bareGroups = regexp.MustCompile(`^\d{1,3}(\D\d{3})+$`)
	ipAddress  = regexp.MustCompile(`^((1?\d?\d|2[0-4]\d|25[0-5])(\.|$)){4}$`)
)

// numberSigns says what a value that reads as a number shows about its column.
type numberSigns uint8

const (
	// These may as well be something else, unless another value of the column has the sign after each.
	mayBeWord numberSigns = 1 << iota
	isFinite
	mayBeCode
	isFractional
	mayBeList
	isGrouped
	// hasTwoMarks is for 1,234.5 and 1,234,567, which fit only one decimal mark.
	hasTwoMarks
)

// signsOf looks at a value that reads as a number.
func signsOf(text []byte) numberSigns {
	first := countDigits(text)
	switch {
	case first == len(text):
		return isFinite
	case isNonFinite(text):
		return mayBeWord
	case bareExponent.Match(text):
		return isFinite | mayBeCode
	}
	signs := isFinite
	if bytes.ContainsAny(text, ".,eE") {
		signs |= isFractional
	}
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte(".")) > 1 {
		signs |= hasTwoMarks
	}
	switch isBare := text[0] != '0' && bareGroups.Match(text); {
	case isBare && (first == 3 || ipAddress.Match(text)) && !bytes.Contains(text[first:], []byte("000")):
		return signs | mayBeList
	case isBare, signs&hasTwoMarks != 0:
		return signs | isGrouped
	}
	return signs
}
