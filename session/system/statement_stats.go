package system

import (
	"cmp"
	"time"

	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/storage/usage"
)

func init() {
	liveRows["pg_stat_statements"] = (*lister).statementTotals
	liveRows["gpgo_statement_history"] = (*lister).statementHistory
	liveRows["pg_stat_statements_info"] = func(l *lister) {
		_, info := l.Guard().StatementTotals()
		l.add(row{"dealloc": info.Evictions, "stats_reset": info.Reset})
	}
	liveRows["gpgo_server_history"] = func(l *lister) {
		for _, s := range l.Guard().Samples() {
			l.add(row{
				"sampled_at": s.At, "process_memory_bytes": s.ProcessMemory, "statement_memory_bytes": s.StatementMemory, "cache_bytes": s.Cache,
				"cache_hits": cacheHits(s.Counts), "cache_misses": s.Counts[usage.ChunkMisses], "statements": s.Counts[usage.Statements],
				"rows_read":    s.Counts[usage.ScannedRows] + s.Counts[usage.FetchedRows],
				"rows_written": s.Counts[usage.Inserted] + s.Counts[usage.Updated] + s.Counts[usage.Deleted], "spilled_bytes": s.Counts[usage.TempBytes],
			})
		}
	}

	define("pg_stat_statements_reset", "Drops the rows of pg_stat_statements for a role, a database and a query id, of which zero means any.",
		kernel.F4("userid oid = 0, dbid oid = 0, queryid int8 = 0 -> timestamptz", func(r *kernel.Row, role, database, query int64) int64 {
			pgerr.Check(envOf(r.Call).Guard().ResetStatementTotals(stats.Key{Role: catalog.OID(role), Database: catalog.OID(database), QueryID: query}))
			return datetime.FromTime(time.Now())
		}, kernel.Volatile))
	define("gpgo_past_plan", "The plan of a statement in gpgo_statement_history, as EXPLAIN (ANALYZE, FORMAT JSON) gives it.",
		kernel.F2("int8 -> json", func(r *kernel.Row, id int64) maybeText {
			for _, past := range envOf(r.Call).Guard().History() {
				if past.ID == id {
					text := past.Plan()
					return kernel.If(text, text != "")
				}
			}
			return maybeText{}
		}, kernel.Volatile))
}

func describeCost(r row, cost stats.Cost) row {
	r["peak_memory_bytes"] = cost.PeakMemory
	r["spilled_bytes"] = cost.SpilledBytes
	r["motion_rows"] = cost.MotionRows
	r["queued_ms"] = milliseconds(cost.Queued)
	return r
}

func (l *lister) statementTotals() {
	all, _ := l.Guard().StatementTotals()
	for _, t := range all {
		r := row{
			"userid": t.Role, "dbid": t.Database, "toplevel": true, "queryid": orNull(t.QueryID), "query": cmp.Or(t.Text, "<insufficient privilege>"),
			"plans": t.Planning.Count, "calls": t.Execution.Count, "rows": t.Rows, "stats_since": t.Since, "minmax_stats_since": t.Since,
			"temp_blks_written": pages(t.Cost.SpilledBytes), "wal_bytes": 0,
		}
		for phase, times := range map[string]stats.Times{"_plan_time": t.Planning, "_exec_time": t.Execution} {
			r["total"+phase] = times.Sum
			r["min"+phase] = times.Min
			r["max"+phase] = times.Max
			r["mean"+phase] = times.Mean()
			r["stddev"+phase] = times.Deviation()
		}
		l.add(describeCost(r, t.Cost))
	}
}

func pages(bytes int64) int64 { return (bytes + pageSize - 1) / pageSize }

func (l *lister) statementHistory() {
	for _, past := range l.Guard().History() {
		l.add(describeCost(row{
			"id": past.ID, "pid": past.PID, "usename": l.nameOf(past.Login), "datname": l.nameOf(past.Database), "queryid": past.Shape.ID, "query": past.Text,
			"started": past.Started, "duration_ms": milliseconds(past.Took), "planning_ms": milliseconds(past.Cost.Planning), "rows": past.Rows,
			"sqlstate": orNull(past.SQLState), "error": orNull(past.Error), "has_plan": past.HasPlan,
		}, past.Cost))
	}
}
