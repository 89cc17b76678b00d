package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// TrinoQuery is bound as the functions of files are. Its location is the name of a server, and its second argument the option query.
const TrinoQuery = "trino_query"

var fileFunctions = []string{TrinoQuery, "read_csv", "read_json", "read_parquet", "read_xlsx", "read_iceberg", "read_delta", "read_hudi"}

// fileColumn names both the column that has each row's file, and the option that adds it to *.
const fileColumn = "filename"

// filesItem binds a call of one of the fileFunctions, or returns a nil item if r is not one.
func (b *binder) filesItem(r *pg.RangeFunction) (logical.Node, *scope.Item) {
	written, name := b.fileFunction(r)
	if written == nil {
		return nil, nil
	}
	call := FileCall{Function: name, Options: map[string]logical.Expr{}, Role: b.Role, Stored: b.Names.IsStored()}
	shownAs := b.fileArguments(&call, written)
	call.Columns = b.definedFields(fromFunctions(r)[0].definitions)
	for _, c := range call.Columns {
		if c.Type.Class == types.ClassPseudo {
			panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, c.Name, c.Type))
		}
	}

	source, fields := b.openFiles(call, written.Location)
	if call.Columns == nil && b.inferred != nil {
		b.inferred[r] = fields
	}

	if name != TrinoQuery {
		fields = append(slices.Clip(fields), types.Field{Name: fileColumn, Type: types.Text})
	}
	node, ids := b.outsideRows(&logical.SourceScan{Source: source}, name, fields)
	columns := make([]scope.Column, len(fields))
	for i, f := range fields {
		columns[i] = scope.Column{Name: f.Name, ID: ids[i]}
	}
	if name == TrinoQuery {
		return node, b.NewItem(name, columns, r.Alias)
	}
	shown, hidden := splitFileColumns(columns, name, shownAs)
	it := b.NewItem(name, shown, r.Alias)
	it.Hidden = hidden
	return node, it
}

// openFiles returns a call's source and its declared or inferred columns. There is no source where nothing will run.
func (b *binder) openFiles(call FileCall, location int32) (logical.RowSource, []types.Field) {
	files := b.Env.Files()
	switch {
	case call.Columns == nil && (files == nil || call.Stored):
		panic(pgerr.Unsupported("%s without a column definition list in this place", call.Function).At(location))
	case files == nil:
		return nil, call.Columns
	}
	source, fields, err := files.Read(call)
	pgerr.Check(err)
	return source, fields
}

// splitFileColumns separates the columns that * shows from the others. The last, which has
// each row's file, is shown only if shownAs gives it a name.
func splitFileColumns(columns []scope.Column, functionName, shownAs string) (shown, hidden []scope.Column) {
	last := len(columns) - 1
	shown, hidden = slices.Clip(columns[:last]), columns[last:]
	if functionName == "read_hudi" { // as in a keyed table
		var metaFields []scope.Column
		metaFields, shown = sliceutil.Partition(shown, func(c scope.Column) bool { return catalog.IsMetaField(c.Name) })
		hidden = append(hidden, metaFields...)
	}
	if shownAs != "" {
		hidden[0].Name = shownAs
		shown = append(shown, hidden[0])
		hidden = hidden[1:]
	}
	return shown, hidden
}

// fileFunction returns the call of one of the fileFunctions that r is, and its name, or nil. A user's function of that name comes first.
func (b *binder) fileFunction(r *pg.RangeFunction) (*pg.FuncCall, string) {
	call := r.Functions[0].GetList().Items[0].GetFuncCall()
	name, err := catalog.Qualify(parse.Strings(call.GetFuncname()))
	switch {
	case err != nil || !slices.Contains(fileFunctions, name.Name) || !syntax.IsSystem(name):
		return nil, ""
	case b.Names.Functions(b.Env.Scope(), name, call.Location) != nil:
		return nil, ""
	case len(r.Functions) > 1 || r.Ordinality:
		panic(pgerr.Unsupported("%s with other functions in ROWS FROM, or WITH ORDINALITY", name.Name).At(call.Location))
	case call.AggOrder != nil || call.AggDistinct || call.FuncVariadic || len(call.Args) == 0 || call.Args[0].GetNamedArgExpr() != nil:
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s takes a location or an array of them, and then named options", name.Name).At(call.Location))
	}
	return call, name.Name
}

