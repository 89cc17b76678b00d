package tables

import (
	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// BeforeCommit carries out the ON COMMIT clauses of the session's temporary tables.
func BeforeCommit(e *object.Env) {
	e.Notify = func(string, *pgerr.Error) {}
	for _, table := range catalog.Dependents[*catalog.Table](e.Catalog(), e.Scope().Schema(catalog.TempSchemaAlias).OID) {
		switch {
		case e.Catalog().Table(table.OID) == nil: // it has gone with its parent
		case table.OnCommit == catalog.DeleteRows:
			empty(e, catalog.Clone(table))
		case table.OnCommit == catalog.DropTable:
			Remove(e, true, dependency.Address{OID: table.OID})
		}
	}
}
