package tables

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/views"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// SelectInto runs SELECT ... INTO as the CREATE TABLE AS that it means.
func SelectInto(e *object.Env, n *pg.SelectStmt) {
	query := proto.CloneOf(n)
	first := query
	for first.Larg != nil {
		first = first.Larg
	}
	create := &pg.CreateTableAsStmt{Query: &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: query}}, Into: first.IntoClause}
	first.IntoClause = nil
	CreateAs(e, create)
}

// CreateAs runs CREATE TABLE AS and CREATE MATERIALIZED VIEW.
func CreateAs(e *object.Env, n *pg.CreateTableAsStmt) {
	table := newTable(e, n.Into.Rel, n.Into.OnCommit, n.Into.AccessMethod)
	var rows *bind.Result
	if n.Objtype == pg.ObjectType_OBJECT_MATVIEW {
		table.TableKind = catalog.MaterializedView
		table.Query, rows = views.StoreQuery(e, n.Query)
		if views.ReadsTemporary(e, table.Query) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "materialized views must not use temporary tables or views"))
		}
	} else {
		rows = pgerr.Must(bind.Statement(e, n.Query, e.Params))
	}
	if e.SkipIfExists(table, n.IfNotExists) {
		return
	}
	table.Unpopulated = n.Into.SkipData && table.IsMaterializedView()
	if IsIncremental(n, e.Clauses) && table.IsMaterializedView() {
		pgerr.Check(e.CheckIncremental(table))
	}
	for _, c := range views.ResultColumns(e, rows.Fields, n.Into.ColNames, "too many column names were specified") {
		addColumn(table, c.Name, c.Type)
	}
	setOptions(e, table, n.Into.Options)
	if e.Clauses.Incremental {
		setIncremental(e, table, true, -1)
	}
	chooseDistribution(e, table, queryDistribution(e, table, rows.Query))
	e.Create(table)
	if table.IsIncremental() {
		beginMaintaining(e, table)
	} else if !n.Into.SkipData {
		e.Tag = fmt.Sprint("SELECT ", fill(e, table, rows))
	}
}

// Refresh runs REFRESH MATERIALIZED VIEW.
func Refresh(e *object.Env, n *pg.RefreshMatViewStmt) {
	if n.Concurrent && n.SkipData {
		panic(pgerr.New(pgerr.SyntaxError, "REFRESH options CONCURRENTLY and WITH NO DATA cannot be used together"))
	}
	mode := storage.AccessExclusive
	if n.Concurrent {
		mode = storage.Exclusive // which lets readers in
	}
	o := e.Open(object.RelationRef(n.Relation), mode, func(o catalog.Object) { e.Require(o, catalog.PrivMaintain) })
	if o.Kind() != catalog.KindMaterializedView {
		panic(pgerr.New(pgerr.FeatureNotSupported, `"%s" is not a materialized view`, o.Head().Name))
	}
	table := o.(*catalog.Table)
	defer e.ActAs(table.Owner)()
	if n.Concurrent && !table.IsIncremental() && !table.Unpopulated {
		pgerr.Check(e.Txn.DeleteAll(e.Ctx, table))
		fill(e, table, pgerr.Must(bind.StoredQuery(e, table.Query, table.Owner)))
		return
	}
	table = catalog.Clone(object.Locked[*catalog.Table](e, table.OID, storage.AccessExclusive))
	table.Unpopulated = n.SkipData
	switch {
	case n.SkipData:
		empty(e, table)
	case table.IsIncremental():
		pgerr.Check(e.CheckIncremental(table))
		empty(e, table) // and the commit builds it
	default:
		rows := pgerr.Must(bind.StoredQuery(e, table.Query, table.Owner))
		Renew(e, table)
		refill(e, table, rows)
	}
}
