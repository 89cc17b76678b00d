package system

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	liveRows["gpgo_segment_sizes"] = (*lister).segmentSizes
	liveRows["pg_stats"] = (*lister).columnStatistics
	liveRows["gpgo_incremental_views"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			if info, allowed := l.Guard().ViewInfo(t.OID); allowed {
				l.add(row{
					"oid": t.OID, "schemaname": l.scope.FullName(t).Schema, "viewname": t.Name,
					"state_bytes": info.Bytes, "builds": info.Builds, "commits": info.Commits, "upkeep_ms": info.MaintenanceTime.Seconds() * 1000,
				})
			}
		}
	}

	define("pg_relation_size", "The bytes that a table or an index takes, all of which are in its fork main.",
		kernel.F3("regclass, text = main -> int8", func(r *kernel.Row, oid int64, fork string) kernel.Maybe[int64] {
			if !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork) {
				panic(pgerr.New(pgerr.InvalidParameterValue, "invalid fork name").Hint(`Valid fork names are "main", "fsm", "vm", and "init".`))
			}
			return pick(fork == "main", relationSize(r, oid), noBytes(r, oid))
		}, kernel.Volatile))
	define("pg_table_size", "The bytes that a table's files and recent rows take.", kernel.F2("regclass -> int8", relationSize, kernel.Volatile))
	define("pg_total_relation_size", "The bytes that a table and its indexes take.", kernel.F2("regclass -> int8", totalSize, kernel.Volatile))
	define("pg_relation_filenode", "The number that names a table's files.", about("regclass -> oid", func(_ *kernel.Row, _ Env, t *catalog.Table) kernel.Maybe[int64] {
		return kernel.If(int64(t.Storage), true)
	}))
	define("pg_indexes_size", "The bytes that a table's indexes take.", kernel.F2("regclass -> int8", indexesSize, kernel.Volatile))
	define("pg_database_size", "The bytes that a database's tables, indexes and definitions take.", kernel.F2("oid -> int8", databaseSize, kernel.Volatile),
		kernel.F2("name -> int8", func(r *kernel.Row, name string) int64 {
			return databaseSize(r, int64(databaseNamed(envOf(r.Call).Scope(), name).OID))
		}, kernel.Volatile))
}

// segmentSizes counts the rows of each table that the role may read. Files need
// not end where segments do, so a segment's bytes are its share by rows.
func (l *lister) segmentSizes() {
	segments := l.segments()
	for _, table := range catalog.StoredTables(l.scope.Catalog) {
		rows := pgerr.Must(l.Guard().SegmentRows(l.ctx, table.OID, segments))
		if rows == nil {
			continue
		}
		var total int64
		for _, count := range rows {
			total += count
		}
		skew := float64(slices.Max(rows)*int64(segments)) / float64(max(total, 1))
		if table.Distribution.Kind == catalog.Replicated {
			rows, skew = slices.Repeat([]int64{total}, segments), 1
		}
		bytes := l.Guard().Size(table.OID).Bytes
		for segment, count := range rows {
			l.add(row{
				"relid": table.OID, "schemaname": l.nameOf(table.Schema), "relname": table.Name, "segment": segment, "rows": count,
				"bytes": int64(float64(bytes) * float64(count) / float64(max(total, 1))), "skew": pick(total > 0, &skew, nil),
			})
		}
	}
}

// columnStatistics lists the planner's estimates for the columns that the role may read.
func (l *lister) columnStatistics() {
	for _, table := range objects[*catalog.Table](l) {
		rows := l.Guard().Size(table.OID).Rows
		if rows == 0 {
			continue
		}
		for _, c := range table.Columns {
			stats, allowed := l.Guard().ColumnStats(table.OID, c.ID)
			if !allowed {
				continue
			}
			// A count that will grow with the table is given as a negative share of its rows.
			distinct := math.Round(stats.Distinct)
			if distinct > rows/10 {
				distinct = -distinct / rows
			}
			width := int(c.Type.Len)
			if width < 0 {
				const lengthByte = 1
				width = pick(stats.NullFraction == 1, 0, int(stats.Width)+lengthByte)
			}
			l.add(row{
				"schemaname": l.nameOf(table.Schema), "tablename": table.Name, "attname": c.Name,
				"null_frac": stats.NullFraction, "avg_width": width, "n_distinct": distinct,
			})
		}
	}
}

// withSizes returns the rows of pg_class with the sizes that tables have now.
func (l *lister) withSizes(classes *vector.Batch) *vector.Batch {
	sized := &vector.Batch{Rows: classes.Rows, Columns: slices.Clone(classes.Columns)}
	own := func(name string) []int64 {
		at := slices.IndexFunc(l.columns, func(c catalog.Column) bool { return c.Name == name })
		sized.Columns[at] = new(vector.Vector)
		sized.Columns[at].Slice(classes.Columns[at], 0, classes.Rows)
		return sized.Columns[at].Words
	}
	tuples, pages := own("reltuples"), own("relpages")
	for i, oid := range own("oid") {
		switch o := l.scope.Catalog.Object(catalog.OID(oid)).(type) {
		case *catalog.Table:
			size := l.Guard().Size(o.OID)
			tuples[i] = types.FloatValue(float64(float32(size.Rows))).Word
			pages[i] = (size.Bytes + pageSize - 1) / pageSize
		case *catalog.Index:
			pages[i] = (l.Guard().IndexSize(o.OID) + pageSize - 1) / pageSize
			if o.Where == nil {
				tuples[i] = types.FloatValue(float64(float32(l.Guard().Size(o.Table).Rows))).Word
			}
		}
	}
	return sized
}

func isRelation(r *kernel.Row, oid int64) bool {
	return relationKind(envOf(r.Call).Scope().Object(catalog.OID(oid))) != 0
}

func isIndex(r *kernel.Row, oid int64) bool {
	_, ok := envOf(r.Call).Scope().Object(catalog.OID(oid)).(*catalog.Index)
	return ok
}

func totalSize(r *kernel.Row, oid int64) kernel.Maybe[int64] {
	guard := envOf(r.Call).Guard()
	return kernel.If(guard.Size(catalog.OID(oid)).Bytes+guard.IndexSize(catalog.OID(oid)), isRelation(r, oid))
}

func indexesSize(r *kernel.Row, oid int64) kernel.Maybe[int64] {
	if isIndex(r, oid) {
		return noBytes(r, oid)
	}
	return kernel.If(envOf(r.Call).Guard().IndexSize(catalog.OID(oid)), isRelation(r, oid))
}

func relationSize(r *kernel.Row, oid int64) kernel.Maybe[int64] {
	if isIndex(r, oid) {
		return totalSize(r, oid)
	}
	return kernel.If(envOf(r.Call).Guard().Size(catalog.OID(oid)).Bytes, isRelation(r, oid))
}

// noBytes is the size of a part of a relation that gpgo does not store.
func noBytes(r *kernel.Row, oid int64) kernel.Maybe[int64] {
	return kernel.If(int64(0), isRelation(r, oid))
}

func databaseSize(r *kernel.Row, oid int64) int64 {
	return pgerr.Must(envOf(r.Call).Guard().DatabaseSize(catalog.OID(oid)))
}
