package maintenance

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// LockTables runs LOCK TABLE.
func LockTables(e *object.Env, n *pg.LockStmt) {
	mode, policy := storage.LockMode(n.Mode), storage.Wait
	if n.Nowait {
		policy = storage.NoWait
	}
	enough := catalog.PrivUpdate | catalog.PrivDelete | catalog.PrivTruncate | catalog.PrivMaintain
	if mode == storage.AccessShare {
		enough |= catalog.PrivSelect
	}
	if mode <= storage.RowExclusive {
		enough |= catalog.PrivInsert
	}
	// A view is locked with all that it reads.
	seen := map[catalog.OID]bool{}
	var lock func(catalog.Object)
	lock = func(o catalog.Object) {
		if seen[o.Head().OID] || o.Kind() != catalog.KindTable && o.Kind() != catalog.KindView {
			return
		}
		seen[o.Head().OID] = true
		pgerr.Check(e.Txn.LockTable(e.Ctx, o.Head().OID, mode, policy))
		if view, ok := o.(*catalog.View); ok {
			for _, d := range catalog.Dependencies(view) {
				read := e.Catalog().Object(d.On)
				if held, _ := e.Catalog().Granted(view.Owner, catalog.GrantsOf(read)); held&enough != 0 {
					lock(read)
				}
			}
		}
	}
	for _, r := range n.Relations {
		e.Open(object.RelationRef(r.GetRangeVar()), storage.AccessShare, func(o catalog.Object) {
			if o.Kind() != catalog.KindTable && o.Kind() != catalog.KindView {
				panic(pgerr.New(pgerr.WrongObjectType, `cannot lock relation "%s"`, o.Head().Name))
			}
			if held, _ := e.Catalog().Granted(e.Role, catalog.GrantsOf(o)); held&enough == 0 {
				e.Require(o, enough)
			}
			lock(o)
		})
	}
}