// fileArguments gives a call its locations and options. It returns the name under which * shows each row's file, if it does.
func (b *binder) fileArguments(call *FileCall, written *pg.FuncCall) (shownAs string) {
	defer b.Laterally()()
	locations := b.coerce.Typed(b.Expr(written.Args[0]))
	t := types.Text
	if locations.Type().IsArray() && call.Function != TrinoQuery {
		t = types.T{Def: types.Text.Array, Mod: types.NoMod}
	}
	call.Locations = requireFixed(b.coerce.Require(locations, t, call.Function), call.Function, written.Args[0])
	for i, n := range written.Args[1:] {
		option := n.GetNamedArgExpr()
		if option == nil && i == 0 && call.Function == TrinoQuery {
			option = &pg.NamedArgExpr{Name: "query", Arg: n, Location: parse.Location(n)}
		}
		switch {
		case option == nil && call.Function == TrinoQuery:
			panic(pgerr.New(pgerr.UndefinedFunction, "trino_query takes a server and a query").
				Hint("Name further tables to publish as in publish => ARRAY['a', 'b'].").At(parse.Location(n)))
		case option == nil:
			panic(pgerr.New(pgerr.UndefinedFunction, "the options of %s must be named", call.Function).
				Hint("Write them as in delimiter => ';', and several locations as ARRAY['a.csv', 'b.csv'].").At(parse.Location(n)))
		case call.Options[option.Name] != nil:
			panic(pgerr.New(pgerr.SyntaxError, `argument name "%s" used more than once`, option.Name).At(option.Location))
		case option.Name != fileColumn || call.Function == TrinoQuery:
			value := b.coerce.Explicit(b.Expr(option.Arg), types.Text, option.Location)
			call.Options[option.Name] = requireFixed(value, call.Function, option.Arg)
		case option.Arg.GetAConst().GetBoolval() == nil:
			shownAs = types.Clip(literalArgument(option.Arg, "option filename", call.Function).Sval, types.MaxNameLen)
		case option.Arg.GetAConst().GetBoolval().Boolval:
			shownAs = fileColumn
		}
	}
	return shownAs
}

// requireFixed refuses an argument that cannot be evaluated before the statement is planned.
func requireFixed(e logical.Expr, name string, written *pg.Node) logical.Expr {
	mustWait := func(fn *function.Overload) bool { return fn.UserCode || fn.Volatility == function.Volatile }
	if !logical.Reads(e).Empty() || logical.HasSubquery(e) || logical.Calls(e, mustWait) {
		panic(pgerr.Unsupported("an argument of %s that reads a column, a subquery, a user's function or a volatile one", name).At(parse.Location(written)))
	}
	return e
}

func fieldsOf(columns []catalog.Column) []types.Field {
	return sliceutil.Map(columns, func(c catalog.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
}

// foreignScan has no source where nothing will run, as in a definition that is only printed.
func (b *binder) foreignScan(table *catalog.Table, role catalog.OID) *logical.SourceScan {
	scan := &logical.SourceScan{Table: table}
	if files := b.Env.Files(); files != nil {
		scan.Source = files.ForeignRows(table, role)
	}
	return scan
}

// outsideRows completes the scan of a source outside the database, which knows no domain's constraints.
func (b *binder) outsideRows(scan *logical.SourceScan, alias string, fields []types.Field) (_ logical.Node, ids []logical.ColumnID) {
	b.Transient = true
	for i, f := range fields {
		scan.Positions = append(scan.Positions, i)
		scan.Columns = append(scan.Columns, b.NewColumn(alias, f.Name, f.Type.Underlying()))
	}
	p := b.Projection(scan)
	for i, f := range fields {
		read := b.coerce.CheckMembers(b.Columns.Ref(scan.Columns[i]))
		ids = append(ids, p.Add(f.Name, b.coerce.Assign(read, f.Type, f.Name, "expression")))
	}
	return p.Node(), ids
}
