package ddl

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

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
	if n.Objtype == pg.ObjectType_OBJECT_MATVIEW {
		table.TableKind = catalog.MaterializedView
		table.Query, rows = e.storeQuery(n.Query)
		if e.readsTemporary(table.Query) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views"))
		}
	} else {
		rows = must(bind.Statement(e, n.Query, e.Params))
	}
	if e.exists(table, n.IfNotExists) {
		return
	}
	table.Unpopulated = n.Into.SkipData && table.IsMaterializedView()
	if IsIncremental(n, e.clauses) && table.IsMaterializedView() {
		check(e.CheckIncremental(table))
	}
	for _, c := range e.resultColumns(rows.Fields, n.Into.ColNames, "too many column names were specified") {
		addColumn(table, c.Name, c.Type)
	}
	e.setOptions(table, n.Into.Options)
	if e.clauses.Incremental {
		e.setIncremental(table, true, -1)
	}
	e.chooseDistribution(table, nil)
	e.create(table)
	if table.IsIncremental() {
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
	if n.Concurrent && !table.IsIncremental() && !table.Unpopulated {
		check(e.Txn.DeleteAll(e.Ctx, table))
		e.fill(table, must(bind.StoredQuery(e, table.Query, table.Owner)))
		return
	}
	table = catalog.Clone(locked[*catalog.Table](e, table.OID, storage.AccessExclusive))
	table.Unpopulated = n.SkipData
	switch {
	case n.SkipData:
		e.empty(table)
	case table.IsIncremental():
		check(e.CheckIncremental(table))
		e.empty(table) // and the commit builds it
	default:
		e.rewrite(table, must(bind.StoredQuery(e, table.Query, table.Owner)))
	}
}
