package decimal

import "math"

// Rounding says which way a coefficient goes when it loses digits.
type Rounding uint8

// The roundings.
const (
	HalfAwayFromZero Rounding = iota
	TowardZero
	Down
	Up
)

// RoundWords changes the scale of coefficients. It reports false if one no longer fits a word.
func RoundWords(dst, src []int64, from, to int, rounding Rounding) bool {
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
	// Division cuts toward zero, after what is added to a positive or a negative coefficient.
	bias := [...][2]int64{HalfAwayFromZero: {unit / 2, -unit / 2}, Down: {0, 1 - unit}, Up: {unit - 1, 0}}[rounding]
	var magnitudes int64
	for i, x := range src {
		dst[i] = (x + bias[uint64(x)>>63]) / unit
		magnitudes |= x ^ x>>63
	}
	return magnitudes < math.MaxInt64-unit
}
