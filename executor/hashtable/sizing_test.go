package hashtable

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpgo/gpgo/sql/vector"
)

// BenchmarkSizing compares a table of exactly one bucket a row with one rounded up
// to a power of two, just below and above the powers. Keys are sparse and every
// probe hits. The baseline shares all other code, so only the size differs.
func BenchmarkSizing(b *testing.B) {
	const probes = 1 << 21
	scattered := func(i int64) int64 { return int64(uint64(i) * 0x9e3779b97f4a7c15) }
	for _, rows := range []int{10_000, 16_000, 17_000, 260_000, 270_000, 2_050_000, 2_150_000, 16_500_000, 17_000_000, 30_000_000} {
		for _, sizing := range []struct {
			name    string
			buckets int
		}{{"exact", rows}, {"power", 1 << bits.Len(uint(rows-1))}} {
			b.Run(fmt.Sprintf("rows=%d/sizing=%s", rows, sizing.name), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 1))
				keys := wordKeys(rows, scattered)
				wanted := wordKeys(probes, func(int64) int64 { return scattered(random.Int64N(int64(rows))) })
				var building, probing time.Duration
				for b.Loop() {
					start := time.Now()
					ix := &Index{keys: []*vector.Vector{keys}}
					ix.buildHashed(sizing.buckets)
					building += time.Since(start)

					start = time.Now()
					if found := countMatches(ix, wanted); found != probes {
						b.Fatalf("found %d of %d keys", found, probes)
					}
					probing += time.Since(start)
					b.ReportMetric(float64(ix.Size())/float64(rows), "bytes/row")
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(building)/float64(b.N*rows), "build-ns/row")
				b.ReportMetric(float64(probing)/float64(b.N*probes), "probe-ns/row")
			})
		}
	}
}

func countMatches(ix *Index, keys *vector.Vector) (found int) {
	var probe Probe
	var batch vector.Vector
	for from := 0; from < keys.Len(); from += vector.BatchRows {
		batch.Slice(keys, from, min(from+vector.BatchRows, keys.Len()))
		probe.Start(ix, []*vector.Vector{&batch})
		for rows, _, ok := probe.Next(); ok; rows, _, ok = probe.Next() {
			found += len(rows)
		}
	}
	return found
}
