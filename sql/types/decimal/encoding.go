// Package decimal is the exact arithmetic of type numeric.
//
// A number is an integer coefficient and a scale, its count of digits after the
// point. Its encoding is part of the data format: one byte of form, the scale in
// two big-endian bytes, then the coefficient's magnitude, big-endian with no
// leading zeros.
//
// This package is part of the engine's inside and has no stable API.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	formPositive = iota // and zero
	formNegative
	formNaN
	formInf
	formNegInf

	headerLen = 3
)

// MaxWordDigits is the precision that always fits a word.
const MaxWordDigits = 18

// Pow10 holds the powers of ten that fit a word.
var Pow10 = [MaxWordDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// AppendScaled appends the encoding of coef / 10^scale.
func AppendScaled(dst []byte, coef int64, scale int) []byte {
	form, magnitude := byte(formPositive), uint64(coef)
	if coef < 0 {
		form, magnitude = formNegative, -magnitude
	}
	var digits [8]byte
	binary.BigEndian.PutUint64(digits[:], magnitude)
	dst = append(dst, form, byte(scale>>8), byte(scale))
	return append(dst, digits[bits.LeadingZeros64(magnitude)/8:]...)
}

// Scaled decodes a finite number whose coefficient fits a word.
func Scaled(encoded []byte) (coef int64, scale int, ok bool) {
	if encoded[0] > formNegative || len(encoded) > headerLen+8 {
		return 0, 0, false
	}
	magnitude := shortWord(encoded[headerLen:])
	if magnitude > math.MaxInt64 {
		return 0, 0, false
	}
	coef = int64(magnitude)
	if encoded[0] == formNegative {
		coef = -coef
	}
	return coef, int(binary.BigEndian.Uint16(encoded[1:])), true
}

// Rescale changes a coefficient's scale, if that loses nothing and fits a word.
func Rescale(coef int64, from, to int) (_ int64, ok bool) {
	switch {
	case coef == 0 || from == to:
		return coef, true
	case max(from-to, to-from) > MaxWordDigits:
		return 0, false
	case to < from:
		unit := Pow10[from-to]
		return coef / unit, coef%unit == 0
	}
	unit := Pow10[to-from]
	return coef * unit, coef <= math.MaxInt64/unit && coef >= -math.MaxInt64/unit
}
