package bind

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const lateralHint = "You might be able to move the set-returning function into a LATERAL FROM item."

// setCall is a set-returning function in a select list.
type setCall struct {
	logical.SetCall
	// depth counts the set-returning calls nested in its arguments. Calls of one depth advance together.
	depth    int
	expanded bool
}

// setCall registers a set-returning call, and returns its value in each row.
func (b *binder) setCall(call *logical.Call, location int32) logical.Expr {
	l := b.level
	if !l.clause.sets {
		if l.clause == functionClause {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM").At(location))
		}
		panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", l.clause.name).At(location))
	}
	at := slices.IndexFunc(l.setCalls, func(other *setCall) bool { return logical.Same(other.Call, call) })
	if at < 0 {
		added := &setCall{SetCall: logical.SetCall{Call: call}}
		for _, inner := range b.setCallsFor(call.Args) {
			added.depth = max(added.depth, inner.depth+1)
		}
		for _, f := range outputsOf(call) {
			added.Columns = append(added.Columns, b.pendingColumn(l, f.Name, f.Type))
		}
		at, l.setCalls = len(l.setCalls), append(l.setCalls, added)
	}
	return b.joinOutputs(call, l.setCalls[at].Columns)
}

// outputsOf returns the columns that a set-returning call fills.
func outputsOf(call *logical.Call) []types.Field {
	if hasOutputs(call) {
		return call.T.Fields
	}
	return []types.Field{{Name: call.Fn.Name, Type: call.T}}
}

// hasOutputs reports whether a call fills a column for each field, as opposed to yielding records as unnest may.
func hasOutputs(call *logical.Call) bool {
	return len(call.T.Fields) == 1 || call.T.Fields != nil && call.Fn.Result.Def != nil && call.Fn.Result.Is(call.T)
}

// joinOutputs returns the value that the columns of a set-returning call make up.
func (b *binder) joinOutputs(call *logical.Call, ids []logical.ColumnID) logical.Expr {
	refs := make([]logical.Expr, len(ids))
	for i, id := range ids {
		refs[i] = b.columns.Ref(id)
	}
	if hasOutputs(call) {
		return b.makeRow(refs, call.T)
	}
	return refs[0]
}

// setCallsFor returns the calls that the expressions need, however deeply.
func (b *binder) setCallsFor(exprs []logical.Expr) (calls []*setCall) {
	if b.level == nil || len(b.level.setCalls) == 0 {
		return nil
	}
	reads := logical.Reads(exprs...)
	for _, call := range slices.Backward(b.level.setCalls) {
		if reads.Meets(logical.SetOf(call.Columns...)) {
			calls, reads = append(calls, call), reads.Union(logical.Reads(call.Call))
		}
	}
	return calls
}

func (b *binder) readsSetCall(e logical.Expr) bool { return b.setCallsFor([]logical.Expr{e}) != nil }

// forbidSetCalls refuses sets in a construct that evaluates its parts conditionally.
func (b *binder) forbidSetCalls(construct string, exprs []logical.Expr) {
	for _, e := range exprs {
		if b.readsSetCall(e) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct).
				Hint(lateralHint).At(b.pendingAt(b.level, e)))
		}
	}
}

// expand runs those of the calls that have not run yet.
func (b *binder) expand(node logical.Node, calls []*setCall) logical.Node {
	for depth := 0; slices.ContainsFunc(calls, func(c *setCall) bool { return !c.expanded }); depth++ {
		n := &logical.Expand{Input: node}
		for _, call := range calls {
			if call.depth == depth && !call.expanded {
				call.expanded, n.Calls = true, append(n.Calls, call.SetCall)
			}
		}
		if n.Calls != nil {
			node = n
		}
	}
	return node
}
