package tables

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// incrementalOption is how dumps, which know no CREATE INCREMENTAL, say that a view is.
const incrementalOption = "incremental"

// IsIncremental reports whether a statement, which may be nil, asks for an incremental view.
func IsIncremental(n *pg.CreateTableAsStmt, clauses parse.Clauses) bool {
	if n != nil && clauses.Incremental {
		return true
	}
	return slices.ContainsFunc(n.GetInto().GetOptions(), func(node *pg.Node) bool {
		option := node.GetDefElem()
		on, _ := settings.ParseBool(settings.Argument(option.Arg))
		return option.Defname == incrementalOption && on
	})
}

func setIncremental(e *object.Env, table *catalog.Table, on bool, location int32) {
	switch {
	case on == table.IsIncremental():
	case !table.IsMaterializedView() || e.Catalog().Table(table.OID) != nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "only CREATE MATERIALIZED VIEW can choose whether a relation is incremental").At(location))
	default:
		table.TableKind = catalog.MaterializedView
		if on {
			table.TableKind = catalog.IncrementalView
		}
		table.Options = append(table.Options, incrementalOption+"=true")
	}
}

// beginMaintaining readies a new incremental view, which the commit will build.
// Until then its sources take no writes from transactions that would not know of it.
//
// Like a trigger, the view runs within its sources' commits and can fail them, so it takes the same privilege.
func beginMaintaining(e *object.Env, view *catalog.Table) {
	for _, source := range catalog.Sources[*catalog.Table](e.Catalog(), view) {
		e.Require(source, catalog.PrivTrigger)
		if !source.IsMaterializedView() {
			e.LockObject(source.OID, storage.Share)
		}
	}
}
