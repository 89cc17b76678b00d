package incremental

import (
	"cmp"
	"runtime"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// collectInto has collect pull an input and add its records to a shuffle. While a view is built, and if
// nothing between a table and here has state, it is called in parallel, each time for a shard of the rows.
func (r *run) collectInto(records *shuffle, input *node, collect func(r *run, records *shuffle) error) error {
	// Less would make the runs that a shuffle spills too short.
	const leastShardBytes = 8 << 20
	source, ok := soleSource(input)
	count := min(runtime.GOMAXPROCS(0), int(r.shuffleBytes()/leastShardBytes))
	if !ok || !r.state.Fresh() || count < 2 {
		return collect(r, records)
	}
	latest := r.Txn.Latest()
	defer latest.Close()
	scanner, err := latest.NewScanner(source.Table, source.Stored)
	if err != nil {
		return err
	}
	failures := make([]error, count)
	for range count {
		records.shards = append(records.shards, r.newShuffleOf(r.shuffleBytes()/int64(count)))
	}
	parallel.For(count, scanner.Rows(), func(i int) {
		defer pgerr.Catch(&failures[i])
		worker := *r
		worker.Eval = &eval.Context{Ctx: r.Eval.Ctx, Env: r.Eval.Env}
		worker.shared = scanner
		failures[i] = collect(&worker, records.shards[i])
		if failures[i] == nil {
			failures[i] = records.shards[i].sort()
		}
	})
	return cmp.Or(failures...)
}

// soleSource returns the scan that a node reads through operators that take each row by itself.
func soleSource(n *node) (_ scan, ok bool) {
	switch op := n.operator.(type) {
	case scan:
		return op, true
	case filter, compute, expand:
		return soleSource(n.inputs[0])
	}
	return scan{}, false
}
