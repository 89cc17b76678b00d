package trail

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestSkipAgreesWithSplittingWhileTheBytesChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	length := func(rest []byte) int { return bytes.IndexByte(rest, ',') + 1 }
	sequence := bytes.Repeat([]byte("ab,"), 20)
	var trail Trail
	for range 5000 {
		if random.IntN(4) == 0 {
			sequence[random.IntN(len(sequence))] = "ab,"[random.IntN(3)]
		}
		given := sequence[:len(sequence)-random.IntN(2)*random.IntN(len(sequence))]
		n := random.IntN(25)
		var want []byte
		if parts := bytes.SplitN(given, []byte(","), n+1); len(parts) > n {
			want = parts[n]
		}
		if got := trail.Skip(given, n, length); !bytes.Equal(got, want) {
			t.Fatalf("after %d items of %q come %q, want %q", n, given, got, want)
		}
	}
}
