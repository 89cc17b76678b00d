package scope

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Aggregates, window functions and set-returning functions are computed by nodes of their
// own, above FROM. So a call of one is bound as a pending column, and waits in its level
// until the whole select list is known.

// SortExpr is a sort key whose expression has no column yet.
type SortExpr struct {
	Expr logical.Expr
	logical.SortKey
}

// AggregateCall is an aggregate that waits for its level's grouping.
type AggregateCall struct {
	logical.AggregateCall
	Order []SortExpr
	// Direct is how many of Args precede WITHIN GROUP.
	Direct int
}

// GroupingCall is a use of GROUPING(), whose value is in column.
type GroupingCall struct {
	Column logical.ColumnID
	Args   []logical.Expr
}

// Window is the calls of a level that share a partitioning and an order.
type Window struct {
	Partition []logical.Expr
	Order     []SortExpr
	Calls     []logical.WindowCall
}

// Visit shows f each expression of the window and of its calls, to be replaced.
func (w *Window) Visit(f func(*logical.Expr)) {
	for i := range w.Partition {
		f(&w.Partition[i])
	}
	for i := range w.Order {
		f(&w.Order[i].Expr)
	}
	(&logical.Window{Calls: w.Calls}).Visit(logical.Visitor{Expr: f})
}

// SetCall is a set-returning function in a select list.
type SetCall struct {
	logical.SetCall
	// Depth counts the set-returning calls nested in its arguments. Calls of one depth advance together.
	Depth    int
	Expanded bool
}

// PendingColumn returns a column for a call that level l computes later.
func (s *State) PendingColumn(l *Level, name string, t types.T) logical.ColumnID {
	id := s.NewColumn("", name, t)
	s.Owners[id] = l
	l.Pending.Add(id)
	return id
}

// PendingAt returns where e holds a call that level l computes later.
func (s *State) PendingAt(l *Level, e logical.Expr) int32 {
	logical.Contains(e, func(inner logical.Expr) bool {
		c, ok := inner.(*logical.Column)
		ok = ok && l.Pending.Has(c.ID)
		if ok {
			e = inner
		}
		return ok
	})
	return s.LocationOf(e)
}

func (s *State) ReadsAggregate(e logical.Expr) bool {
	reads := logical.Reads(e)
	return slices.ContainsFunc(s.Level.Aggregates, func(c *AggregateCall) bool { return reads.Has(c.Column) })
}

func (s *State) ReadsWindow(e logical.Expr) bool {
	if len(s.Level.Windows) == 0 {
		return false
	}
	reads := logical.Reads(e)
	return slices.ContainsFunc(s.Level.Windows, func(w *Window) bool {
		return slices.ContainsFunc(w.Calls, func(c logical.WindowCall) bool { return reads.Has(c.Column) })
	})
}

func (s *State) ReadsSetCall(e logical.Expr) bool { return s.SetCallsFor([]logical.Expr{e}) != nil }

// SetCallsFor returns the calls that the expressions need, however deeply.
func (s *State) SetCallsFor(exprs []logical.Expr) (calls []*SetCall) {
	if s.Level == nil || len(s.Level.SetCalls) == 0 {
		return nil
	}
	reads := logical.Reads(exprs...)
	for _, call := range slices.Backward(s.Level.SetCalls) {
		if reads.Meets(logical.SetOf(call.Columns...)) {
			calls = append(calls, call)
			reads = reads.Union(logical.Reads(call.Call))
		}
	}
	return calls
}

// Expand runs those of the calls that have not run yet.
func (s *State) Expand(node logical.Node, calls []*SetCall) logical.Node {
	for depth := 0; slices.ContainsFunc(calls, func(c *SetCall) bool { return !c.Expanded }); depth++ {
		n := &logical.Expand{Input: node}
		for _, call := range calls {
			if call.Depth == depth && !call.Expanded {
				call.Expanded = true
				n.Calls = append(n.Calls, call.SetCall)
			}
		}
		if n.Calls != nil {
			node = n
		}
	}
	return node
}
