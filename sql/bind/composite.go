package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) makeRow(items []logical.Expr, t types.T) logical.Expr {
	return &logical.Call{Fn: function.MakeRow, Args: items, T: t}
}

// rowItems returns the items of a row constructor.
func rowItems(e logical.Expr) ([]logical.Expr, bool) {
	if call, ok := e.(*logical.Call); ok && call.Fn == function.MakeRow {
		return call.Args, true
	}
	return nil, false
}

func (b *binder) rowExpr(n *pg.RowExpr) logical.Expr { return b.anonymousRow(b.exprList(n.Args)) }

// anonymousRow makes a record. Its untyped items are text unless a comparison or a cast asks for them again.
func (b *binder) anonymousRow(items []logical.Expr) logical.Expr {
	fields := make([]types.Field, len(items))
	for i, item := range items {
		if isUntyped(item) {
			switch untyped := item.(type) {
			case *logical.Param:
				p := &logical.Param{Index: untyped.Index, T: types.Text}
				items[i], b.rowParams = p, append(b.rowParams, p)
			default:
				items[i] = b.typed(item)
			}
			b.literals[items[i]] = item
		}
		fields[i] = types.Field{Name: fmt.Sprint("f", i+1), Type: items[i].Type()}
	}
	return b.makeRow(items, types.RecordOf(fields))
}

// untypedAgain returns the items of a row constructor as they were written.
func (b *binder) untypedAgain(items []logical.Expr) []logical.Expr {
	items = slices.Clone(items)
	for i, item := range items {
		if original, ok := b.literals[item]; ok {
			items[i] = original
			b.rowParams = slices.DeleteFunc(b.rowParams, func(p *logical.Param) bool { return p == item })
		}
	}
	return items
}

func (b *binder) castRow(items []logical.Expr, to types.T, context function.CastContext) logical.Expr {
	refusal := func() *pgerr.Error {
		return pgerr.New(pgerr.CannotCoerce, "cannot cast type record to %s", to)
	}
	if len(items) > len(to.Fields) {
		panic(refusal().Detail("Input has too many columns."))
	}
	if len(items) < len(to.Fields) {
		panic(refusal().Detail("Input has too few columns."))
	}
	items = b.untypedAgain(items)
	for i, f := range to.Fields {
		converted, ok := b.tryCast(items[i], f.Type, max(context, function.Assignment))
		if !ok {
			panic(refusal().Detail("Cannot cast type %s to %s in column %d.", items[i].Type().Plain(), f.Type.Plain(), i+1))
		}
		items[i] = converted
	}
	return b.makeRow(items, to)
}

// wholeRow returns a FROM item as one value.
func (b *binder) wholeRow(it *item) logical.Expr {
	if it.scalar {
		return b.read(it.columns[0])
	}
	items, fields := make([]logical.Expr, len(it.columns)), make([]types.Field, len(it.columns))
	for i, c := range it.columns {
		items[i] = b.read(c)
		fields[i] = types.Field{Name: c.name, Type: items[i].Type()}
	}
	row := b.makeRow(items, rowType(it, fields))
	if it.padded {
		return unless(&logical.IsNull{Arg: b.columns.Ref(b.presence(it))}, row)
	}
	// The cast keeps it from comparing as a constructor does.
	return &logical.Cast{Arg: row, T: row.Type()}
}

// presence returns a column that is NULL exactly where an outer join has padded the item.
func (b *binder) presence(it *item) logical.ColumnID {
	if it.present == 0 {
		it.present = b.newColumn(it.name, "present", types.Bool)
		b.owners[it.present] = it.level
		*it.place = &logical.Compute{Input: *it.place, Columns: []logical.ColumnID{it.present}, Exprs: []logical.Expr{logical.True}}
	}
	return it.present
}

// rowType returns the named type of an item's rows if it has one, and otherwise a record.
func rowType(it *item, fields []types.Field) types.T {
	if t, ok := catalog.TypeOf(it.object); ok && slices.Equal(t.Fields, fields) {
		return t
	}
	return types.RecordOf(fields)
}

// field returns the field of a row at a position.
func (b *binder) field(row logical.Expr, i int) logical.Expr {
	inner := row
	if cast, ok := row.(*logical.Cast); ok && cast.Fn == nil {
		inner = cast.Arg
	}
	if items, ok := rowItems(inner); ok {
		return items[i]
	}
	return &logical.Call{Fn: function.RowField, Args: []logical.Expr{row, int4(int64(i))}, T: row.Type().Underlying().Fields[i].Type}
}

