package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	define("pg_get_table_distributedby", "A table's DISTRIBUTED clause.", kernel.F2("oid -> text", func(r *kernel.Row, oid int64) string {
		switch table := envOf(r.Call).Scope().Catalog.Table(catalog.OID(oid)); {
		case table == nil:
			return ""
		case table.Policy.Kind == catalog.Hashed:
			return "DISTRIBUTED BY (" + columnList(table, table.Policy.Keys) + ")"
		default:
			return "DISTRIBUTED " + pick(table.Policy.Kind == catalog.Replicated, "REPLICATED", "RANDOMLY")
		}
	}, kernel.Stable))
}
