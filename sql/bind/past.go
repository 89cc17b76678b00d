package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// pastFunction is a function in FROM that reads a keyed table's past. Its first arguments
// are literals that decide its columns, and the rest are instants.
type pastFunction struct {
	kind                       keyed.QueryKind
	literals, minArgs, maxArgs int
	// outputs is nil if the function returns the table's own columns.
	outputs []types.Field
}

var pastFunctions = map[string]pastFunction{
	"table_timeline": {kind: keyed.Timeline, literals: 1, minArgs: 1, maxArgs: 1, outputs: []types.Field{
		{Name: "instant", Type: types.Text}, {Name: "action", Type: types.Text},
		{Name: "inserted", Type: types.Int8}, {Name: "updated", Type: types.Int8}, {Name: "deleted", Type: types.Int8},
	}},
	"table_files": {kind: keyed.Files, literals: 1, minArgs: 1, maxArgs: 1, outputs: []types.Field{
		{Name: "file_name", Type: types.Text}, {Name: "partition_path", Type: types.Text},
		{Name: "size", Type: types.Int8}, {Name: "total_rows", Type: types.Int8}, {Name: "live_rows", Type: types.Int8},
	}},
	"table_as_of":   {kind: keyed.AsOf, literals: 1, minArgs: 2, maxArgs: 2},
	"table_changes": {kind: keyed.LatestState, literals: 2, minArgs: 3, maxArgs: 4},
}

// pastItem binds a call of one of the pastFunctions, or returns a nil item if r is not one.
func (b *binder) pastItem(r *pg.RangeFunction) (logical.Node, *scope.Item) {
	call, name := pastCall(r)
	if call == nil {
		return nil, nil
	}
	f := pastFunctions[name]
	use, then := b.openKeyed(call.Args[0], name)
	table := use.Object.(*catalog.Table)
	query := &keyed.Query{Kind: f.kind, Table: table}
	switch f.kind {
	case keyed.LatestState:
		query.Kind = changesKind(table, call.Args[1])
	case keyed.Files:
		// A file's partition path spells out values of these columns.
		for _, id := range table.Keyed.PartitionColumns() {
			use.Need(catalog.PrivSelect, id)
		}
	}
	scan := newPastScan(name, query, b.instants(call.Args[f.literals:]))

	switch {
	case query.Kind == keyed.CDC:
		node, columns := b.changeRecords(scan, use, then)
		return node, b.NewItem(name, columns, r.Alias)
	case f.outputs != nil:
		var columns []scope.Column
		for _, output := range f.outputs {
			id := scan.Output(&b.State, name, output.Name, output.Type)
			columns = append(columns, scope.Column{Name: output.Name, ID: id})
		}
		return scan.Expand, b.NewItem(name, columns, r.Alias)
	}
	var ids []logical.ColumnID
	for _, c := range table.Columns {
		ids = append(ids, scan.Read(&b.State, name, c.Name, c.ID, c.Type))
	}
	it := b.NewItem(name, scope.NamedColumns(use, ids, then), r.Alias)
	it.Past = scan
	it.Use = use
	return scan.Expand, it
}

// pastCall returns the call of one of the pastFunctions that r is, and its name, or nil.
func pastCall(r *pg.RangeFunction) (*pg.FuncCall, string) {
	call := r.Functions[0].GetList().Items[0].GetFuncCall()
	if call == nil {
		return nil, ""
	}
	name, err := catalog.Qualify(parse.Strings(call.Funcname))
	f, known := pastFunctions[name.Name]
	switch {
	case err != nil || !known || !syntax.IsSystem(name):
		return nil, ""
	case len(call.Args) < f.minArgs || len(call.Args) > f.maxArgs:
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s does not take %d arguments", name.Name, len(call.Args)).At(call.Location))
	case len(r.Functions) > 1 || r.Ordinality || r.Coldeflist != nil:
		panic(pgerr.Unsupported("%s with ROWS FROM, WITH ORDINALITY or a column definition list", name.Name).At(call.Location))
	}
	return call, name.Name
}

// newPastScan returns a set-returning call, without columns yet, whose rows the session supplies.
func newPastScan(name string, query *keyed.Query, instants []logical.Expr) *scope.PastScan {
	fn := &function.Overload{
		Name: name, Result: types.Record, Volatility: function.Stable, CalledOnNull: true,
		Rows: func(c *function.Call) function.RowGenerator { return c.Env.(keyed.Past).PastRows(c, query) },
	}
	call := logical.SetCall{Call: &logical.Call{Fn: fn, Args: instants, T: types.Record}}
	expand := &logical.Expand{Input: logical.OneRow(), Calls: []logical.SetCall{call}}
	return &scope.PastScan{Query: query, Expand: expand}
}

