package decimal

import "math"

// RoundWords changes the scale of coefficients, rounding halves away from zero.
// It reports false if one no longer fits a word.
func RoundWords(dst, src []int64, from, to int) bool {
	dst = dst[:len(src)]
	switch {
	case max(from-to, to-from) > MaxWordDigits:
		return false
	case to == from:
		copy(dst, src)
		return true
	case to > from:
		unit := Pow10[to-from]
		var magnitudes int64
		for i, x := range src {
			dst[i] = x * unit
			magnitudes |= x ^ x>>63
		}
		return magnitudes < math.MaxInt64/unit
	}
	unit := Pow10[from-to]
	for i, x := range src {
		q, r := x/unit, x%unit
		if 2*r >= unit {
			q++
		} else if -2*r >= unit {
			q--
		}
		dst[i] = q
	}
	return true
}
