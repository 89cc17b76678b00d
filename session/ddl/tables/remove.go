package tables

import (
	"maps"
	"slices"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Remove drops addresses and, if cascade allows, what depends on them. Whatever kind they are of,
// a table may lose a column with them, and so have to be rewritten.
func Remove(e *object.Env, cascade bool, addresses ...dependency.Address) {
	r := dependency.PlanRemoval(e.Ctx, e.Txn, addresses...)
	dependency.ReportCascades(e, r, cascade, addresses)
	edited := map[catalog.OID]*catalog.Table{}
	for _, at := range r.Addresses {
		table := e.Catalog().Table(at.OID)
		if table != nil {
			e.CheckIdle(table)
		}
		if at.Column == 0 || r.Has[dependency.Address{OID: at.OID}] {
			continue
		}
		if edited[at.OID] == nil {
			edited[at.OID] = catalog.Clone(table)
		}
		table = edited[at.OID]
		if !at.IsDefault {
			checkNotInOption(table, at.Column, "drop")
			table.Columns = slices.DeleteFunc(table.Columns, func(c catalog.Column) bool { return c.ID == at.Column })
		} else if c := table.Column(at.Column); c != nil {
			c.Default = nil
		}
	}
	r.DropObjects()
	var scattered []*catalog.Table
	for _, oid := range slices.Sorted(maps.Keys(edited)) {
		table := edited[oid]
		if slices.ContainsFunc(table.Distribution.Keys, func(id catalog.ColumnID) bool { return table.Column(id) == nil }) {
			table.Distribution = catalog.Distribution{Kind: catalog.Random}
			scattered = append(scattered, table)
		} else {
			e.Put(table)
		}
	}
	rewrite(e, scattered, nil)
}
