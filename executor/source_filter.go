package executor

import (
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyFilters drops those of a source's rows that the joins above it will not match.
type keyFilters struct {
	list []*keyFilter
	rows []int32
	keys vector.Vector
	out  *vector.Batch
}

type keyFilter struct {
	hashtable.Tester
	keyer vector.Keyer
	// column is its place in the source's batches.
	column       int
	seen, passed int
}

func (w *worker) newKeyFilters(n *plan.SourceScan) *keyFilters {
	filters := &keyFilters{out: vector.NewBatch(len(n.From.Columns))}
	for _, applied := range n.JoinFilters {
		if filter := shared[atomic.Pointer[hashtable.Filter]](w.run, applied.JoinFilter).Load(); filter != nil {
			filters.list = append(filters.list, &keyFilter{
				Tester: hashtable.Tester{Filter: filter},
				keyer:  vector.Keyer{Type: applied.Type},
				column: slices.Index(n.From.Columns, applied.Column),
			})
		}
	}
	return filters
}

// apply returns a batch that lasts until the next call.
func (k *keyFilters) apply(b *vector.Batch) *vector.Batch {
	if len(k.list) == 0 {
		return b
	}
	k.rows = vector.Sequence(k.rows[:0], b.Rows)
	for _, f := range k.list {
		if f.Empty || len(k.rows) == 0 {
			k.rows = k.rows[:0]
			break
		}
		keys := b.Columns[f.column]
		if len(k.rows) < b.Rows {
			k.keys.Gather(keys, k.rows)
			keys = &k.keys
		}
		f.seen += len(k.rows)
		k.rows = f.Keep(k.rows, f.keyer.Keys(keys))
		f.passed += len(k.rows)
	}
	k.list = slices.DeleteFunc(k.list, (*keyFilter).isUseless)
	if len(k.rows) == b.Rows {
		return b
	}
	k.out.Gather(b, k.rows)
	return k.out
}

func (f *keyFilter) isUseless() bool {
	const (
		sample          = 16 * vector.BatchRows
		uselessPassRate = 0.9
	)
	return f.seen >= sample && float64(f.passed) > uselessPassRate*float64(f.seen)
}
