package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// A call of a function whose body is one SELECT is bound as that body, so the
// planner sees through it. Other functions are left to an Invoker.

// invocation is the call whose body is being bound.
type invocation struct {
	function *catalog.Function
	// variables gives names to args.
	variables Variables
	args      []logical.Expr
	caller    *invocation
}

// userArguments notes the use of a function, and returns a value for each of the given parameters.
// With spread, the variadic arguments are an array already.
func (b *binder) userArguments(
	f *catalog.Function, params []catalog.Parameter, r function.Resolved, written []logical.Expr, spread bool,
) []logical.Expr {
	use := scope.NewUse(f, Read, b.Role)
	use.Privileges = catalog.PrivExecute
	b.Uses = append(b.Uses, use)
	args := b.overloads.Apply(r, written).Operands()
	last := len(params) - 1
	for i, source := range r.Source {
		if source >= 0 {
			continue
		}
		t := r.Args[i]
		if i == last && r.Overload.Variadic && !spread {
			t, spread = build.ArrayOf(t), true // the default is the whole array
		}
		args[i] = b.ColumnDefault(&catalog.Table{}, &catalog.Column{Name: params[i].Name, Type: t, Default: params[i].Default})
	}
	if r.Overload.Variadic && !spread {
		args = append(args[:last:last], &logical.Call{Fn: function.MakeArray, Args: args[last:], T: build.ArrayOf(r.Args[last])})
	}
	return args
}

// callUser binds a call of a user's function. A set whose query stands in for the call comes back as a call of unnest.
func (b *binder) callUser(f *catalog.Function, r function.Resolved, written []logical.Expr, spread bool) logical.Expr {
	args := b.userArguments(f, f.Params, r, written, spread)
	// Its parameters and its result take the collation of its arguments.
	derived := b.coerce.Derive(args...)
	if derived.Collation != nil {
		for i, arg := range args {
			args[i] = b.coerce.Collate(arg, types.Text.Collated(derived).Implicit().Collating)
		}
		if r.Result.Class != types.ClassDomain {
			r.Result = r.Result.Collated(derived)
		}
	}
	query := b.inlinable(f, r.Result)
	inlined := query != nil
	var value logical.Expr
	if inlined {
		value = b.letAll(args, func(args []logical.Expr) logical.Expr {
			body := b.functionBody(f, query, args, r.Result)
			if inlined = body != nil; !inlined {
				return logical.Null(r.Result)
			}
			if !f.Strict || len(args) == 0 {
				return body
			}
			return build.Unless(anyIsNull(args), body)
		})
	}
	switch {
	case !inlined:
		return b.invoke(f, args, r.Result)
	case !f.Set:
		return b.coerce.Collate(value, r.Result.Collating)
	}
	rows := b.overloads.Builtin("unnest", syntax.Nowhere, value).(*logical.Call)
	if r.Result.IsArray() {
		rows.T = r.Result
	}
	return rows
}

func anyIsNull(args []logical.Expr) logical.Expr {
	nulls := make([]logical.Expr, len(args))
	for i, arg := range args {
		nulls[i] = &logical.IsNull{Arg: arg}
	}
	return build.Or(nulls...)
}

// setElement returns the type in which the rows of a set are gathered into an array. Arrays do not nest, so they go as their bytes.
func setElement(t types.T) types.T {
	if t.IsArray() {
		return types.Bytea
	}
	return t
}

// inlinable returns the query that can stand in for a call of f, or nil.
func (b *binder) inlinable(f *catalog.Function, result types.T) *pg.SelectStmt {
	if f.Language != catalog.LanguageSQL || f.HasOwnSettings() || f.OnAllSegments {
		return nil
	}
	for outer := b.invocation; outer != nil; outer = outer.caller {
		if outer.function.OID == f.OID {
			return nil
		}
	}
	statements := parseBody(f)
	if len(statements) != 1 || result.Is(types.Void) {
		return nil
	}
	s := statements[0].Node.GetSelectStmt()
	if readsFiles(statements[0].Node) {
		return nil // its arguments may name them, and must then be known when it is planned
	}
	if s.GetIntoClause() != nil || slices.ContainsFunc(s.GetWithClause().GetCtes(), func(n *pg.Node) bool { return n.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }) {
		return nil
	}
	return s
}

