package system

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/usage"
)

func init() {
	liveRows["pg_stat_user_tables"] = (*lister).tableUsage
	liveRows["pg_stat_database"] = (*lister).databaseUsage
	liveRows["pg_statio_user_tables"] = func(l *lister) {
		for _, t := range l.countedTables() {
			counts := l.Guard().Usage(t.OID).Counts
			l.add(row{"relid": t.OID, "schemaname": l.nameOf(t.Schema), "relname": t.Name, "heap_blks_read": counts[usage.ChunkMisses], "heap_blks_hit": cacheHits(counts)})
		}
	}
	liveRows["pg_stat_user_indexes"] = func(l *lister) {
		for _, index := range objects[*catalog.Index](l) {
			used := l.Guard().Usage(index.OID)
			l.add(row{
				"relid": index.Table, "indexrelid": index.OID, "schemaname": l.nameOf(index.Schema), "relname": l.nameOf(index.Table), "indexrelname": index.Name,
				"idx_scan": used.Counts[usage.IndexScans], "last_idx_scan": used.LastScan,
				"idx_tup_read": used.Counts[usage.FetchedRows], "idx_tup_fetch": used.Counts[usage.FetchedRows],
			})
		}
	}
	// gpgo has no buffers to write back, no files of WAL to archive, and no standby whose queries could conflict.
	// Exporters still ask pg_stat_bgwriter for the columns that it had before PostgreSQL 17.
	liveRows["pg_stat_bgwriter"] = func(l *lister) { l.add(row{"stats_reset": l.Started()}) }
	liveRows["pg_stat_archiver"] = liveRows["pg_stat_bgwriter"]
	liveRows["pg_stat_database_conflicts"] = func(l *lister) {
		for _, d := range objects[*catalog.Database](l) {
			l.add(row{"datid": d.OID, "datname": d.Name})
		}
	}

	define("pg_stat_get_numscans", "How often a table or an index has been scanned.", kernel.F2("oid -> int8", func(r *kernel.Row, oid int64) int64 {
		counts := envOf(r.Call).Guard().Usage(catalog.OID(oid)).Counts
		return counts[usage.Scans] + counts[usage.IndexScans]
	}, kernel.Volatile))
	define("pg_current_wal_lsn", "The number of the last commit. It rises as a position in a log does, but counts no bytes.",
		kernel.F1("-> pg_lsn", func(r *kernel.Row) types.Value { return types.LSN(envOf(r.Call).Guard().LastCommit()).Value() }, kernel.Volatile))
	define("pg_stat_reset", "Sets the counters of this database, its tables and its indexes to zero.", kernel.F1("-> void", func(r *kernel.Row) int64 {
		pgerr.Check(envOf(r.Call).Guard().ResetUsage(envOf(r.Call).Scope().Database.OID))
		return 0
	}, kernel.Volatile))
	define("pg_stat_reset_single_table_counters", "Sets the counters of a table or an index to zero.", kernel.F2("oid -> void", func(r *kernel.Row, oid int64) int64 {
		pgerr.Check(envOf(r.Call).Guard().ResetUsage(catalog.OID(oid)))
		return 0
	}, kernel.Volatile))
	for _, name := range []string{"pg_stat_force_next_flush", "pg_stat_clear_snapshot"} {
		define(name, "Has nothing to do, as the counters are always current.", kernel.F1("-> void", func(*kernel.Row) int64 { return 0 }, kernel.Volatile))
	}
}

func cacheHits(counts usage.Counts) int64 {
	return max(counts[usage.Chunks]-counts[usage.ChunkMisses], 0)
}

func (l *lister) countedTables() []*catalog.Table {
	return slices.DeleteFunc(objects[*catalog.Table](l), func(t *catalog.Table) bool { return t.TableKind == catalog.ForeignTable })
}

func (l *lister) tableUsage() {
	guard := l.Guard()
	for _, t := range l.countedTables() {
		used := guard.Usage(t.OID)
		counts := used.Counts
		r := row{
			"relid": t.OID, "schemaname": l.nameOf(t.Schema), "relname": t.Name,
			"seq_scan": counts[usage.Scans], "seq_tup_read": counts[usage.ScannedRows], "last_seq_scan": used.LastScan,
			"n_tup_ins": counts[usage.Inserted], "n_tup_upd": counts[usage.Updated], "n_tup_del": counts[usage.Deleted],
			"vacuum_count": counts[usage.Vacuums], "analyze_count": counts[usage.Analyzes],
			"autovacuum_count": counts[usage.Compactions], "last_autovacuum": used.LastCompaction,
		}
		if t.HasStorage() { // or the rows of its partitions would count twice
			r["n_live_tup"], r["n_dead_tup"] = guard.Size(t.OID).Rows, guard.DeletedRows(t.OID)
		}
		for _, operation := range guard.Vacuums(t.OID) {
			r["last_"+strings.ToLower(operation.Action)] = operation.Time
		}
		l.describeIndexUsage(r, t)
		l.add(r)
	}
}

// describeIndexUsage sums the use of a table's indexes. Without any, its columns stay NULL.
func (l *lister) describeIndexUsage(r row, t *catalog.Table) {
	var all usage.Reading
	for _, index := range catalog.Dependents[*catalog.Index](l.scope.Catalog, t.OID) {
		if index.Table != t.OID {
			continue
		}
		used := l.Guard().Usage(index.OID)
		all.Counts.Add(used.Counts)
		if used.LastScan.After(all.LastScan) {
			all.LastScan = used.LastScan
		}
		r["idx_scan"] = all.Counts[usage.IndexScans]
		r["idx_tup_fetch"] = all.Counts[usage.FetchedRows]
		r["last_idx_scan"] = all.LastScan
	}
}

func (l *lister) databaseUsage() {
	backends := map[catalog.OID]int{}
	for _, a := range l.Guard().Activities() {
		backends[a.Database]++
	}
	all := l.Guard().DatabaseUsage()
	for _, d := range objects[*catalog.Database](l) {
		counts := all[d.OID].Counts
		l.add(row{
			"datid": d.OID, "datname": d.Name, "numbackends": backends[d.OID], "stats_reset": cmp.Or(all[d.OID].LastReset, l.Started()),
			"xact_commit": counts[usage.Commits], "xact_rollback": counts[usage.Rollbacks], "deadlocks": counts[usage.Deadlocks],
			"blks_read": counts[usage.ChunkMisses], "blks_hit": cacheHits(counts),
			"tup_returned": counts[usage.ScannedRows] + counts[usage.FetchedRows], "tup_fetched": counts[usage.FetchedRows],
			"tup_inserted": counts[usage.Inserted], "tup_updated": counts[usage.Updated], "tup_deleted": counts[usage.Deleted],
			"temp_files": counts[usage.TempFiles], "temp_bytes": counts[usage.TempBytes],
			"sessions": counts[usage.Sessions], "active_time": milliseconds(time.Duration(counts[usage.ActiveNanos])),
		})
	}
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
