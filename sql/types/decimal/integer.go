package decimal

import (
	"encoding/binary"
	"math/big"
)

// ExactInt64 returns a number that is whole and fits a word, whatever its scale.
func ExactInt64(encoded []byte) (_ int64, ok bool) {
	if coef, scale, ok := Scaled(encoded); ok {
		return Rescale(coef, scale, 0)
	}
	if encoded[0] > formNegative {
		return 0, false
	}
	coef := new(big.Int).SetBytes(encoded[headerLen:])
	if encoded[0] == formNegative {
		coef.Neg(coef)
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(binary.BigEndian.Uint16(encoded[1:]))), nil)
	whole, fraction := coef.QuoRem(coef, unit, new(big.Int))
	return whole.Int64(), fraction.Sign() == 0 && whole.IsInt64()
}