// literalArgument returns the text of an argument that decides a function's columns.
func literalArgument(n *pg.Node, what, function string) *pg.String {
	for n.GetTypeCast() != nil {
		n = n.GetTypeCast().Arg
	}
	if n.GetAConst().GetSval() == nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "the %s of %s must be a string literal", what, function).
			Detail("It decides which columns the function returns.").At(parse.Location(n)))
	}
	return n.GetAConst().GetSval()
}

// relationArgument returns the name that a literal spells.
func relationArgument(arg *pg.Node, function string) *pg.RangeVar {
	location := parse.Location(arg)
	parts, ok := parse.SplitNames(literalArgument(arg, "table", function).Sval, '.')
	if !ok || len(parts) == 0 {
		panic(pgerr.New(pgerr.InvalidName, "invalid name syntax").At(location))
	}
	return syntax.RangeVar(pgerr.MustAt(catalog.Qualify(parts))(location), location)
}

// deparseRelationArgument makes such a literal spell the name that its relation has now.
func (b *binder) deparseRelationArgument(arg *pg.Node, function string, o catalog.Object) {
	b.Deparser.Edit(func() {
		name := types.Regclass.Print(nil, types.IntValue(int64(o.Head().OID)), b.Env.Format())
		literalArgument(arg, "table", function).Sval = string(name)
	})
}

// openKeyed locks the keyed table that an argument names, for reading.
func (b *binder) openKeyed(arg *pg.Node, function string) (*Use, *catalog.Binding) {
	r := relationArgument(arg, function)
	o, then := b.Open(r, Read)
	if table, ok := o.(*catalog.Table); !ok || table.Keyed == nil {
		panic(errNotKeyed(r.Relname).At(r.Location))
	}
	b.deparseRelationArgument(arg, function, o)
	use := scope.NewUse(o, Read, b.Role)
	use.Privileges = catalog.PrivSelect
	b.Uses = append(b.Uses, use)
	return use, then
}

func changesKind(table *catalog.Table, arg *pg.Node) keyed.QueryKind {
	format := literalArgument(arg, "format", "table_changes").Sval
	kind, known := map[string]keyed.QueryKind{"latest_state": keyed.LatestState, "cdc": keyed.CDC}[strings.ToLower(format)]
	switch {
	case !known:
		panic(pgerr.New(pgerr.InvalidParameterValue, `unknown format of changes "%s"`, format).
			Hint("Use 'latest_state' or 'cdc'.").At(parse.Location(arg)))
	case table.Keyed.VirtualKeys:
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot query the changes of table "%s"`, table.Name).
			Detail("Incremental queries need the meta fields, and the table has virtual keys."))
	}
	return kind
}

// instants binds arguments that are instants, as text, or times.
func (b *binder) instants(args []*pg.Node) (instants []logical.Expr) {
	defer b.Laterally()()
	for _, n := range args {
		e := b.Expr(n)
		t := types.Text
		if e.Type().Category == types.CategoryDateTime {
			t = types.Timestamptz
		}
		converted, ok := b.coerce.Try(e, t, function.Assignment)
		if !ok {
			panic(pgerr.New(pgerr.DatatypeMismatch, "an instant must be text or a timestamp, not type %s", e.Type()).At(parse.Location(n)))
		}
		instants = append(instants, converted)
	}
	return instants
}

// changeRecords returns the columns of 'cdc', whose rows before and after are jsonb.
func (b *binder) changeRecords(scan *scope.PastScan, use *Use, then *catalog.Binding) (logical.Node, []scope.Column) {
	table := scan.Query.Table
	columns := []scope.Column{{Name: "op"}, {Name: "instant"}}
	for i := range columns {
		columns[i].ID = scan.Output(&b.State, "", columns[i].Name, types.Text)
	}
	for _, c := range table.Columns {
		scan.Query.Columns = append(scan.Query.Columns, c.ID)
	}
	compute := &logical.Compute{Input: scan.Expand}
	// An insert has no row before it, and a delete none after.
	sides := []struct{ name, absentFrom string }{{"before", "i"}, {"after", "d"}}
	for _, side := range sides {
		var ids []logical.ColumnID
		for _, c := range table.Columns {
			ids = append(ids, scan.Output(&b.State, side.name, c.Name, c.Type))
		}
		row := b.overloads.Builtin("to_jsonb", syntax.Nowhere, b.wholeRow(&scope.Item{Columns: scope.NamedColumns(use, ids, then)}))
		absent := &logical.Compare{Op: function.Equal, Left: b.Columns.Ref(columns[0].ID), Right: build.Text(side.absentFrom)}
		id := b.NewColumn("", side.name, row.Type())
		compute.Add(id, build.Unless(absent, row))
		columns = append(columns, scope.Column{Name: side.name, ID: id})
	}
	return compute, columns
}