// functionBody returns a function's value for the given arguments or, if it returns a set, an
// array of its rows. It returns nil if its query cannot stand in for the call after all.
func (b *binder) functionBody(f *catalog.Function, s *pg.SelectStmt, args []logical.Expr, result types.T) logical.Expr {
	body := scope.Origin{Role: b.Role}
	if f.Bound != nil {
		body.Names = storedtext.Replaying(f.Bound.Statements[0])
	}
	usesBefore := len(b.Uses)
	var value logical.Expr
	b.apart(body, &invocation{f, ArgumentsOf(f), args, b.invocation}, func() { value = b.inline(f, s, result) })

	if value == nil || !logical.HasSubquery(value) {
		return value
	}
	volatile := f.Volatility == function.Volatile
	if b.Unplanned || volatile && b.invokesVolatile {
		return nil
	}
	if volatile {
		b.volatileReads = append(b.volatileReads, b.Uses[usesBefore:]...)
	}
	return value
}

// inline binds a function's query as an expression, or returns nil if that would change its meaning.
func (b *binder) inline(f *catalog.Function, s *pg.SelectStmt, result types.T) logical.Expr {
	rel := b.Query(s)
	if !f.Set {
		rel.Node = firstRow(rel.Node)
	}
	value := b.functionResult(rel, result)
	if plain, ok := withoutRow(rel.Node, value); ok && !f.Set {
		return plain
	}
	if logical.TreeIsVolatile(rel.Node) {
		return nil // as a subquery it might be run once for many rows
	}
	if f.Set && result.IsArray() {
		value = &logical.Cast{Arg: value, T: setElement(result)}
	}
	p := b.Projection(rel.Node)
	id := p.Add(f.Name, value)
	if f.Set {
		return b.arraySubquery(scope.Relation{Node: p.Node(), Columns: []scope.Column{{ID: id}}}, syntax.Nowhere)
	}
	return b.scalarSubquery(p.Node(), id)
}

func isOneRow(n logical.Node) bool {
	values, ok := n.(*logical.Values)
	return ok && len(values.Columns) == 0 && len(values.Rows) == 1
}

// firstRow limits a tree to one row, unless it is a bare select list.
func firstRow(n logical.Node) logical.Node {
	if compute, ok := n.(*logical.Compute); isOneRow(n) || ok && isOneRow(compute.Input) {
		return n
	}
	return &logical.Limit{Input: n, Count: logical.Int8(1)}
}

// withoutRow returns value on its own, if the tree that it reads is a bare select list.
func withoutRow(n logical.Node, value logical.Expr) (logical.Expr, bool) {
	compute, ok := n.(*logical.Compute)
	if !ok || !isOneRow(compute.Input) {
		return value, isOneRow(n)
	}
	return logical.Rewrite(value, func(e logical.Expr) logical.Expr {
		if c, ok := e.(*logical.Column); ok {
			if at := slices.Index(compute.Columns, c.ID); at >= 0 {
				return compute.Exprs[at]
			}
		}
		return e
	}), true
}

func errReturnMismatch(t types.T) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, "return type mismatch in function declared to return %s", t)
}

// functionResult makes a value of the declared type from the columns of a function's last statement.
func (b *binder) functionResult(rel scope.Relation, t types.T) logical.Expr {
	items := make([]logical.Expr, len(rel.Columns))
	for i, c := range rel.Columns {
		items[i] = b.Read(c)
	}
	convert := func(e logical.Expr, to types.T) logical.Expr {
		converted, ok := b.coerce.Try(e, to, function.Assignment)
		if !ok {
			panic(errReturnMismatch(t).Detail("Actual return type is %s.", e.Type().Plain()))
		}
		return converted
	}
	switch {
	case len(items) == 1 && (!t.IsRow() || items[0].Type().IsRow() && len(t.Fields) != 1):
		value := convert(items[0], t)
		if t.Is(types.Record) && t.Fields != nil { // whose fields take the names of the OUT parameters
			return &logical.Cast{Arg: value, T: t}
		}
		return value
	case !t.IsRow():
		panic(errReturnMismatch(t).Detail("Final statement must return exactly one column."))
	case t.Fields == nil:
		return b.coerce.AnonymousRow(items)
	case len(items) != len(t.Fields):
		panic(errReturnMismatch(t).Detail("Final statement returns %d columns.", len(items)))
	}
	for i, f := range t.Fields {
		items[i] = convert(items[i], f.Type)
	}
	return build.Row(items, t)
}
