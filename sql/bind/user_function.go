package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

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
	names, star := splitRef(ref)
	if b.invocation == nil || star {
		return nil
	}
	if _, isColumn := b.findColumn(b.level, names[0], true, ref.Location); isColumn && len(names) == 1 || b.findItem(names[:1], ref.Location) != nil {
		return nil
	}
	if e := b.invocation.argument(names); e != nil {
		b.respellArgument(ref, names)
		return e
	}
	if row := b.invocation.argument(names[:1]); row != nil && len(names) == 2 {
		return b.field(row, fieldPosition(row.Type(), names[1], nil))
	}
	return nil
}

// overloads returns the functions that a name may mean, and the definitions of those that are users'.
func (b *binder) overloads(name catalog.QualifiedName, location int32) ([]*function.Overload, map[*function.Overload]*catalog.Function) {
	var all []*function.Overload
	if isSystem(name) && !function.IsInternal(name.Name) || name.Schema == "information_schema" && strings.HasPrefix(name.Name, "_pg_") {
		all = slices.Clip(function.Overloads(name.Name))
	}
	if b.keepsUsersMeaning(catalog.Functions, name) {
		all = nil
	}
	var found []*catalog.Function
	if scope := b.env.Scope(); b.stored == nil || b.recording {
		found = must(scope.Functions(name))(location)
	} else {
		for _, binding := range b.stored.Names {
			if binding.Namespace == catalog.Functions && binding.Name == name {
				found = append(found, catalog.Get[*catalog.Function](scope.Catalog, binding.OID))
			}
		}
	}
	if b.checking != nil && b.checking.Name == name.Name && (b.stored == nil || b.recording) {
		found = append(slices.DeleteFunc(slices.Clone(found), func(f *catalog.Function) bool {
			return catalog.NameOf(f) == catalog.NameOf(b.checking) // which it replaces
		}), b.checking)
	}
	definitions := map[*function.Overload]*catalog.Function{}
	for _, f := range found {
		o := &function.Overload{Name: f.Name, Schema: f.Schema, Result: f.Result()}
		if len(f.Outputs) == 1 {
			o.ResultName = f.Outputs[0].Name
		}
		for _, p := range f.Params {
			if o.Variadic = p.Variadic; p.Variadic {
				p.Type, _ = function.VariadicElement(p.Type)
			}
			if o.Args, o.ArgNames = append(o.Args, p.Type), append(o.ArgNames, p.Name); p.Default != nil {
				o.Defaults = append(o.Defaults, types.Null)
			}
		}
		all, definitions[o] = append(all, o), f
	}
	return all, definitions
}

// callUser binds a call of a user's function. One that returns a set comes back as a call of unnest.
// With spread, the variadic arguments are an array already.
func (b *binder) callUser(f *catalog.Function, r function.Resolved, written []logical.Expr, spread bool) logical.Expr {
	use := newUse(f, Read, b.role)
	use.Privileges, b.uses = catalog.PrivExecute, append(b.uses, use)
	args := b.apply(r, written).Operands()
	for i, source := range r.Source {
		if p := f.Params[min(i, len(f.Params)-1)]; source < 0 {
			args[i] = b.columnDefault(&catalog.Table{}, &catalog.Column{Name: p.Name, Type: r.Args[i], Default: p.Default})
		}
	}
	if last := len(f.Params) - 1; r.Overload.Variadic && !spread {
		args = append(args[:last:last], &logical.Call{Fn: function.MakeArray, Args: args[last:], T: arrayOf(r.Args[last])})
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
		return unless(or(nulls...), body)
	})
	if !f.Set {
		return value
	}
	rows := b.callNamed("unnest", nowhere, value).(*logical.Call)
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
		if args[i] = p.Type; p.Type.Class == types.ClassPseudo {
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
	if slices.ContainsFunc(s.GetWithClause().GetCtes(), func(n *pg.Node) bool { return n.GetCommonTableExpr().Ctequery.GetSelectStmt() == nil }) {
		return nil
	}
	return s
}

// functionBody returns a function's value for the given arguments or, if it returns a set, an array of its rows.
func (b *binder) functionBody(f *catalog.Function, args []logical.Expr, result types.T) (value logical.Expr) {
	s := b.inlinable(f, result)
	if s == nil {
		return b.invoke(f, slices.Clone(args), result)
	}
	body := definition{role: b.role, invocation: &invocation{f, args, b.invocation}}
	if f.Bound != nil {
		body.stored = f.Bound.Statements[0]
	}
	usesBefore := len(b.uses)
	b.apart(body, func() {
		rel := b.query(s)
		if !f.Set {
			rel.node = firstRow(rel.node)
		}
		value = b.functionResult(rel, result)
		if plain, ok := withoutRow(rel.node, value); ok && !f.Set {
			value = plain
			return
		}
		if logical.TreeIsVolatile(rel.node) {
			// As a subquery it might be run once for many rows.
			value = b.invoke(f, slices.Clone(args), result)
			return
		}
		if f.Set && result.IsArray() {
			value = &logical.Cast{Arg: value, T: setElement(result)}
		}
		p := b.projection(rel.node)
		id := p.add(f.Name, value)
		if rel = (relation{p.node(), []column{{id: id}}}); f.Set {
			value = b.arraySubquery(rel, nowhere)
		} else {
			value = b.scalarSubquery(rel.node, id)
		}
	})
	if !hasSubquery(value) {
		return value
	}
	volatile := f.Volatility == function.Volatile
	if b.unplanned || volatile && b.invokesVolatile {
		return b.invoke(f, slices.Clone(args), result)
	}
	if volatile {
		b.volatileReads = append(b.volatileReads, b.uses[usesBefore:]...)
	}
	return value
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
func (b *binder) functionResult(rel relation, t types.T) logical.Expr {
	items := make([]logical.Expr, len(rel.columns))
	for i, c := range rel.columns {
		items[i] = b.read(c)
	}
	convert := func(e logical.Expr, to types.T) logical.Expr {
		converted, ok := b.tryCast(e, to, function.Assignment)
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
		return b.anonymousRow(items)
	case len(items) != len(t.Fields):
		panic(errReturnMismatch(t).Detail("Final statement returns %d columns.", len(items)))
	}
	for i, f := range t.Fields {
		items[i] = convert(items[i], f.Type)
	}
	return b.makeRow(items, t)
}
