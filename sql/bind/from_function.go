package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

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
		if call == nil || len(call.Args) < 2 || syntax.ColumnName(f.node) != "unnest" {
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
func (b *binder) functionItem(r *pg.RangeFunction) (logical.Node, *scope.Item) {
	defer b.Laterally()()
	functions := fromFunctions(r)
	values, outputNames := make([]logical.Expr, len(functions)), make([]string, len(functions))
	for i, f := range functions {
		values[i], outputNames[i] = b.fromValue(f)
	}

	node, ordinality := b.runFunctions(values, r.Ordinality)
	p := b.Projection(node)
	var columns []scope.Column
	scalar := len(values) == 1 && !values[0].Type().IsRow()
	for i, value := range values {
		if fields := value.Type().Fields; fields != nil {
			for j, f := range fields {
				columns = append(columns, scope.Column{Name: f.Name, ID: p.Add(f.Name, build.Field(value, j))})
			}
			continue
		}
		name := syntax.ColumnName(functions[i].node)
		if output := outputNames[i]; output != "" {
			name = output
		} else if scalar && r.Alias != nil {
			name = r.Alias.Aliasname
		}
		columns = append(columns, scope.Column{Name: name, ID: p.Add(name, value)})
	}
	if r.Ordinality {
		columns = append(columns, scope.Column{Name: "ordinality", ID: p.Add("ordinality", ordinality)})
	}
	it := b.NewItem(syntax.ColumnName(functions[0].node), columns, r.Alias)
	it.Scalar = scalar && !r.Ordinality
	return p.Node(), it
}

// runFunctions returns the rows of the functions, and makes each value read them.
func (b *binder) runFunctions(values []logical.Expr, numbered bool) (_ logical.Node, ordinality logical.Expr) {
	once := b.Projection(logical.OneRow())
	expand := &logical.Expand{}
	var singles []int
	for i, value := range values {
		call, ok := value.(*logical.Call)
		if !ok || call.Fn.Rows == nil {
			values[i] = b.Columns.Ref(once.Add("", value))
			singles = append(singles, i)
			continue
		}
		set := logical.SetCall{Call: call}
		for _, f := range outputsOf(call) {
			set.Columns = append(set.Columns, b.NewColumn(call.Fn.Name, f.Name, f.Type))
		}
		expand.Calls = append(expand.Calls, set)
		values[i] = b.joinOutputs(call, set.Columns)
	}
	if expand.Calls == nil {
		return once.Node(), logical.Int8(1)
	}
	expand.Input = once.Node()
	if singles != nil {
		// A function of one row is a set of one, which the others outlast.
		first := b.NewColumn("", "", types.Int4)
		oneRow := b.overloads.Builtin("generate_series", syntax.Nowhere, build.Int4(1), build.Int4(1))
		expand.Calls = append(expand.Calls, logical.SetCall{Call: oneRow, Columns: []logical.ColumnID{first}})
		for _, i := range singles {
			values[i] = build.Unless(&logical.IsNull{Arg: b.Columns.Ref(first)}, values[i])
		}
	}
	if !numbered {
		return expand, nil
	}
	expand.Ordinality = b.NewColumn("", "ordinality", types.Int8)
	return expand, b.Columns.Ref(expand.Ordinality)
}

// fromValue binds a function in FROM with its column definition list, which
// gives a shape to records that have none. The name is that of its only OUT parameter, if it has one.
func (b *binder) fromValue(f fromFunction) (value logical.Expr, outputName string) {
	shape := types.Record
	if f.definitions != nil {
		shape = types.RecordOf(b.definedFields(f.definitions))
	}
	var fn *function.Overload
	if call := f.node.GetFuncCall(); call != nil {
		value, fn = b.callValue(call, shape)
	} else {
		value = b.coerce.Typed(b.Expr(f.node))
	}
	if fn == nil {
		fn = &function.Overload{Result: value.Type()}
	}
	call, isCall := value.(*logical.Call)
	switch t := value.Type(); {
	case f.definitions == nil && (build.IsShapeless(t) || build.IsShapeless(fn.Result)):
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is required for functions returning "record"`).At(parse.Location(f.node)))
	case f.definitions == nil || t.Def == shape.Def:
		return value, fn.ResultName
	case t.Is(types.Record) && fn.Result.Fields != nil:
		panic(pgerr.New(pgerr.SyntaxError, "a column definition list is redundant for a function with OUT parameters").
			At(parse.Location(f.definitions[0])))
	case !t.Is(types.Record) || !isCall:
		panic(pgerr.New(pgerr.SyntaxError, `a column definition list is only allowed for functions returning "record"`).
			At(parse.Location(f.definitions[0])))
	case !t.Same(shape):
		panic(pgerr.New(pgerr.DatatypeMismatch, "function return row and query-specified return row do not match"))
	}
	return &logical.Call{Fn: call.Fn, Args: call.Args, T: shape}, ""
}

// definedFields binds a column definition list.
func (b *binder) definedFields(definitions []*pg.Node) (fields []types.Field) {
	for _, n := range definitions {
		def := n.GetColumnDef()
		if slices.ContainsFunc(fields, func(other types.Field) bool { return other.Name == def.Colname }) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column name "%s" specified more than once`, def.Colname))
		}
		fields = append(fields, types.Field{Name: def.Colname, Type: b.collated(b.TypeName(def.TypeName), def.CollClause)})
	}
	return fields
}
