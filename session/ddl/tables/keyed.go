package tables

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// setKeyedOptions sets or resets those of a list of options that belong to keyed tables.
func setKeyedOptions(e *object.Env, table *catalog.Table, list []*pg.Node, reset bool) {
	var given []keyed.Setting
	for _, n := range list {
		if option := n.GetDefElem(); keyed.IsOption(option.Defname) {
			given = append(given, keyed.Setting{Name: option.Defname, Value: settings.Argument(option.Arg), Reset: reset})
		}
	}
	if given != nil && (!reset || table.Keyed != nil) {
		pgerr.Check(keyed.Configure(table, given, e.Catalog().Table(table.OID) != nil))
	}
}

func checkNotInOption(table *catalog.Table, column catalog.ColumnID, action string) {
	if table.Keyed.Names(column) {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of keyed table "%s"`, action, table.Column(column).Name, table.Name).
			Detail("One of the table's options names it."))
	}
}

// CheckNoTombstones refuses a change of a column that leaves it the table's delete marker, and true in a stored row.
func CheckNoTombstones(e *object.Env, table *catalog.Table, column catalog.ColumnID) {
	marker := table.DeleteMarker()
	if marker == nil || marker.ID != column {
		return
	}
	latest := e.Txn.Latest()
	defer latest.Close()
	pgerr.Check(latest.Scan(table, []catalog.ColumnID{column}, func(b *vector.Batch) error {
		for row := range b.Rows {
			if value := b.Columns[0].Value(row, nil); !value.Null && value.IsTrue() {
				return pgerr.New(pgerr.CheckViolation, `column "%s" of keyed table "%s" would be true in a stored row`, marker.Name, table.Name).
					Hint("Such a row deletes its key, and is never stored. Delete those rows first.")
			}
		}
		return context.Cause(e.Ctx)
	}))
}
