package incremental

import (
	"cmp"
	"runtime"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// collectInto has collect pull an input and add its records to a shuffle. While a view is built, and if
// nothing between a table and here has state, it is called side by side, each time for a part of the rows.
func (r *run) collectInto(records *shuffle, input *node, collect func(r *run, records *shuffle) error) error {
	// Less would make the runs that a shuffle spills too short.
	const leastPartBytes = 8 << 20
	source, ok := soleSource(input)
	count := min(runtime.GOMAXPROCS(0), int(r.shuffleBytes()/leastPartBytes))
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
		records.parts = append(records.parts, r.newShuffleOf(r.shuffleBytes()/int64(count)))
	}
	parallel.For(count, scanner.Rows(), func(i int) {
		defer pgerr.Catch(&failures[i])
		part := *r
		part.Eval = &eval.Context{Ctx: r.Eval.Ctx, Env: r.Eval.Env}
		part.shared = scanner
		if failures[i] = collect(&part, records.parts[i]); failures[i] == nil {
			failures[i] = records.parts[i].sort()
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
