package system

import (
	"strconv"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	definitionRows["gp_segment_configuration"] = func(l *lister) {
		for content := -1; content < l.segments(); content++ {
			l.add(row{
				"dbid": content + 2, "content": content, "role": 'p', "preferred_role": 'p', "mode": 'n', "status": 'u',
				"hostname": "localhost", "address": "localhost", "port": must(strconv.Atoi(l.Settings().Get("port"))),
			})
		}
	}
	definitionRows["gp_id"] = func(l *lister) {
		l.add(row{"gpname": "Greenplum", "numsegments": -1, "dbid": -1, "content": -1}) // a table of one row, as Greenplum's is
	}
	definitionRows["gp_distribution_policy"] = func(l *lister) {
		for _, t := range catalog.StoredTables(l.scope.Catalog) {
			var classes []catalog.OID
			for _, id := range t.Distribution.Keys {
				classes = append(classes, operatorClassOID("", "hash", t.Column(id).Type))
			}
			l.add(row{
				"localoid": t.OID, "policytype": pick(t.Distribution.Kind == catalog.Replicated, 'r', 'p'), "numsegments": l.segments(),
				"distkey": t.Distribution.Keys, "distclass": classes,
			})
		}
	}

	define("pg_get_table_distributedby", "A table's DISTRIBUTED clause.", kernel.F2("oid -> text", func(r *kernel.Row, oid int64) string {
		switch table := envOf(r.Call).Scope().Catalog.Table(catalog.OID(oid)); {
		case table == nil || !table.HasStorage():
			return ""
		case table.Distribution.Kind == catalog.Hashed:
			return "DISTRIBUTED BY (" + columnList(table, table.Distribution.Keys) + ")"
		default:
			return "DISTRIBUTED " + pick(table.Distribution.Kind == catalog.Replicated, "REPLICATED", "RANDOMLY")
		}
	}, kernel.Stable))
}

func (l *lister) segments() int { return must(strconv.Atoi(l.Settings().Get("gpgo.segments"))) }
