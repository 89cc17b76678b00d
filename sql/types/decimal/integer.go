package decimal

// ExactInt64 returns a number that is whole and fits a word, whatever its scale.
func ExactInt64(encoded []byte) (_ int64, ok bool) {
	if coef, scale, ok := Scaled(encoded); ok {
		return Rescale(coef, scale, 0)
	}
	if n := Decode(encoded); n.IsFinite() && n.IsWhole() {
		return n.Int64()
	}
	return 0, false
}
