package system

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

// The bits of pg_relation_is_updatable.
const canUpdate, canInsert, canDelete = 4, 8, 16

// updatableColumns returns those of a relation that may be written, and whether its rows may change at all.
// With triggers, a view's INSTEAD OF triggers on the event count.
func updatableColumns(r *kernel.Row, oid int64, event catalog.Event, triggers bool) (ids []catalog.ColumnID, ok bool) {
	env := envOf(r.Call)
	o := env.Scope().Object(catalog.OID(oid))
	if o == nil || o.Kind() != catalog.KindTable && o.Kind() != catalog.KindView {
		return nil, false
	}
	updatable, err := bind.UpdatableColumns(env, o, pick(triggers, event, 0))
	for i, c := range catalog.ColumnsOf(o) {
		if err == nil && updatable[i] {
			ids = append(ids, c.ID)
		}
	}
	return ids, err == nil
}

func init() {
	define("pg_relation_is_updatable", "Which of UPDATE (4), INSERT (8) and DELETE (16) a relation takes.",
		kernel.F3("regclass, bool -> int4", func(r *kernel.Row, oid int64, triggers bool) int {
			updated, _ := updatableColumns(r, oid, catalog.OnUpdate, triggers)
			inserted, _ := updatableColumns(r, oid, catalog.OnInsert, triggers)
			_, deletes := updatableColumns(r, oid, catalog.OnDelete, triggers)
			return pick(updated != nil, canUpdate, 0) | pick(inserted != nil, canInsert, 0) | pick(deletes, canDelete, 0)
		}, kernel.Stable))
	define("pg_column_is_updatable", "Whether a column of a table or view can be written.",
		kernel.F3("regclass, int2, bool -> bool", func(r *kernel.Row, oid, column int64) bool {
			ids, _ := updatableColumns(r, oid, catalog.OnUpdate, r.Bool(2))
			_, deletes := updatableColumns(r, oid, catalog.OnDelete, r.Bool(2))
			return deletes && slices.Contains(ids, catalog.ColumnID(column))
		}, kernel.Stable))
}
