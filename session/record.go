package session

import (
	"cmp"
	"time"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/stats"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/usage"
)

// record is what a client's statement has cost so far. It is in parts if the client takes its rows in parts.
type record struct {
	stats.Statement
	session   *Session
	statement *frame.Statement
	plan      *stats.Plan
	tracked   bool
	// resumed is when the current part began.
	resumed time.Time
}

// beginRecord starts to measure a statement. The caller must pause it, and then resume or finish it.
func (s *Session) beginRecord(st *frame.Statement) record {
	values := s.settings.Current()
	r := record{session: s, statement: st, tracked: values.TracksStatements}
	if r.tracked {
		r.Statement = stats.Statement{
			PID: s.PID(), Login: s.backend.Login, Role: s.settings.CurrentRole(values), Database: s.backend.Database.OID, Shape: st.Shape(),
		}
	}
	r.resume()
	r.Started = r.resumed
	return r
}

func (r *record) resume() {
	s := r.session
	s.backend.Running.QueryID.Store(r.Shape.ID)
	s.backend.Running.MotionRows.Store(0)
	s.backend.Running.PlanningNanos.Store(0)
	s.backend.Account.ResetSpent()
	s.activity.markSpilled()
	r.resumed = time.Now()
}

// pause adds the part that has just ended.
func (r *record) pause(rows int64) {
	took := time.Since(r.resumed)
	r.session.tally.Add(usage.ActiveNanos, int64(took))
	r.Took += took
	r.Rows += rows
	r.Cost.Add(r.session.cost(r.session.activity.spilledSinceMark()))
	r.plan = cmp.Or(r.session.backend.Running.Plan.Swap(nil), r.plan)
}

// cost returns that of the statement's current part. Any goroutine may call it.
func (s *Session) cost(spilledBytes int64) stats.Cost {
	running := &s.backend.Running
	cost := stats.Cost{Planning: time.Duration(running.PlanningNanos.Load()), MotionRows: running.MotionRows.Load(), SpilledBytes: spilledBytes}
	cost.PeakMemory, cost.Queued = s.backend.Account.Spent()
	return cost
}

// progress describes the running statement. Any goroutine may call it.
func (s *Session) progress(spilledBytes int64) stats.Progress {
	running := &s.backend.Running
	return stats.Progress{
		QueryID: running.QueryID.Load(), Cost: s.cost(spilledBytes),
		Plan: running.Plan.Load(), Wait: running.Wait.Load(), Task: running.Meter.Read(),
	}
}

// finish counts the statement, and logs it if it was slow.
func (r *record) finish(failure error) {
	s := r.session
	metrics.StatementSeconds.Observe(r.Took.Seconds())
	if r.tracked {
		s.tally.Add(usage.Statements, 1)
		r.Failure = failure
		r.Text = r.textOr(r.Shape.Text)
		s.engine.server.Stats.Record(&r.Statement, r.plan)
	}
	if slow := s.settings.Current().SlowStatement; slow >= 0 && r.Took >= slow {
		text := r.textOr(parse.Kind(r.statement.Node))
		s.engine.options.Logger.Info("slow statement", "pid", s.PID(), "database", s.backend.Database.Name, "duration", r.Took, "statement", text)
	}
}

// failureOf turns what was recovered, if anything, into *err, and returns that as the client will be told it.
func failureOf(f *frame.Frame, err *error, recovered any) error {
	if recovered != nil {
		*err = pgerr.Recovered(recovered)
	}
	if *err == nil {
		return nil
	}
	return withCancelReason(f.Context(), *err)
}

// textOr returns the text of a query or a COPY. Other statements may hold a password.
func (r *record) textOr(other string) string {
	if node := r.statement.Node; frame.InnerQuery(node) != nil || node.GetCopyStmt() != nil {
		return r.statement.Text()
	}
	return other
}
