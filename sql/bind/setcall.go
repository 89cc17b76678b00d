package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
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

// fromFunction is one function of a FROM item.
type fromFunction struct {
	node        *pg.Node
	definitions []*pg.Node
}

func fromFunctions(r *pg.RangeFunction) (list []fromFunction) {
	for _, n := range r.Functions {
		pair := n.GetList().Items
		f := fromFunction{pair[0], slices.Concat(pair[1].GetList().GetItems(), r.Coldeflist)}
		call := f.node.GetFuncCall()
		if call == nil || len(call.Args) < 2 || ColumnName(f.node) != "unnest" {
			list = append(list, f)
			continue
		}
		// unnest(a, b) is ROWS FROM (unnest(a), unnest(b)).
		for _, arg := range call.Args {
			list = append(list, fromFunction{node: pg.MakeFuncCallNode(call.Funcname, []*pg.Node{arg}, call.Location)})
		}
	}
	return list
}

// functionItem binds a function, or ROWS FROM, in FROM. It may read the items before it.
func (b *binder) functionItem(r *pg.RangeFunction) (logical.Node, *item) {
	l := b.level
	defer b.within(functionClause)()
	l.lateral = true
	functions := fromFunctions(r)
	values, outputNames := make([]logical.Expr, len(functions)), make([]string, len(functions))
	for i, f := range functions {
		if call := f.node.GetFuncCall(); call != nil {
			values[i] = b.functionCall(call, true)
		} else {
			values[i] = b.typed(b.expr(f.node))
		}
		if values[i] = b.defineColumns(values[i], f); logical.Overload(values[i]) != nil {
			outputNames[i] = logical.Overload(values[i]).ResultName
		}
	}
	l.lateral = false

	node, ordinality := b.runFunctions(values, r.Ordinality)
	p := b.projection(node)
	var columns []column
	scalar := len(values) == 1 && values[0].Type().Fields == nil
	for i, value := range values {
		if fields := value.Type().Fields; fields != nil {
			for j, field := range fields {
				columns = append(columns, column{name: field.Name, id: p.add(field.Name, b.field(value, j))})
			}
			continue
		}
		name := ColumnName(functions[i].node)
		if output := outputNames[i]; output != "" {
			name = output
		} else if scalar && r.Alias != nil {
			name = r.Alias.Aliasname
		}
		columns = append(columns, column{name: name, id: p.add(name, value)})
	}
	if r.Ordinality {
		columns = append(columns, column{name: "ordinality", id: p.add("ordinality", ordinality)})
	}
	it := b.newItem(ColumnName(functions[0].node), columns, r.Alias)
	it.scalar = scalar && !r.Ordinality
	return p.node(), it
}

// runFunctions returns the rows of the functions, and makes each value read them.
func (b *binder) runFunctions(values []logical.Expr, numbered bool) (_ logical.Node, ordinality logical.Expr) {
	once := b.projection(logical.OneRow())
	expand := &logical.Expand{}
	var singles []int
	for i, value := range values {
		call, ok := value.(*logical.Call)
		if !ok || call.Fn.Rows == nil {
			values[i], singles = b.columns.Ref(once.add("", value)), append(singles, i)
			continue
		}
		set := logical.SetCall{Call: call}
		for _, f := range outputsOf(call) {
			set.Columns = append(set.Columns, b.newColumn(call.Fn.Name, f.Name, f.Type))
		}
		expand.Calls, values[i] = append(expand.Calls, set), b.joinOutputs(call, set.Columns)
	}
	if expand.Calls == nil {
		return once.node(), logical.Int8(1)
	}
	expand.Input = once.node()
	if singles != nil {
		// A function of one row is a set of one, which the others outlast.
		first := b.newColumn("", "", types.Int4)
		expand.Calls = append(expand.Calls, logical.SetCall{Call: b.callNamed("generate_series", -1, int4(1), int4(1)), Columns: []logical.ColumnID{first}})
		for _, i := range singles {
			values[i] = unless(&logical.IsNull{Arg: b.columns.Ref(first)}, values[i])
		}
	}
	if !numbered {
		return expand, nil
	}
	expand.Ordinality = b.newColumn("", "ordinality", types.Int8)
	return expand, b.columns.Ref(expand.Ordinality)
}

// defineColumns applies a column definition list to a function that returns records of no set shape.
func (b *binder) defineColumns(value logical.Expr, f fromFunction) logical.Expr {
	t, at := value.Type(), parse.Location(f.node)
	shapeless := t.Is(types.Record) && t.Fields == nil
	call, isCall := value.(*logical.Call)
	switch {
	case f.definitions == nil && shapeless:
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is required for functions returning "record"`).At(at))
	case f.definitions == nil:
		return value
	case !t.Is(types.Record) || !isCall:
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`).At(parse.Location(f.definitions[0])))
	case !shapeless && hasOutputs(call):
		panic(pgerr.New(pgerr.SyntaxError, "a column definition list is redundant for a function with OUT parameters").At(parse.Location(f.definitions[0])))
	}
	var fields []types.Field
	for i, n := range f.definitions {
		def := n.GetColumnDef()
		fields = append(fields, types.Field{Name: def.Colname, Type: b.typeName(def.TypeName)})
		if !shapeless && (len(t.Fields) != len(f.definitions) || !t.Fields[i].Type.Is(fields[i].Type)) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
		}
	}
	return &logical.Call{Fn: call.Fn, Args: call.Args, T: types.RecordOf(fields)}
}
