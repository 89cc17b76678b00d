package executor

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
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

// pruner rules out parts of a source, such as files and row groups, by the bounds of their columns.
type pruner struct {
	node    *plan.SourceScan
	filters []keyFilter

	// mu guards eval, since all of a source's readers ask.
	mu   sync.Mutex
	eval *eval.Context
}

type boundsOf = func(column int) (logical.Bounds, bool)

func (w *worker) newPruner(n *plan.SourceScan, filters *keyFilters) *pruner {
	p := &pruner{node: n, eval: &eval.Context{Ctx: w.ctx, Env: w.eval.Env, Params: w.eval.Params, TryFailed: &w.run.tryFailed}}
	for _, f := range filters.list {
		p.filters = append(p.filters, keyFilter{Tester: hashtable.Tester{Filter: f.Filter}, keyer: vector.Keyer{Type: f.keyer.Type}, column: f.column})
	}
	return p
}

func (p *pruner) mayMatch(bounds boundsOf) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.filters {
		if !p.mayHaveKey(&p.filters[i], bounds) {
			return false
		}
	}
	return p.allMayHold(p.node.Hints, bounds)
}

func (p *pruner) evaluate(e logical.Expr) (_ types.Value, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	value, ok := p.fixedValue(e, func(int) (logical.Bounds, bool) { return logical.Bounds{}, false })
	return value.Clone(), ok
}

func (p *pruner) mayHaveKey(f *keyFilter, bounds boundsOf) bool {
	b, known := bounds(f.column)
	switch {
	case f.Empty, known && b.Min.Null:
		return false
	case known && b.Constant:
		var key vector.Vector
		key.Fill(f.keyer.Type, b.Min, 1)
		return len(f.Keep([]int32{0}, f.keyer.Keys(&key))) > 0
	case known && f.keyer.Type.Rep == types.RepInt:
		return b.Max.Word >= f.Min && b.Min.Word <= f.Max
	}
	return true
}

func (p *pruner) allMayHold(conditions []logical.Expr, bounds boundsOf) bool {
	return !slices.ContainsFunc(conditions, func(c logical.Expr) bool { return !p.mayHold(c, bounds) })
}

func (p *pruner) mayHold(condition logical.Expr, bounds boundsOf) bool {
	if value, isFixed := p.fixedValue(condition, bounds); isFixed {
		return value.IsTrue()
	}
	switch c := condition.(type) {
	case *logical.And:
		return p.allMayHold(c.Args, bounds)
	case *logical.Or:
		return slices.ContainsFunc(c.Args, func(arm logical.Expr) bool { return p.mayHold(arm, bounds) })
	case *logical.In:
		return slices.ContainsFunc(c.List, func(item logical.Expr) bool { return p.mayCompare(c.Arg, function.Equal, item, bounds) })
	case *logical.Compare:
		return c.Op >= function.NotDistinct || p.mayCompare(c.Left, c.Op, c.Right, bounds) && p.mayCompare(c.Right, c.Op.Commute(), c.Left, bounds)
	}
	return true
}

// mayCompare is false only if left is a column, none of whose values stands so to right.
func (p *pruner) mayCompare(left logical.Expr, op function.Comparison, right logical.Expr, bounds boundsOf) bool {
	column, isColumn := left.(*logical.Column)
	if !isColumn {
		return true
	}
	b, known := p.boundsOf(column.ID, bounds)
	if !known {
		return true
	}
	limit, isFixed := p.fixedValue(right, bounds)
	if !isFixed || limit.Null || b.Min.Null {
		return !isFixed
	}
	t := column.T.Underlying()
	least, greatest := t.Compare(b.Min, limit), t.Compare(b.Max, limit)
	return op.Holds(least) || op.Holds(greatest) || least < 0 && greatest > 0
}

func (p *pruner) boundsOf(id logical.ColumnID, bounds boundsOf) (_ logical.Bounds, known bool) {
	if at := slices.Index(p.node.From.Columns, id); at >= 0 {
		return bounds(at)
	}
	return logical.Bounds{}, false
}

// fixedValue evaluates an expression that is the same for all rows of a part. If that fails, it is left to the rows.
func (p *pruner) fixedValue(e logical.Expr, bounds boundsOf) (_ types.Value, isFixed bool) {
	isFixed = logical.CanRetry(e)
	e = logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		column, isColumn := e.(*logical.Column)
		if !isColumn {
			return e
		}
		b, known := p.boundsOf(column.ID, bounds)
		isFixed = isFixed && known && b.Constant
		return &logical.Const{Value: b.Min, T: column.T}
	})
	if !isFixed {
		return types.Null, false
	}
	value, err := eval.Value(p.eval, e)
	return value, err == nil
}
