package ddl

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// resultColumns returns a query's columns under the names that a statement gives them.
func (e *Env) resultColumns(fields []bind.Field, names []*pg.Node, tooMany string) (columns []catalog.Column) {
	if len(names) > len(fields) {
		panic(pgerr.New(pgerr.SyntaxError, "%s", tooMany))
	}
	given := parse.Strings(names)
	for i, f := range fields {
		if i < len(given) {
			f.Name = given[i]
		}
		e.checkStorable(f.Name, f.Type)
		columns = appendColumn(columns, catalog.ColumnID(i), f.Name, f.Type)
	}
	return columns
}

func (e *Env) readsTemporary(query *catalog.Expr) bool {
	scope := e.Scope()
	return slices.ContainsFunc(query.Depends, func(d catalog.Dependency) bool { return scope.IsTemporary(scope.Object(d.On)) })
}

func (e *Env) storeQuery(query *pg.Node) (*catalog.Expr, *bind.Result) {
	stored, result, err := bind.StoreQuery(e, query)
	check(err)
	if slices.ContainsFunc(result.Uses, func(u *bind.Use) bool { return u.Access == bind.Write }) {
		panic(pgerr.New(pgerr.FeatureNotSupported, "views must not contain data-modifying statements in WITH"))
	}
	return stored, result
}

func setViewOptions(view *catalog.View, list []*pg.Node) {
	for name, option := range options(list) {
		switch {
		case name == "security_invoker":
			view.Invoker = isOn(option)
		case name == "security_barrier" && !isOn(option):
		case name == "check_option":
			if view.CheckOption = strings.ToLower(settings.Argument(option.Arg)); view.CheckOption != catalog.CheckLocal && view.CheckOption != catalog.CheckCascaded {
				panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for enum option "check_option": %s`, view.CheckOption))
			}
		case name == "security_barrier":
			panic(pgerr.Unsupported("a view with %s", name))
		default:
			panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, name))
		}
	}
}

var checkOptions = map[pg.ViewCheckOption]string{
	pg.ViewCheckOption_LOCAL_CHECK_OPTION: catalog.CheckLocal, pg.ViewCheckOption_CASCADED_CHECK_OPTION: catalog.CheckCascaded,
}

// checkUpdatable refuses a check option on a view that nothing can change.
func (e *Env) checkUpdatable(view *catalog.View) {
	if view.CheckOption == "" {
		return
	}
	if _, err := bind.UpdatableColumns(e, view); err != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH CHECK OPTION is supported only on automatically updatable views").Hint("%s", pgerr.From(err).DetailText))
	}
}

func (e *Env) createView(n *pg.ViewStmt) {
	stored, result := e.storeQuery(n.Query)
	temporary := n.View.Relpersistence == "t"
	if !temporary && e.readsTemporary(stored) {
		temporary = true
		e.notice(pgerr.SuccessfulCompletion, `view "%s" will be a temporary view`, n.View.Relname)
	}
	view := &catalog.View{
		Header: e.header(bind.NameOf(n.View), temporary, n.View.Location), Query: stored,
		Columns: e.resultColumns(result.Fields, n.Aliases, "CREATE VIEW specifies more column names than columns"),
	}
	view.CheckOption = checkOptions[n.WithCheckOption]
	setViewOptions(view, n.Options)
	existing := e.catalog().Relation(view.Schema, view.Name)
	if existing == nil || !n.Replace {
		e.create(view)
		e.checkUpdatable(view)
		return
	}
	if existing.Kind() != catalog.KindView {
		panic(wrongKind(existing, catalog.KindView, ""))
	}
	e.mustOwn(existing)
	old := locked[*catalog.View](e, existing.Head().OID, storage.AccessExclusive)
	if len(view.Columns) < len(old.Columns) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot drop columns from view"))
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				Hint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead."))
		case !now.Type.Is(was.Type) || now.Type.Mod != was.Type.Mod:
			panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type))
		}
		view.Columns[i] = was
	}
	e.checkNotMaintained(old)
	view.Header = old.Header
	e.put(view)
	e.checkUpdatable(view)
}

func (e *Env) selectInto(n *pg.SelectStmt) {
	query := proto.CloneOf(n)
	first := query
	for first.Larg != nil {
		first = first.Larg
	}
	create := &pg.CreateTableAsStmt{Query: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}, Into: first.IntoClause}
	first.IntoClause = nil
	e.createTableAs(create)
}

func (e *Env) createTableAs(n *pg.CreateTableAsStmt) {
	table := e.newTable(n.Into.Rel, n.Into.OnCommit, n.Into.AccessMethod)
	var rows *bind.Result
	if n.Objtype != pg.ObjectType_OBJECT_MATVIEW {
		rows = must(bind.Statement(e, n.Query, e.Params))
	} else if table.Query, rows = e.storeQuery(n.Query); e.readsTemporary(table.Query) {
		panic(pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views"))
	}
	if e.exists(table, n.IfNotExists) {
		return
	}
	table.Unpopulated = n.Into.SkipData && table.Query != nil
	if IsIncremental(n) && table.Query != nil {
		check(e.CheckIncremental(table))
	}
	for _, c := range e.resultColumns(rows.Fields, n.Into.ColNames, "too many column names were specified") {
		addColumn(table, c.Name, c.Type)
	}
	e.setOptions(table, n.Into.Options)
	e.choosePolicy(table, nil)
	e.create(table)
	if table.Incremental {
		e.beginMaintaining(table)
	} else if !n.Into.SkipData {
		e.tag = fmt.Sprint("SELECT ", e.fill(table, rows))
	}
}

func (e *Env) refresh(n *pg.RefreshMatViewStmt) {
	if n.Concurrent && n.SkipData {
		panic(pgerr.New(pgerr.SyntaxError, "REFRESH options CONCURRENTLY and WITH NO DATA cannot be used together"))
	}
	mode := storage.AccessExclusive
	if n.Concurrent {
		mode = storage.Exclusive // which lets readers in
	}
	o := e.open(relation(n.Relation), mode, func(o catalog.Object) { e.require(o, catalog.PrivMaintain) })
	if o.Kind() != catalog.KindMaterializedView {
		panic(pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, o.Head().Name))
	}
	table := o.(*catalog.Table)
	defer e.ActAs(table.Owner)()
	if n.Concurrent && !table.Incremental && !table.Unpopulated {
		check(e.Txn.DeleteAll(e.Ctx, table))
		e.fill(table, must(bind.StoredQuery(e, table.Query, table.Owner)))
		return
	}
	table = catalog.Clone(locked[*catalog.Table](e, table.OID, storage.AccessExclusive))
	switch table.Unpopulated = n.SkipData; {
	case n.SkipData:
		e.empty(table)
	case table.Incremental:
		check(e.CheckIncremental(table))
		e.empty(table) // and the commit builds it
	default:
		e.rewrite(table, must(bind.StoredQuery(e, table.Query, table.Owner)))
	}
}
