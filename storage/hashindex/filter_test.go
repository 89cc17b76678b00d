package hashindex

import (
	"math/rand/v2"
	"testing"
)

func TestFilterPassesItsOwnHashesAndFewOthers(t *testing.T) {
	random, hashes := rand.New(rand.NewPCG(1, 2)), make([]uint32, 100_000)
	for i := range hashes {
		hashes[i] = random.Uint32()
	}
	var index Index
	index.Add(hashes)
	filter, others := index.Filter(), 0
	for _, hash := range hashes {
		if !filter.MayHave(hash) {
			t.Fatalf("%d does not pass", hash)
		}
		if filter.MayHave(random.Uint32()) {
			others++
		}
	}
	if others > len(hashes)/150 {
		t.Errorf("%d other hashes pass", others)
	}
}
