package vector

import "github.com/gpgo/gpgo/sql/types/decimal"

// Round makes v the numerics of src, which has no NULLs unless it is scaled, at a scale that is
// not negative. It reports false if one is not finite or does not fit a word.
func (v *Vector) Round(src *Vector, scale int, rounding decimal.Rounding) bool {
	v.Reset(Scaled, src.Len())
	v.Scale = scale
	if src.Kind == Scaled {
		return decimal.RoundWords(v.Words, src.Words, src.Scale, scale, rounding)
	}
	fits := true
	for i := 0; i < v.Len() && fits; i++ {
		v.Words[i], fits = decimal.Decode(src.Bytes(i)).RoundToWord(scale, rounding)
	}
	return fits
}
