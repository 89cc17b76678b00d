package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// pastFunctions are the functions in FROM that read a keyed table's past. Their
// first arguments decide their columns, and the rest are moments.
var pastFunctions = map[string]struct {
	kind               keyed.QueryKind
	fixed, least, most int
	outputs            []types.Field
}{
	"table_timeline": {keyed.Timeline, 1, 1, 1, []types.Field{
		{Name: "instant", Type: types.Text}, {Name: "action", Type: types.Text},
		{Name: "inserted", Type: types.Int8}, {Name: "updated", Type: types.Int8}, {Name: "deleted", Type: types.Int8},
	}},
	"table_files": {keyed.Files, 1, 1, 1, []types.Field{
		{Name: "file_name", Type: types.Text}, {Name: "partition_path", Type: types.Text},
		{Name: "size", Type: types.Int8}, {Name: "total_rows", Type: types.Int8}, {Name: "live_rows", Type: types.Int8},
	}},
	"table_as_of":   {keyed.AsOf, 1, 2, 2, nil},
	"table_changes": {keyed.LatestState, 2, 3, 4, nil},
}

// pastScan is a call of one of them, whose outputs grow as meta fields are named.
type pastScan struct {
	query  *keyed.Query
	expand *logical.Expand
}

func (p *pastScan) output(b *binder, qualifier, name string, t types.T) logical.ColumnID {
	call := &p.expand.Calls[0]
	call.Columns = append(call.Columns, b.newColumn(qualifier, name, t))
	return call.Columns[len(call.Columns)-1]
}

func (p *pastScan) read(b *binder, qualifier, name string, stored catalog.ColumnID, t types.T) logical.ColumnID {
	if at := slices.Index(p.query.Columns, stored); at >= 0 {
		return p.expand.Calls[0].Columns[at]
	}
	p.query.Columns = append(p.query.Columns, stored)
	return p.output(b, qualifier, name, t)
}

