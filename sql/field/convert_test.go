package field

import (
	"math/rand/v2"
	"testing"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The quick ways to read numbers must agree with their types' own input.
func TestQuickNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		text := make([]byte, 1+random.IntN(10))
		for i := range text {
			text[i] = "01234567890123456789..-/: "[random.IntN(26)]
		}
		for _, typ := range []types.T{types.Int2, types.Int8, types.Float8, types.Numeric, {Def: types.Numeric.Def, Mod: 6<<16 | 2 + 4}} {
			c := Converter{Format: types.DefaultFormat()}
			var got vector.Vector
			c.Convert(&got, typ, append([]byte("12.45678"), text...), []int64{vector.Ref(8, len(text))}, func(int, error) {})
			want, err := typ.Input(nil, text, types.DefaultFormat())
			if err != nil {
				want = types.Null
			}
			if !got.Value(0, nil).Identical(want) {
				t.Fatalf("%q as %s: got %v, want %v", text, typ, got.Value(0, nil), want)
			}
		}
	}
}
