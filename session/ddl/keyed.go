package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// setKeyedOptions sets or resets those of a list of options that belong to keyed tables.
func (e *Env) setKeyedOptions(table *catalog.Table, list []*pg.Node, reset bool) {
	var given []keyed.Setting
	for _, n := range list {
		if option := n.GetDefElem(); keyed.IsOption(option.Defname) {
			given = append(given, keyed.Setting{Name: option.Defname, Value: settings.Argument(option.Arg), Reset: reset})
		}
	}
	if given != nil && (!reset || table.Keyed != nil) {
		check(keyed.Configure(table, given, e.catalog().Table(table.OID) != nil))
	}
}

func checkNotInOption(table *catalog.Table, column catalog.ColumnID, action string) {
	if table.Keyed.Names(column) {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of keyed table "%s"`, action, table.Column(column).Name, table.Name).
			Detail("One of the table's options names it."))
	}
}
