package frame

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/stats"
)

// This file shows a session's running statement to those who watch it.

// isWatched reports whether a plan is measured for the history and the live plan. A routine's is only
// if it is costly, and if the session's own role could have run it, since a plan tells of what it reads.
func (f *Frame) isWatched(p *Plan) bool {
	c := f.context()
	switch {
	case !c.settings.TracksStatements || f.txn.committing:
		return false
	case f.InFunction() && p.demand.IsCheap():
		return false
	}
	return c.actingAs == 0 || c.scope.Catalog.ActsAs(f.backend.Login, c.role)
}

func (f *Frame) measuredPlan(p *Plan, profile *plan.Profile) stats.Plan {
	const manyUsages = 1000 // a profile has one for each node on each segment
	isLarge := len(f.source) > maxCachedText || p.physical.Nodes*p.physical.Segments > manyUsages
	return stats.Plan{
		Physical:    p.physical,
		Profile:     profile,
		ShowsHidden: p.plannedBySuperuser,
		IsHeavy:     p.bound.Transient || f.metered || isLarge,
		IsNested:    f.InFunction(),
	}
}

// show makes the execution's plan the session's live one. A routine's does not displace that of the query which calls it.
func (e *Execution) show() {
	if e.measured.Physical == nil {
		return
	}
	live := &e.frame.backend.Running.Plan
	if e.measured.IsNested {
		live.CompareAndSwap(nil, &e.measured)
	} else {
		live.Store(&e.measured)
	}
}

func (e *Execution) hideIfNested() {
	if e.measured.IsNested {
		e.frame.backend.Running.Plan.CompareAndSwap(&e.measured, nil)
	}
}

// Metered has the frame's work report its progress, until stop is called.
func (f *Frame) Metered() (stop func()) {
	if f.InFunction() && progress.Of(f.ctx) != nil {
		return f.withMeter(nil) // the meter is its caller's
	}
	return f.withMeter(&f.backend.Running.Meter)
}

func (f *Frame) withMeter(meter *progress.Meter) (restore func()) {
	ctx, metered := f.ctx, f.metered
	f.ctx = progress.With(ctx, meter)
	f.metered = true
	return func() { f.ctx, f.metered = ctx, metered }
}

// ownContext returns a context that has the frame's meter, and does not end with it.
func (f *Frame) ownContext() context.Context {
	if f.metered {
		return context.WithoutCancel(f.ctx)
	}
	return context.Background()
}

// notePlanning counts the time since a client's statement began to be planned.
func (f *Frame) notePlanning(since time.Time) {
	if !f.InFunction() {
		f.backend.Running.PlanningNanos.Add(int64(time.Since(since)))
	}
}

// Sleeping implements function.SleepEnv.
func (c *statementContext) Sleeping() (wake func()) {
	c.backend.Running.Wait.Store(stats.Sleep)
	return func() { c.backend.Running.Wait.Store(nil) }
}