func fieldPosition(t types.T, name string, source *pg.Node) int {
	at := slices.IndexFunc(t.Underlying().Fields, func(f types.Field) bool { return f.Name == name })
	switch {
	case at >= 0:
		return at
	case t.Is(types.Record):
		panic(pgerr.New(pgerr.UndefinedColumn, `could not identify column "%s" in record data type`, name).At(parse.Location(source)))
	case t.Underlying().IsRow():
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" not found in data type %s`, name, t).At(parse.Location(source)))
	}
	panic(pgerr.New(pgerr.WrongObjectType, "column notation .%s applied to type %s, which is not a composite type", name, t.Plain()).At(parse.Location(source)))
}

// expandFields binds (x).*, which evaluates x once for each field.
func (b *binder) expandFields(source *pg.Node, path *pg.A_Indirection) (targets []target) {
	bindRow := func() logical.Expr {
		return b.indirection(b.expr(path.Arg), path.Indirection[:len(path.Indirection)-1], source)
	}
	row := bindRow()
	t := row.Type().Underlying()
	if !t.IsRow() {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not composite", t.Plain()))
	}
	for i, f := range t.Fields {
		if i > 0 && hasSubquery(row) {
			row = bindRow()
		}
		targets = append(targets, target{column{name: f.Name, source: source}, b.field(row, i)})
	}
	return targets
}

// leadingSubscripts splits off the subscripts at the start of a path.
func leadingSubscripts(path []*pg.Node) (subscripts []*pg.A_Indices, rest []*pg.Node) {
	for len(path) > 0 && path[0].GetAIndices() != nil {
		subscripts, path = append(subscripts, path[0].GetAIndices()), path[1:]
	}
	return subscripts, path
}

// indirection applies field names and subscripts.
func (b *binder) indirection(e logical.Expr, path []*pg.Node, source *pg.Node) logical.Expr {
	for len(path) > 0 {
		var subscripts []*pg.A_Indices
		switch subscripts, path = leadingSubscripts(path); {
		case subscripts != nil:
			e = b.subscript(e, subscripts, source)
		case path[0].GetAStar() != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(parse.Location(source)))
		default:
			e, path = b.field(e, fieldPosition(e.Type(), path[0].GetString_().Sval, source)), path[1:]
		}
	}
	return e
}

func isSlice(subscripts []*pg.A_Indices) bool {
	return slices.ContainsFunc(subscripts, func(s *pg.A_Indices) bool { return s.IsSlice })
}

func (b *binder) subscript(e logical.Expr, subscripts []*pg.A_Indices, source *pg.Node) logical.Expr {
	t := e.Type().Underlying()
	switch {
	case t.Is(types.JSONB):
		return b.callNamed("#>", -1, e, b.jsonPath(subscripts))
	case t.Is(types.Name) && len(subscripts) == 1 && !isSlice(subscripts):
		position := b.operator("+", b.index(subscripts[0].Uidx), int4(1), -1)
		return b.explicitCast(b.callNamed("substr", -1, e, position, int4(1)), types.Char, -1)
	case !t.IsArray():
		panic(errNoSubscripts(t, source))
	case isSlice(subscripts):
		return &logical.Call{Fn: function.ArraySlice, Args: append([]logical.Expr{e}, b.sliceBounds(subscripts)...), T: must(types.ArrayOf(t.Element()))(-1)}
	}
	call := &logical.Call{Fn: function.ArrayElement, Args: []logical.Expr{e}, T: t.Element()}
	for _, s := range subscripts {
		call.Args = append(call.Args, b.index(s.Uidx))
	}
	return call
}

func errNoSubscripts(t types.T, source *pg.Node) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t.Plain()).At(parse.Location(source))
}

func (b *binder) index(n *pg.Node) logical.Expr {
	e, ok := b.tryCast(b.expr(n), types.Int4, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "array subscript must have type integer").At(parse.Location(n)))
	}
	return e
}

