package system

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	definitionRows["gp_segment_configuration"] = func(l *lister) {
		for content := -1; content < l.segments(); content++ {
			l.add(row{
				"dbid": content + 2, "content": content, "role": 'p', "preferred_role": 'p', "mode": 'n', "status": 'u',
				"hostname": "localhost", "address": "localhost", "port": pgerr.Must(strconv.Atoi(l.Settings().Get("port"))),
			})
		}
	}
	definitionRows["gp_id"] = func(l *lister) {
		l.add(row{"gpname": "Greenplum", "numsegments": -1, "dbid": -1, "content": -1}) // a table of one row, as Greenplum's is
	}
	definitionRows["gp_distribution_policy"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			if t.TableKind == catalog.ForeignTable {
				continue
			}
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

	definitionRows["pg_appendonly"] = (*lister).appendOnlyTables
	definitionRows["pg_attribute_encoding"] = (*lister).columnEncodings
	liveRows["pg_stat_last_operation"] = (*lister).lastOperations
	liveRows["gp_workfile_usage_per_query"] = (*lister).workfiles
	liveRows["__gpgo_table_contents"] = (*lister).tableContents

	define("get_ao_compression_ratio", "How many times larger a table's values are than its files, or -1 if it is empty.",
		kernel.F2("regclass -> float8", compressionRatio, kernel.Volatile))
	define("pg_get_table_distributedby", "A table's DISTRIBUTED clause.", kernel.F2("oid -> text", func(r *kernel.Row, oid int64) string {
		switch table := envOf(r.Call).Scope().Catalog.Table(catalog.OID(oid)); {
		case table == nil || table.TableKind == catalog.ForeignTable:
			return ""
		case table.Distribution.Kind == catalog.Hashed:
			return "DISTRIBUTED BY (" + columnList(table, table.Distribution.Keys) + ")"
		default:
			return "DISTRIBUTED " + pick(table.Distribution.Kind == catalog.Replicated, "REPLICATED", "RANDOMLY")
		}
	}, kernel.Stable))
}

func (l *lister) segments() int { return pgerr.Must(strconv.Atoi(l.Settings().Get("gpgo.segments"))) }

// isPortable reports whether the catalogs are to hide what PostgreSQL would refuse in a dump.
func (l *lister) isPortable() bool { return isPortable(l) }

// tableMethods has each access method's row of pg_am, and its relstorage.
var tableMethods = map[string]struct {
	oid     catalog.OID
	storage rune
}{catalog.Heap: {heapMethod, 'h'}, catalog.AORow: {3434, 'a'}, catalog.AOColumn: {3435, 'c'}}

// storageKind returns pg_class.relstorage.
func storageKind(o catalog.Object) rune {
	table, isTable := o.(*catalog.Table)
	switch kind := relationKind(o); {
	case kind == 'v' || kind == 'c':
		return 'v'
	case kind == 'f':
		return 'x'
	case isTable:
		return tableMethods[table.DeclaredMethod()].storage
	}
	return 'h'
}

// appendOnlyTables lists the options that they were declared with, or else Greenplum's defaults.
func (l *lister) appendOnlyTables() {
	for _, t := range objects[*catalog.Table](l) {
		if t.DeclaredMethod() == catalog.Heap {
			continue
		}
		number := func(name string, otherwise int) int {
			n, err := strconv.Atoi(t.Option(name))
			return pick(err == nil, n, otherwise)
		}
		method := t.Option("compresstype")
		level := number("compresslevel", vector.Bit(method != "" && method != "none"))
		l.add(row{
			"relid": t.OID, "blocksize": number("blocksize", 32768), "compresslevel": level, "compresstype": cmp.Or(method, when(level > 0, "zlib")),
			"checksum": t.Option("checksum") != "false", "columnstore": t.DeclaredMethod() == catalog.AOColumn,
		})
	}
}

func (l *lister) columnEncodings() {
	for _, t := range objects[*catalog.Table](l) {
		for _, c := range t.Columns {
			if len(c.Encoding) > 0 {
				l.add(row{"attrelid": t.OID, "attnum": c.ID, "attoptions": c.Encoding})
			}
		}
	}
}

func (l *lister) lastOperations() {
	guard := l.Guard()
	for _, o := range catalog.All[catalog.Object](l.scope.Catalog) {
		for _, operation := range slices.Concat(o.Head().Operations, guard.Vacuums(o.Head().OID)) {
			l.add(row{
				"classid": catalogOf(o), "objid": o.Head().OID, "staactionname": operation.Action, "stasubtype": operation.Subtype,
				"stasysid": operation.Role, "stausename": l.nameOf(operation.Role), "statime": operation.Time,
			})
		}
	}
}

// workfiles gives a session's temporary files under the coordinator's number, as all its segments share them.
func (l *lister) workfiles() {
	for _, a := range l.Guard().Activities() {
		if a.SpillFiles > 0 {
			l.add(row{
				"datname": l.nameOf(a.Database), "pid": a.PID, "sess_id": a.PID, "usename": l.nameOf(a.Role), "query": a.Query,
				"segid": -1, "size": a.SpillBytes, "numfiles": a.SpillFiles,
			})
		}
	}
}

func (l *lister) tableContents() {
	guard := l.Guard()
	for _, t := range catalog.StoredTables(l.scope.Catalog) {
		bytes, allowed := guard.UncompressedSize(t.OID)
		l.add(row{
			"oid": t.OID, "live_rows": int64(guard.Size(t.OID).Rows), "deleted_rows": guard.DeletedRows(t.OID),
			"uncompressed_bytes": pick(allowed, &bytes, nil),
		})
	}
}

// compressionRatio is NULL unless the role may read the table.
func compressionRatio(r *kernel.Row, oid int64) kernel.Maybe[float64] {
	guard := envOf(r.Call).Guard()
	values, allowed := guard.UncompressedSize(catalog.OID(oid))
	stored := guard.Size(catalog.OID(oid)).Bytes
	if values == 0 || stored == 0 {
		return kernel.If(-1.0, allowed)
	}
	return kernel.If(math.Round(100*float64(values)/float64(stored))/100, allowed)
}