// pastItem binds a call of one of the pastFunctions, or returns a nil item if r is not one.
func (b *binder) pastItem(r *pg.RangeFunction) (logical.Node, *item) {
	call := r.Functions[0].GetList().Items[0].GetFuncCall()
	if call == nil {
		return nil, nil
	}
	name, err := catalog.Qualify(parse.Strings(call.Funcname))
	f, known := pastFunctions[name.Name]
	switch {
	case err != nil || !known || !isSystem(name):
		return nil, nil
	case len(call.Args) < f.least || len(call.Args) > f.most:
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s does not take %d arguments", name.Name, len(call.Args)).At(call.Location))
	case len(r.Functions) > 1 || r.Ordinality || r.Coldeflist != nil:
		panic(pgerr.Unsupported("%s with ROWS FROM, WITH ORDINALITY or a column definition list", name.Name).At(call.Location))
	}
	use, then := b.openKeyed(call.Args[0], name.Name)
	table := use.Object.(*catalog.Table)
	query := &keyed.Query{Kind: f.kind, Table: table}
	if f.kind == keyed.LatestState {
		query.Kind = changesKind(table, call.Args[1])
	}
	if f.kind == keyed.Files {
		// A file's partition path spells out values of these columns.
		for _, id := range table.Keyed.PartitionColumns() {
			use.need(catalog.PrivSelect, id)
		}
	}
	scan := &pastScan{query, &logical.Expand{Input: logical.OneRow(), Calls: []logical.SetCall{{Call: &logical.Call{
		Args: b.moments(call.Args[f.fixed:]), T: types.Record,
		Fn: &function.Overload{
			Name: name.Name, Result: types.Record, Volatility: function.Stable, CalledOnNull: true,
			Rows: func(c *function.Call) function.RowGenerator { return c.Env.(keyed.Past).PastRows(c, query) },
		},
	}}}}}
	if query.Kind == keyed.CDC {
		node, columns := b.changeRecords(scan, use, then)
		return node, b.newItem(name.Name, columns, r.Alias)
	}
	var columns []column
	for _, output := range f.outputs {
		columns = append(columns, column{name: output.Name, id: scan.output(b, name.Name, output.Name, output.Type)})
	}
	if columns != nil {
		return scan.expand, b.newItem(name.Name, columns, r.Alias)
	}
	for _, c := range table.Columns {
		scan.read(b, name.Name, c.Name, c.ID, c.Type)
	}
	it := b.newItem(name.Name, namedColumns(use, scan.expand.Calls[0].Columns, then), r.Alias)
	it.past, it.use = scan, use
	return scan.expand, it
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

func (b *binder) openKeyed(arg *pg.Node, function string) (*Use, *catalog.Binding) {
	location := parse.Location(arg)
	literal := literalArgument(arg, "table", function)
	parts, ok := parse.SplitNames(literal.Sval, '.')
	if !ok || len(parts) == 0 {
		panic(pgerr.New(pgerr.InvalidName, "invalid name syntax").At(location))
	}
	name := must(catalog.Qualify(parts))(location)
	o, then := b.open(rangeVar(name, location), Read)
	if table, ok := o.(*catalog.Table); !ok || table.Keyed == nil {
		panic(errNotKeyed(name.Name).At(location))
	}
	b.respelling.edit(func() {
		literal.Sval = string(types.Regclass.Print(nil, types.IntValue(int64(o.Head().OID)), b.env.Format()))
	})
	use := newUse(o, Read, b.role)
	use.Privileges = catalog.PrivSelect
	b.uses = append(b.uses, use)
	return use, then
}

func changesKind(table *catalog.Table, arg *pg.Node) keyed.QueryKind {
	format := literalArgument(arg, "format", "table_changes").Sval
	kind, known := map[string]keyed.QueryKind{"latest_state": keyed.LatestState, "cdc": keyed.CDC}[strings.ToLower(format)]
	switch {
	case !known:
		panic(pgerr.New(pgerr.InvalidParameterValue, `unknown format of changes "%s"`, format).Hint("Use 'latest_state' or 'cdc'.").At(parse.Location(arg)))
	case table.Keyed.VirtualKeys:
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot query the changes of table "%s"`, table.Name).
			Detail("Incremental queries need the meta fields, and the table has virtual keys."))
	}
	return kind
}

// moments binds arguments that are instants, as text, or times.
func (b *binder) moments(args []*pg.Node) (moments []logical.Expr) {
	defer b.laterally()()
	for _, n := range args {
		e, t := b.expr(n), types.Text
		if e.Type().Category == types.CategoryDateTime {
			t = types.Timestamptz
		}
		converted, ok := b.tryCast(e, t, function.Assignment)
		if !ok {
			panic(pgerr.New(pgerr.DatatypeMismatch, "an instant must be text or a timestamp, not type %s", e.Type()).At(parse.Location(n)))
		}
		moments = append(moments, converted)
	}
	return moments
}

// changeRecords returns the columns of 'cdc', whose rows before and after are jsonb.
func (b *binder) changeRecords(scan *pastScan, use *Use, then *catalog.Binding) (logical.Node, []column) {
	table := scan.query.Table
	columns := []column{{name: "op"}, {name: "instant"}}
	for i := range columns {
		columns[i].id = scan.output(b, "", columns[i].name, types.Text)
	}
	for _, c := range table.Columns {
		scan.query.Columns = append(scan.query.Columns, c.ID)
	}
	compute := &logical.Compute{Input: scan.expand}
	for _, side := range []struct{ name, absentFrom string }{{"before", "i"}, {"after", "d"}} {
		var ids []logical.ColumnID
		for _, c := range table.Columns {
			ids = append(ids, scan.output(b, side.name, c.Name, c.Type))
		}
		row := b.callNamed("to_jsonb", nowhere, b.wholeRow(&item{columns: namedColumns(use, ids, then)}))
		absent := &logical.Compare{Op: function.Equal, Left: b.columns.Ref(columns[0].id), Right: text(side.absentFrom)}
		id := b.newColumn("", side.name, row.Type())
		compute.Columns, compute.Exprs, columns = append(compute.Columns, id), append(compute.Exprs, unless(absent, row)), append(columns, column{name: side.name, id: id})
	}
	return compute, columns
}