// sliceBounds returns a lower and an upper bound for each subscript. Beside a slice, [n] is [1:n].
func (b *binder) sliceBounds(subscripts []*pg.A_Indices) (bounds []logical.Expr) {
	for _, s := range subscripts {
		var lower, upper logical.Expr = logical.Int8(function.NoLowerBound), logical.Int8(function.NoUpperBound)
		if s.Lidx != nil {
			lower = b.index(s.Lidx)
		} else if !s.IsSlice {
			lower = int4(1)
		}
		if s.Uidx != nil {
			upper = b.index(s.Uidx)
		}
		bounds = append(bounds, lower, upper)
	}
	return bounds
}

// jsonPath returns the subscripts of a jsonb as an array of text.
func (b *binder) jsonPath(subscripts []*pg.A_Indices) logical.Expr {
	path := &logical.Call{Fn: function.MakeArray, T: must(types.ArrayOf(types.Text))(-1)}
	for _, s := range subscripts {
		if s.IsSlice {
			panic(pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices").At(parse.Location(s.Uidx)))
		}
		e := b.typed(b.expr(s.Uidx))
		if _, integer := b.tryCast(e, types.Int4, function.Implicit); !integer && e.Type().Category != types.CategoryString {
			panic(pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", e.Type().Plain()).
				Hint("jsonb subscript must be coercible to either integer or text.").At(b.at(e)))
		}
		path.Args = append(path.Args, b.coerce(e, types.Text))
	}
	return path
}

// assignInto returns whole with the part that a path names replaced, as in SET a[1].x = value.
func (b *binder) assignInto(whole logical.Expr, path []*pg.Node, value logical.Expr, name string, source *pg.Node) logical.Expr {
	declared := whole.Type()
	if len(path) == 0 {
		return b.assign(value, declared, name, "expression")
	}
	t := declared.Underlying()
	return b.coerce(b.let(whole, func(whole logical.Expr) logical.Expr {
		subscripts, rest := leadingSubscripts(path)
		switch {
		case subscripts == nil:
			at := fieldPosition(declared, path[0].GetString_().GetSval(), source)
			items := make([]logical.Expr, len(t.Fields))
			for i := range items {
				items[i] = b.field(whole, i)
			}
			items[at] = b.assignInto(items[at], path[1:], value, t.Fields[at].Name, source)
			return b.makeRow(items, t)
		case t.Is(types.JSONB):
			return b.callNamed("jsonb assign", -1, whole, b.jsonPath(subscripts), b.assign(value, types.JSONB, name, "expression"))
		case !t.IsArray():
			panic(errNoSubscripts(t, source))
		}
		part := b.assignInto(b.subscript(whole, subscripts, source), rest, value, name, source)
		call := &logical.Call{Fn: function.ArrayAssign, Args: []logical.Expr{whole, part}, T: t}
		if isSlice(subscripts) {
			call.Args = append(call.Args, b.sliceBounds(subscripts)...)
			return call
		}
		var indexes []logical.Expr
		for _, s := range subscripts {
			indexes = append(indexes, b.index(s.Uidx))
		}
		return b.letAll(indexes, func(indexes []logical.Expr) logical.Expr {
			for _, index := range indexes {
				call.Args = append(call.Args, index, index)
			}
			return call
		})
	}), declared)
}

// arrayExpr binds ARRAY[...]. If a cast follows, to is its type, which the elements take directly.
func (b *binder) arrayExpr(n *pg.A_ArrayExpr, to types.T) logical.Expr {
	items, nested := make([]logical.Expr, len(n.Elements)), false
	for i, element := range n.Elements {
		if inner := element.GetAArrayExpr(); inner != nil {
			items[i] = b.arrayExpr(inner, to)
		} else {
			items[i] = b.expr(element)
		}
		t := items[i].Type()
		nested = nested || t.IsArray() && t.Elem.Array == t.Def
	}
	switch {
	case to.Def != nil:
		each := to
		if !nested {
			each = to.Element()
		}
		for i, item := range items {
			items[i] = b.explicitCast(item, each, n.Location)
		}
	case len(items) == 0:
		panic(pgerr.New(pgerr.IndeterminateDatatype, "cannot determine type of empty array").
			Hint("Explicitly cast to the desired type, for example ARRAY[]::integer[].").At(n.Location))
	default:
		if items, to = b.unify("ARRAY", items); !nested {
			to = must(types.ArrayOf(to))(n.Location)
		}
	}
	return &logical.Call{Fn: function.MakeArray, Args: items, T: to}
}
