package system

import (
	"slices"
	"time"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	liveRows["gpgo_progress"] = func(l *lister) {
		for _, a := range running(l.Env) {
			in, out := a.Progress.Flow()
			share, known := a.Progress.Share()
			l.add(describeCost(row{
				"pid": a.PID, "query_start": a.QueryStart, "fraction_done": pick(known, &share, nil), "rows_in": in, "rows_out": out, "has_plan": a.Progress.Plan != nil,
			}, a.Progress.Cost))
		}
	}
	listTasks("pg_stat_progress_copy", describeCopy, progress.CopyFrom, progress.CopyTo)
	listTasks("pg_stat_progress_create_index", func(_ *lister, r row, p *stats.Progress) {
		r["command"] = p.Task.Command
		r["index_relid"] = p.Task.Index
		r["phase"] = "building index"
		r["tuples_total"] = p.Task.Total
		r["tuples_done"] = min(p.Task.Done, p.Task.Total)
	}, progress.CreateIndex, progress.Reindex)
	listTasks("pg_stat_progress_vacuum", func(l *lister, r row, p *stats.Progress) {
		l.describeBlocks(r, p)
		r["phase"], r["heap_blks_vacuumed"] = "vacuuming heap", r["heap_blks_scanned"]
	}, progress.Vacuum)
	listTasks("pg_stat_progress_cluster", func(l *lister, r row, p *stats.Progress) {
		l.describeBlocks(r, p)
		r["command"], r["phase"] = p.Task.Command, "writing new heap"
		r["heap_tuples_scanned"], r["heap_tuples_written"] = p.Task.Done, p.Task.Done
	}, progress.Cluster)

	define("gpgo_live_plan", "The plan that a session is running, with its figures so far, as EXPLAIN (ANALYZE, FORMAT JSON) gives it.",
		kernel.F2("int4 -> json", func(r *kernel.Row, pid int64) maybeText {
			for _, a := range running(envOf(r.Call)) {
				if int64(a.PID) == pid && a.Progress.Plan != nil {
					text := a.Progress.Plan.JSON(time.Since(a.QueryStart))
					return kernel.If(text, text != "")
				}
			}
			return maybeText{}
		}, kernel.Volatile))
}

// running returns the sessions that have a statement which the role may watch.
func running(env Env) []guard.Activity {
	return slices.DeleteFunc(env.Guard().Activities(), func(a guard.Activity) bool { return a.Hidden || a.State != "active" })
}

// listTasks defines a view of the sessions that are carrying out one of some commands.
func listTasks(view string, describe func(*lister, row, *stats.Progress), commands ...progress.Command) {
	liveRows[view] = func(l *lister) {
		for _, a := range running(l.Env) {
			if slices.Contains(commands, a.Progress.Task.Command) {
				r := row{"pid": a.PID, "datid": a.Database, "datname": l.nameOf(a.Database), "relid": a.Progress.Task.Table}
				describe(l, r, &a.Progress)
				l.add(r)
			}
		}
	}
}

func describeCopy(_ *lister, r row, p *stats.Progress) {
	in, out := p.Flow()
	r["command"] = p.Task.Command
	r["type"] = pick(p.Task.ThroughClient, "PIPE", "FILE")
	r["bytes_processed"] = p.Task.Done
	r["bytes_total"] = p.Task.Total
	r["tuples_processed"] = out
	if p.Task.Command == progress.CopyFrom {
		r["tuples_excluded"] = max(in-out, 0)
	}
}

// describeBlocks gives a rewrite's progress as a share of the table's pages, from which tools work out a percentage.
func (l *lister) describeBlocks(r row, p *stats.Progress) {
	total := pages(l.Guard().Size(catalog.OID(p.Task.Table)).Bytes)
	share, _ := p.Share()
	r["heap_blks_total"], r["heap_blks_scanned"] = total, int64(share*float64(total))
}
