package bind

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const lateralHint = "You might be able to move the set-returning function into a LATERAL FROM item."

// setCall registers a set-returning call, and returns its value in each row.
func (b *binder) setCall(call *logical.Call, location int32) logical.Expr {
	l := b.Level
	if !l.Clause.Sets {
		if l.Clause == scope.FunctionClause {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions must appear at top level of FROM").At(location))
		}
		panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", l.Clause.Name).At(location))
	}
	at := slices.IndexFunc(l.SetCalls, func(other *scope.SetCall) bool { return logical.Same(other.Call, call) })
	if at < 0 {
		added := &scope.SetCall{SetCall: logical.SetCall{Call: call}}
		for _, inner := range b.SetCallsFor(call.Args) {
			added.Depth = max(added.Depth, inner.Depth+1)
		}
		for _, f := range outputsOf(call) {
			added.Columns = append(added.Columns, b.PendingColumn(l, f.Name, f.Type))
		}
		at = len(l.SetCalls)
		l.SetCalls = append(l.SetCalls, added)
	}
	return b.joinOutputs(call, l.SetCalls[at].Columns)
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
		refs[i] = b.Columns.Ref(id)
	}
	if hasOutputs(call) {
		return build.Row(refs, call.T)
	}
	return refs[0]
}

// forbidSetCalls refuses sets in a construct that evaluates its parts conditionally.
func (b *binder) forbidSetCalls(construct string, exprs []logical.Expr) {
	for _, e := range exprs {
		if b.ReadsSetCall(e) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "set-returning functions are not allowed in %s", construct).
				Hint(lateralHint).At(b.PendingAt(b.Level, e)))
		}
	}
}
