package decimal

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// PostgreSQL's limits on the digits before and after the point.
const (
	maxWholeDigits = 131072
	maxScale       = 16383
)

// Number is an immutable decoded numeric. The zero Number is 0. An operation
// that has no result panics with a *pgerr.Error, for pgerr.Catch.
type Number struct {
	magnitude wide
	huge      *big.Int // the magnitude instead, if it passes 128 bits
	scale     int32
	form      byte
}

// The numbers that are not finite.
var (
	NaN    = Number{form: formNaN}
	Inf    = Number{form: formInf}
	NegInf = Number{form: formNegInf}
)

// New returns coef / 10^scale.
func New(coef int64, scale int) Number { return FromInt128(coef>>63, uint64(coef), scale) }

// FromInt128 is New for a coefficient in two's complement.
func FromInt128(hi int64, lo uint64, scale int) Number {
	n := Number{magnitude: wide{uint64(hi), lo}, scale: int32(scale)}
	if hi < 0 {
		n.magnitude, n.form = wide{}.sub(n.magnitude), formNegative
	}
	return n
}

func fromWide(magnitude wide, negative bool, scale int) Number {
	n := Number{magnitude: magnitude, scale: int32(scale)}
	if negative && magnitude != (wide{}) {
		n.form = formNegative
	}
	return n
}

// FromBig returns coef / 10^scale, and takes coef over. The scale may be negative.
func FromBig(coef *big.Int, scale int) Number {
	if scale < 0 {
		coef, scale = coef.Mul(coef, pow10(-scale)), 0
	}
	negative := coef.Sign() < 0
	if coef.BitLen() <= 128 {
		var b [16]byte
		coef.FillBytes(b[:])
		return fromWide(wide{binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])}, negative, scale)
	}
	n := fromWide(wide{lo: 1}, negative, scale)
	n.huge = coef.Abs(coef)
	if coef.BitLen() > 3*maxWholeDigits && n.digits()-scale > maxWholeDigits {
		panic(overflow())
	}
	return n
}

func overflow() *pgerr.Error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")
}

