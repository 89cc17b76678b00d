package system

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	liveRows["gpgo_segment_sizes"] = (*lister).segmentSizes
	liveRows["gpgo_incremental_views"] = func(l *lister) {
		for _, t := range objects[*catalog.Table](l) {
			if info := l.Txn().Store().ViewInfo(t); t.Incremental {
				l.add(row{
					"oid": t.OID, "schemaname": l.scope.FullName(t).Schema, "viewname": t.Name,
					"state_bytes": info.Bytes, "builds": info.Builds, "commits": info.Commits, "upkeep_ms": info.Upkeep.Seconds() * 1000,
				})
			}
		}
	}

	define("pg_relation_size", "The bytes that a table takes, all of which are in its fork main.",
		kernel.F3("regclass, text = main -> int8", func(r *kernel.Row, oid int64, fork string) kernel.Maybe[int64] {
			if !slices.Contains([]string{"main", "fsm", "vm", "init"}, fork) {
				panic(pgerr.New(pgerr.InvalidParameterValue, "invalid fork name").Hint(`Valid fork names are "main", "fsm", "vm", and "init".`))
			}
			return pick(fork == "main", relationSize(r, oid), kernel.If(int64(0), true))
		}, kernel.Volatile))
	for _, name := range []string{"pg_table_size", "pg_total_relation_size"} {
		define(name, "The bytes that a table's files and recent rows take.", kernel.F2("regclass -> int8", relationSize, kernel.Volatile))
	}
	define("pg_indexes_size", "0, as indexes store nothing.", kernel.F1("regclass -> int8", func(int64) int64 { return 0 }, kernel.Stable))
	define("pg_database_size", "The bytes that a database's tables take.", kernel.F2("oid -> int8", databaseSize, kernel.Volatile),
		kernel.F2("name -> int8", func(r *kernel.Row, name string) int64 {
			return databaseSize(r, int64(databaseNamed(envOf(r.Call).Scope(), name).OID))
		}, kernel.Volatile))
}

// segmentSizes counts the rows of each table that the role may read. Files need
// not end where segments do, so a segment's bytes are its share by rows.
func (l *lister) segmentSizes() {
	snapshot, segments := l.Txn().Latest(), l.segments()
	defer snapshot.Close()
	for _, table := range objects[*catalog.Table](l) {
		if l.scope.Catalog.Require(l.Role(), table, catalog.PrivSelect, nil) != nil {
			continue
		}
		rows, total := make([]int64, segments), int64(0)
		check(snapshot.Scan(table, []catalog.ColumnID{catalog.KeyGroup}, func(batch *vector.Batch) error {
			for _, group := range batch.Columns[0].Words {
				rows[distribution.Group(group).Segment(segments)]++
			}
			total += int64(batch.Rows)
			return l.ctx.Err()
		}))
		skew := float64(slices.Max(rows)*int64(segments)) / float64(max(total, 1))
		if table.Policy.Kind == catalog.Replicated {
			rows, skew = slices.Repeat([]int64{total}, segments), 1
		}
		for segment, count := range rows {
			l.add(row{
				"relid": table.OID, "schemaname": l.nameOf(table.Schema), "relname": table.Name, "segment": segment, "rows": count,
				"bytes": int64(float64(snapshot.Size(table)) * float64(count) / float64(max(total, 1))), "skew": pick(total > 0, &skew, nil),
			})
		}
	}
}

// withSizes returns the rows of pg_class with the sizes that tables have now.
func (l *lister) withSizes(classes *vector.Batch) *vector.Batch {
	snapshot := l.Txn().Latest()
	defer snapshot.Close()
	sized := &vector.Batch{Rows: classes.Rows, Columns: slices.Clone(classes.Columns)}
	own := func(name string) []int64 {
		at := slices.IndexFunc(l.columns, func(c catalog.Column) bool { return c.Name == name })
		sized.Columns[at] = new(vector.Vector)
		sized.Columns[at].Slice(classes.Columns[at], 0, classes.Rows)
		return sized.Columns[at].Words
	}
	tuples, pages, kinds := own("reltuples"), own("relpages"), own("relkind")
	for i, oid := range own("oid") {
		if kinds[i] != 'r' && kinds[i] != 'm' {
			continue
		}
		if table := l.scope.Catalog.Table(catalog.OID(oid)); table != nil {
			tuples[i], pages[i] = types.FloatValue(float64(float32(snapshot.Stats(table).Rows))).Word, (snapshot.Size(table)+pageSize-1)/pageSize
		}
	}
	return sized
}

// tableSize returns the bytes that some tables take. An index takes none.
func tableSize(env Env, tables ...*catalog.Table) (size int64) {
	snapshot := env.Txn().Latest()
	defer snapshot.Close()
	for _, table := range tables {
		if table != nil {
			size += snapshot.Size(table)
		}
	}
	return size
}

func relationSize(r *kernel.Row, oid int64) kernel.Maybe[int64] {
	env := envOf(r.Call)
	return kernel.If(tableSize(env, env.Scope().Catalog.Table(catalog.OID(oid))), env.Scope().Object(catalog.OID(oid)) != nil)
}

func databaseSize(r *kernel.Row, oid int64) int64 {
	env := envOf(r.Call)
	return tableSize(env, catalog.Dependents[*catalog.Table](env.Scope().Catalog, catalog.OID(oid))...)
}
