package object

import (
	"slices"

	"github.com/gpgo/gpgo/lake"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// checkPublishing refuses a table's new definition if it could not be published as that says. The old one may be nil.
func checkPublishing(e *Env, old, table *catalog.Table) {
	isNew := func(option string) bool {
		return catalog.IsPublishOption(option) && (old == nil || !slices.Contains(old.Options, option))
	}
	isChanged := slices.ContainsFunc(table.Options, isNew)
	if isChanged {
		pgerr.Check(e.Catalog().RequireRole(e.CurrentRole().OID, catalog.WriteServerFiles, "publish a table"))
	} else if !table.IsPublished() {
		return
	}
	publishing := pgerr.Must(table.Publishing())
	if publishing.Format == "" {
		return
	}
	pgerr.Check(lake.CheckPublishable(e.Catalog(), table, publishing.Format))
	if !isChanged {
		return
	}
	if other := catalog.PublishedTables(e.Catalog())[publishing.Location]; other != nil && other.OID != table.OID {
		// A dump can be restored beside its original, whose location stays its own.
		if old != nil {
			panic(lake.ErrLocationTaken(publishing.Location))
		}
		e.Notice(pgerr.SuccessfulCompletion, `table "%s" will not be published while another table has its location`, table.Name)
	}
}