func pow10(n int) *big.Int {
	if n <= MaxWordDigits {
		return big.NewInt(Pow10[n])
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Decode reads a number's encoding.
func Decode(encoded []byte) Number {
	n := Number{form: encoded[0], scale: int32(binary.BigEndian.Uint16(encoded[1:]))}
	switch digits := encoded[headerLen:]; {
	case len(digits) < 8-headerLen:
		n.magnitude.lo = shortWord(digits)
	case len(encoded) <= 16:
		// Quotients straddle a word's length. Loads that reach into the header spare a branch on that.
		const firstBits = 64 - 8*headerLen
		length := uint(8 * len(digits))
		n.magnitude.lo = binary.BigEndian.Uint64(encoded[len(encoded)-8:]) & (1<<length - 1)
		n.magnitude.hi = binary.BigEndian.Uint64(encoded) & (1<<firstBits - 1) >> (firstBits + 64 - length)
	case len(digits) <= 16:
		n.magnitude = wide{shortWord(digits[:len(digits)-8]), binary.BigEndian.Uint64(digits[len(digits)-8:])}
	default:
		n.magnitude, n.huge = wide{lo: 1}, new(big.Int).SetBytes(digits)
	}
	return n
}

func shortWord(bigEndian []byte) (word uint64) {
	// Two loads that overlap spare a loop whose length is hard to predict.
	if n := len(bigEndian); n >= 4 {
		return uint64(binary.BigEndian.Uint32(bigEndian))<<(8*(n-4)&63) | uint64(binary.BigEndian.Uint32(bigEndian[n-4:]))
	}
	for _, b := range bigEndian {
		word = word<<8 | uint64(b)
	}
	return word
}

// Append appends n's encoding. It may write to any of dst's spare capacity.
func (n Number) Append(dst []byte) []byte {
	dst = append(dst, n.form, byte(n.scale>>8), byte(n.scale))
	if n.huge != nil {
		return append(dst, n.huge.Bytes()...)
	}
	// Each word is stored whole, with its leading zeros shifted out.
	dst = slices.Grow(dst, 16)
	digits := dst[len(dst) : len(dst)+16]
	hi, lo := n.magnitude.hi, n.magnitude.lo
	hiBytes := uint(bits.Len64(hi)+7) / 8
	loBytes := uint(bits.Len64(lo|-uint64(bit(hi != 0)))+7) / 8
	binary.BigEndian.PutUint64(digits, hi<<(64-8*hiBytes))
	binary.BigEndian.PutUint64(digits[hiBytes:], lo<<(64-8*loBytes))
	return dst[:len(dst)+int(hiBytes+loBytes)]
}

// Coefficient returns the coefficient of a finite number, if it fits a word.
func (n Number) Coefficient() (_ int64, ok bool) {
	coef := int64(n.magnitude.lo)
	if n.form == formNegative {
		coef = -coef
	}
	return coef, n.form <= formNegative && n.huge == nil && n.magnitude.hi == 0 && n.magnitude.lo <= math.MaxInt64
}

// Int128 returns the coefficient of a finite number in two's complement, if it has at most some bits, from 64 to 127.
func (n Number) Int128(maxBits int) (hi int64, lo uint64, ok bool) {
	coef := n.magnitude
	if n.form == formNegative {
		coef = wide{}.sub(coef)
	}
	return int64(coef.hi), coef.lo, n.IsFinite() && n.huge == nil && n.magnitude.hi>>(maxBits-64) == 0
}

// Big returns a copy of the coefficient that a finite number has at a scale no
// less than its own.
func (n Number) Big(scale int) *big.Int {
	coef := new(big.Int)
	if n.huge != nil {
		coef.Set(n.huge)
	} else {
		var b [16]byte
		binary.BigEndian.PutUint64(b[:], n.magnitude.hi)
		binary.BigEndian.PutUint64(b[8:], n.magnitude.lo)
		coef.SetBytes(b[:])
	}
	if scale > n.Scale() {
		coef.Mul(coef, pow10(scale-n.Scale()))
	}
	if n.form == formNegative {
		coef.Neg(coef)
	}
	return coef
}

// Int64 rounds a finite number to an integer, if that fits a word.
func (n Number) Int64() (_ int64, ok bool) {
	n = n.Round(0)
	if n.form == formNegative && n.huge == nil && n.magnitude == (wide{lo: 1 << 63}) {
		return math.MinInt64, true
	}
	return n.Coefficient()
}

// Scale returns the number of digits after the point.
func (n Number) Scale() int { return int(n.scale) }

// IsNaN reports whether n is NaN.
func (n Number) IsNaN() bool { return n.form == formNaN }

// IsInf reports whether n is either infinity.
func (n Number) IsInf() bool { return n.form >= formInf }

// IsFinite reports whether n is neither NaN nor infinite.
func (n Number) IsFinite() bool { return n.form <= formNegative }

// IsWhole reports whether n has no fraction.
func (n Number) IsWhole() bool { return n.Trunc(0).Cmp(n) == 0 }

// Sign returns -1, 0 or 1. It is 1 for NaN.
func (n Number) Sign() int {
	switch {
	case n.form == formNegative || n.form == formNegInf:
		return -1
	case n.form == formPositive && n.magnitude == wide{}:
		return 0
	}
	return 1
}

// digits returns the length of the coefficient.
func (n Number) digits() int {
	if n.huge == nil {
		return n.magnitude.digits()
	}
	digits := int(float64(n.huge.BitLen()) * math.Log10(2))
	if n.huge.Cmp(pow10(digits)) >= 0 {
		digits++
	}
	return digits
}

// WholeDigits returns the least d for which a nonzero number's magnitude is below 10^d.
func (n Number) WholeDigits() int { return n.digits() - n.Scale() }

// AppendKey appends bytes that compare as the numbers do, whatever their scales:
// the sign, the exponent, then the significant digits in chunks, each followed by
// whether there are more.
func (n Number) AppendKey(dst []byte) []byte {
	class := [...]byte{formNegInf: 0, formNegative: 1, formPositive: 3, formInf: 4, formNaN: 5}[n.form]
	switch {
	case !n.IsFinite():
		return append(dst, class)
	case n.Sign() == 0:
		return append(dst, 2)
	}
	var flip uint64
	if n.form == formNegative {
		flip = math.MaxUint64
	}
	digits := n.digits()
	exponent := (uint32(digits-n.Scale()+1<<23) ^ uint32(flip)) & (1<<24 - 1)
	dst = binary.BigEndian.AppendUint32(dst, uint32(class)<<24|exponent)
	var few [2]uint64
	chunks := n.appendChunks(few[:0], digits)
	for chunks[len(chunks)-1] == 0 {
		chunks = chunks[:len(chunks)-1]
	}
	for i, chunk := range chunks {
		dst = append(binary.BigEndian.AppendUint64(dst, chunk^flip), byte(min(len(chunks)-1-i, 1))^byte(flip))
	}
	return dst
}

// appendChunks cuts the coefficient into chunks from its first digit, padding the last with zeros.
func (n Number) appendChunks(dst []uint64, digits int) []uint64 {
	switch {
	case digits <= chunkDigits:
		return append(dst, n.magnitude.lo*widePow10[chunkDigits-digits].lo)
	case digits <= 2*chunkDigits:
		first, rest := n.magnitude.divide(widePow10[digits-chunkDigits].lo)
		return append(dst, first.lo, rest*widePow10[2*chunkDigits-digits].lo)
	}
	for text := n.appendDigits(nil); len(text) > 0; text = text[min(chunkDigits, len(text)):] {
		var chunk uint64
		for i := range chunkDigits {
			if chunk *= 10; i < len(text) {
				chunk += uint64(text[i] - '0')
			}
		}
		dst = append(dst, chunk)
	}
	return dst
}
