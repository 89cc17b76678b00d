package object

import (
	"strings"
	"time"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Operation returns one that the role is doing now.
func (e *Env) Operation(action, subtype string) catalog.Operation {
	return catalog.Operation{Action: action, Subtype: subtype, Role: e.Role, Time: time.Now().UTC().Truncate(time.Microsecond)}
}

// noteOperation records, for pg_stat_last_operation, what the statement does to a relation or a schema.
func (e *Env) noteOperation(o catalog.Object, isNew bool) {
	if namespace := catalog.NameOf(o).Namespace; namespace != catalog.Relations && namespace != catalog.Schemas {
		return
	}
	var operation catalog.Operation
	switch verb, _, _ := strings.Cut(e.Tag, " "); {
	case isNew:
		operation = e.Operation("CREATE", strings.ToUpper(string(o.Kind())))
	case verb == "GRANT" || verb == "REVOKE":
		operation = e.Operation("PRIVILEGE", verb)
	case verb == "ALTER" || verb == "TRUNCATE":
		operation = e.Operation(verb, "")
	default:
		return
	}
	o.Head().Operations = catalog.WithOperation(o.Head().Operations, operation)
}

// ExpectRowsOf tells those who watch the statement that it is to go through all of a table's rows.
func (e *Env) ExpectRowsOf(table *catalog.Table) {
	snapshot := e.Txn.Latest()
	defer snapshot.Close()
	progress.Of(e.Ctx).Expect(int64(snapshot.Stats(table).Rows))
}
