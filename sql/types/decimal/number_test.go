package decimal

import (
	"bytes"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

// randomNumber favours coefficients near the powers of two where the representation changes.
func randomNumber(r *rand.Rand) Number {
	coef := new(big.Int)
	for range r.IntN(4) {
		word := []uint64{r.Uint64(), r.Uint64() >> r.IntN(64), 0, 1, 1 << 63, 1<<64 - 1}[r.IntN(6)]
		coef.Lsh(coef, 64).Or(coef, new(big.Int).SetUint64(word))
	}
	if r.IntN(2) == 0 {
		coef.Neg(coef)
	}
	return FromBig(coef, r.IntN(1+r.IntN(30)))
}

func rat(n Number) *big.Rat {
	r, _ := new(big.Rat).SetString(n.String())
	return r
}

func TestWordLoopsAgreeWithNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	word := func() int64 { return int64(r.Uint64()) >> r.IntN(64) }
	roundings := map[Rounding]func(Number) Number{
		HalfAwayFromZero: func(n Number) Number { return n.Round(0) }, TowardZero: func(n Number) Number { return n.Trunc(0) }, Down: Number.Floor, Up: Number.Ceil,
	}
	quotients := 0
	for range 5000 {
		a, aScale, b, bScale := word(), r.IntN(12), word(), r.IntN(12)
		x, y := New(a, aScale), New(b, bScale)
		if got, ok := AppendQuotient(nil, a, aScale, b, bScale); ok {
			if quotients++; !bytes.Equal(got, x.Div(y).Append(nil)) {
				t.Fatalf("%s / %s = %s, want %s", x, y, Decode(got), x.Div(y))
			}
		}
		for rounding, round := range roundings {
			var got [1]int64
			if RoundWords(got[:], []int64{a}, aScale, 0, rounding) && New(got[0], 0).Cmp(round(x)) != 0 {
				t.Fatalf("rounding %d of %s = %d, want %s", rounding, x, got[0], round(x))
			}
			long := randomNumber(r)
			if got, ok := long.RoundToWord(0, rounding); ok && New(got, 0).Cmp(round(long)) != 0 {
				t.Fatalf("rounding %d of %s = %d, want %s", rounding, long, got, round(long))
			}
		}
	}
	if quotients < 2500 {
		t.Errorf("only %d quotients fit 128 bits", quotients)
	}
}

func TestArithmeticAgainstRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		a, b := randomNumber(r), randomNumber(r)
		check := func(op string, got Number, exact *big.Rat) {
			if want, _ := new(big.Rat).SetString(exact.FloatString(got.Scale())); rat(got).Cmp(want) != 0 {
				t.Fatalf("%s %s %s = %s, want %s", a, op, b, got, exact.FloatString(got.Scale()))
			}
		}
		check("+", a.Add(b), new(big.Rat).Add(rat(a), rat(b)))
		check("*", a.Mul(b), new(big.Rat).Mul(rat(a), rat(b)))
		check("rounded to the scale of", a.Round(b.Scale()), rat(a))
		if b.Sign() != 0 {
			check("/", a.Div(b), new(big.Rat).Quo(rat(a), rat(b)))
		}
		root, _ := new(big.Float).SetPrec(1000).Sqrt(new(big.Float).SetPrec(1000).SetRat(rat(a.Abs()))).Rat(nil)
		check("root, ignoring", a.Abs().Sqrt(), root)

		if want := rat(a).Cmp(rat(b)); a.Cmp(b) != want || bytes.Compare(a.AppendKey(nil), b.AppendKey(nil)) != want {
			t.Fatalf("%s and %s are ordered wrongly", a, b)
		}
		if padded := a.Round(a.Scale() + r.IntN(40)); !bytes.Equal(a.AppendKey(nil), padded.AppendKey(nil)) {
			t.Fatalf("%s and %s have different keys", a, padded)
		}
		fromWire, _ := ParseWire(a.AppendWire(nil))
		fromText, _ := Parse(a.AppendText(nil))
		for _, back := range []Number{Decode(a.Append(nil)), fromWire, fromText} {
			if !bytes.Equal(back.Append(nil), a.Append(nil)) {
				t.Fatalf("%s came back as %s", a, back)
			}
		}
	}
}

func TestFromFloatRoundsAsPrintfDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 12))
	for i := range 60_000 {
		f := (random.Float64() - 0.5) * math.Pow10(random.IntN(30)-12)
		switch i % 3 {
		case 0:
			f = float64(random.Int64N(1<<random.IntN(53))) / float64(int64(1)<<random.IntN(12)) // often a tie
		case 1:
			f = math.Nextafter(math.Pow10(random.IntN(30)-12), f)
		}
		for _, digits := range []int{6, 15} {
			want, _ := Parse(strconv.AppendFloat(nil, f, 'g', digits, 64))
			if got := FromFloat(f, digits); got.String() != want.String() {
				t.Fatalf("%v to %d digits is %s, want %s", f, digits, got, want)
			}
		}
	}
}

func TestEncodingOfEveryLength(t *testing.T) {
	random := rand.New(rand.NewPCG(13, 14))
	for length := range 20 {
		digits := make([]byte, length)
		for i := range digits {
			digits[i] = byte(1 + random.IntN(255))
		}
		want := append([]byte{formPositive, 1, 2}, digits...)
		n := Decode(want)
		if n.Big(0).Cmp(new(big.Int).SetBytes(digits)) != 0 || !bytes.Equal(n.Append(nil), want) {
			t.Errorf("% x decodes as %s, and encodes as % x", want, n.Big(0), n.Append(nil))
		}
	}
}
