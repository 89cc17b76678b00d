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
	args     []logical.Expr
	caller   *invocation
}

// argument returns the one that a name in the body stands for, or nil.
func (call *invocation) argument(names []string) logical.Expr {
	if call == nil {
		return nil
	}
	qualifier := call.function.Name
	if bound := call.function.Bound; bound != nil {
		qualifier = bound.Name
	}
	if len(names) == 2 && names[0] == qualifier {
		names = names[1:]
	}
	if at := slices.IndexFunc(call.function.Params, func(p catalog.Parameter) bool { return p.Name == names[0] }); at >= 0 && len(names) == 1 {
		return call.args[at]
	}
	return nil
}

// argumentRef binds a reference to an argument, or to a field of one, unless a column has that name.
func (b *binder) argumentRef(ref *pg.ColumnRef) logical.Expr {
	names, star := syntax.SplitRef(ref)
	if b.invocation == nil || star {
		return nil
	}
	if _, isColumn := b.FindColumn(b.Level, names[0], true, ref.Location); isColumn && len(names) == 1 || b.FindItem(names[:1], ref.Location) != nil {
		return nil
	}
	if e := b.invocation.argument(names); e != nil {
		b.deparseArgument(ref, names)
		return e
	}
	if row := b.invocation.argument(names[:1]); row != nil && len(names) == 2 {
		return build.Field(row, fieldPosition(row.Type(), names[1], nil))
	}
	return nil
}

// callUser binds a call of a user's function. One that returns a set comes back as a call of unnest.
// With spread, the variadic arguments are an array already.
func (b *binder) callUser(f *catalog.Function, r function.Resolved, written []logical.Expr, spread bool) logical.Expr {
	use := scope.NewUse(f, Read, b.Role)
	use.Privileges = catalog.PrivExecute
	b.Uses = append(b.Uses, use)
	args := b.overloads.Apply(r, written).Operands()
	for i, source := range r.Source {
		if p := f.Params[min(i, len(f.Params)-1)]; source < 0 {
			args[i] = b.ColumnDefault(&catalog.Table{}, &catalog.Column{Name: p.Name, Type: r.Args[i], Default: p.Default})
		}
	}
	if last := len(f.Params) - 1; r.Overload.Variadic && !spread {
		args = append(args[:last:last], &logical.Call{Fn: function.MakeArray, Args: args[last:], T: build.ArrayOf(r.Args[last])})
	}
	value := b.letAll(args, func(args []logical.Expr) logical.Expr {
		body := b.functionBody(f, args, r.Result)
		if !f.Strict || len(args) == 0 {
			return body
		}
		nulls := make([]logical.Expr, len(args))
		for i, arg := range args {
			nulls[i] = &logical.IsNull{Arg: arg}
		}
		return build.Unless(build.Or(nulls...), body)
	})
	if !f.Set {
		return value
	}
	rows := b.overloads.Builtin("unnest", syntax.Nowhere, value).(*logical.Call)
	if r.Result.IsArray() {
		rows.T = r.Result
	}
	return rows
}

// setElement returns the type in which the rows of a set are gathered into an array. Arrays do not nest, so they go as their bytes.
func setElement(t types.T) types.T {
	if t.IsArray() {
		return types.Bytea
	}
	return t
}

// CheckFunction reports the errors in a function's body.
func CheckFunction(env Env, f *catalog.Function) (err error) {
	defer pgerr.Catch(&err)
	args := make([]types.T, len(f.Params))
	for i, p := range f.Params {
		args[i] = p.Type
		if p.Type.Class == types.ClassPseudo {
			parseBody(f) // the rest depends on the types of a call
			return nil
		}
	}
	_, err = Body(env, f, args, f.Result())
	return err
}

// inlinable returns the query that can stand in for a call of f, or nil.
func (b *binder) inlinable(f *catalog.Function, result types.T) *pg.SelectStmt {
	for outer := b.invocation; outer != nil; outer = outer.caller {
		if outer.function.OID == f.OID {
			return nil
		}
	}
	statements := parseBody(f)
	if len(statements) != 1 || result.Is(types.Void) {
		return nil
	}
	s := statements[0].node.GetSelectStmt()
	if readsFiles(statements[0].node) {
		return nil // its arguments may name them, and must then be known when it is planned
	}
	if slices.ContainsFunc(s.GetWithClause().GetCtes(), func(n *pg.Node) bool { return n.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }) {
		return nil
	}
	return s
}

// functionBody returns a function's value for the given arguments or, if it returns a set, an array of its rows.
func (b *binder) functionBody(f *catalog.Function, args []logical.Expr, result types.T) logical.Expr {
	invoke := func() logical.Expr { return b.invoke(f, slices.Clone(args), result) }
	s := b.inlinable(f, result)
	if s == nil {
		return invoke()
	}
	body := scope.Origin{Role: b.Role}
	if f.Bound != nil {
		body.Names = storedtext.Replaying(f.Bound.Statements[0])
	}
	usesBefore := len(b.Uses)
	var value logical.Expr
	b.apart(body, &invocation{f, args, b.invocation}, func() { value = b.inline(f, s, result) })

	if value == nil {
		value = invoke()
	}
	if !logical.HasSubquery(value) {
		return value
	}
	volatile := f.Volatility == function.Volatile
	if b.Unplanned || volatile && b.invokesVolatile {
		return invoke()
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
