package bind

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/logical"
)

// maxRepeated is the size, in nodes, of the largest expression that is written twice rather than named.
const maxRepeated = 12

// isRepeatable reports whether e may stand in several places.
func isRepeatable(e logical.Expr) bool {
	size := 0
	large := logical.Contains(e, func(logical.Expr) bool { size++; return size > maxRepeated })
	return !large && !logical.HasSubquery(e) && !logical.IsVolatile(e)
}

// let gives body an expression for value that it may use many times.
func (b *binder) let(value logical.Expr, body func(logical.Expr) logical.Expr) logical.Expr {
	if isRepeatable(value) {
		return body(value)
	}
	// Equal values share a name, so that GROUP BY recognises the whole when it is written again.
	let := &logical.Let{Value: value}
	recent := b.lets[max(len(b.lets)-maxTargets, 0):]
	if at := slices.IndexFunc(recent, func(other *logical.Let) bool { return other.Body != nil && logical.Same(other.Value, value) }); at >= 0 {
		let.ID = recent[at].ID
	} else {
		let.ID = b.Columns.New("", "", value.Type())
	}
	b.lets = append(b.lets, let)
	ref := b.Columns.Ref(let.ID)
	b.Sources[ref] = b.Sources[value]
	let.Body = body(ref)
	return let
}

// letAll is let for a list of values.
func (b *binder) letAll(values []logical.Expr, body func([]logical.Expr) logical.Expr) logical.Expr {
	named := slices.Clone(values)
	var from func(i int) logical.Expr
	from = func(i int) logical.Expr {
		if i == len(values) {
			return body(named)
		}
		return b.let(values[i], func(e logical.Expr) logical.Expr { named[i] = e; return from(i + 1) })
	}
	return from(0)
}

// letRow is let, except that it keeps a row constructor one.
func (b *binder) letRow(e logical.Expr, body func(logical.Expr) logical.Expr) logical.Expr {
	if items, ok := build.RowItems(e); ok {
		return b.letAll(items, func(items []logical.Expr) logical.Expr { return body(e.With(items)) })
	}
	return b.let(e, body)
}
