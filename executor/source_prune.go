package executor

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// pruner rules out parts of a source, such as files and row groups, by the bounds of their columns.
type pruner struct {
	node    *plan.SourceScan
	filters []keyFilter

	// mu guards eval, since all of a source's readers ask.
	mu   sync.Mutex
	eval *eval.Context
}

// boundsFunc returns the least and greatest values of one of the source's columns in a part, if they are known.
type boundsFunc = func(column int) (logical.Bounds, bool)

func (w *worker) newPruner(n *plan.SourceScan, filters *keyFilters) *pruner {
	// It runs on the readers' goroutines, so it shares no buffer with the worker.
	p := &pruner{node: n}
	p.eval = &eval.Context{Ctx: w.ctx, Env: w.eval.Env, Params: w.eval.Params, TryFailed: &w.run.tryFailed}
	for _, f := range filters.list {
		p.filters = append(p.filters, keyFilter{
			Tester: hashtable.Tester{Filter: f.Filter},
			keyer:  vector.Keyer{Type: f.keyer.Type},
			column: f.column,
		})
	}
	return p
}

func (p *pruner) mayMatch(bounds boundsFunc) bool {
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

func (p *pruner) mayHaveKey(f *keyFilter, bounds boundsFunc) bool {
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

func (p *pruner) allMayHold(conditions []logical.Expr, bounds boundsFunc) bool {
	return !slices.ContainsFunc(conditions, func(c logical.Expr) bool { return !p.mayHold(c, bounds) })
}

func (p *pruner) mayHold(condition logical.Expr, bounds boundsFunc) bool {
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
		if c.Op >= function.NotDistinct { // bounds say nothing of NULLs
			return true
		}
		return p.mayCompare(c.Left, c.Op, c.Right, bounds) && p.mayCompare(c.Right, c.Op.Commute(), c.Left, bounds)
	}
	return true
}

// mayCompare is false only if left is a column, none of whose values stands so to right.
func (p *pruner) mayCompare(left logical.Expr, op function.Comparison, right logical.Expr, bounds boundsFunc) bool {
	column, isColumn := left.(*logical.Column)
	if !isColumn {
		return true
	}
	b, known := p.boundsOf(column.ID, bounds)
	if !known {
		return true
	}
	limit, isFixed := p.fixedValue(right, bounds)
	if !isFixed {
		return true
	}
	if limit.Null || b.Min.Null { // the comparison is NULL for every row
		return false
	}
	t := column.T.Underlying()
	least, greatest := t.Compare(b.Min, limit), t.Compare(b.Max, limit)
	return op.Holds(least) || op.Holds(greatest) || least < 0 && greatest > 0
}

func (p *pruner) boundsOf(id logical.ColumnID, bounds boundsFunc) (_ logical.Bounds, known bool) {
	if at := slices.Index(p.node.From.Columns, id); at >= 0 {
		return bounds(at)
	}
	return logical.Bounds{}, false
}

// fixedValue evaluates an expression that is the same for all rows of a part. If that fails, it is left to the rows.
func (p *pruner) fixedValue(e logical.Expr, bounds boundsFunc) (_ types.Value, isFixed bool) {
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
