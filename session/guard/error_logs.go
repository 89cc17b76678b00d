package guard

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/errlog"
)

// ReadErrorLog is errlog.Dir.Read for a role that has SELECT on the whole table, and on all its rows.
func (g *Guard) ReadErrorLog(table *catalog.Table, offset int64) (_ []errlog.Record, next int64, _ error) {
	if err := g.catalog().Require(g.session.Role, table, catalog.PrivSelect, nil); err != nil {
		return nil, 0, err
	}
	if g.catalog().IsSecured(table, g.session.Role) {
		return nil, 0, pgerr.New(pgerr.InsufficientPrivilege, `permission denied: table "%s" has row-level security`, table.Name).
			Detail("Its error log is open only to a role that its policies do not bind.")
	}
	if err := g.session.Scope.RequireOwnSession(table); err != nil {
		return nil, 0, err
	}
	return g.session.Txn.Store().ErrorLogs().Read(table.OID, offset)
}

// TruncateErrorLog is for a table's owner.
func (g *Guard) TruncateErrorLog(table *catalog.Table) error {
	if !g.catalog().ActsAs(g.session.Role, table.Owner) {
		return pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", table.Kind(), table.Name)
	}
	return g.session.Txn.Store().ErrorLogs().Remove(table.OID)
}
