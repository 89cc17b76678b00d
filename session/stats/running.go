package stats

import (
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/optimizer/plan"
)

// Plan is a statement's plan with its measurements.
type Plan struct {
	Physical *plan.Plan
	Profile  *plan.Profile
	// ShowsHidden is that of plan.ExplainOptions, for the role that ran it.
	ShowsHidden bool
	// IsHeavy is set if it may hold much memory, or files, and so must not outlive its statement.
	IsHeavy bool
	// IsNested is set for a routine's statement.
	IsNested bool
}

// JSON returns the plan as EXPLAIN (ANALYZE, FORMAT JSON) does, with the figures so far.
func (p *Plan) JSON(took time.Duration) (text string) {
	defer func() {
		if recover() != nil {
			text = "" // a fault in printing must not stop the server, or fail a statement that has succeeded
		}
	}()
	options := plan.ExplainOptions{Costs: true, Timing: true, Profile: p.Profile.Copy(), ShowHidden: p.ShowsHidden}
	return plan.Object{
		{Name: "Plan", Value: p.Physical.Structured(options)},
		{Name: "Execution Time", Value: float64(took.Microseconds()) / 1000},
	}.JSON()
}

// Wait is something that a statement waits for, in the words of pg_stat_activity.
type Wait struct{ Type, Event string }

// The waits that a session notes itself. Those for locks, admission and its client are known elsewhere.
var (
	Sleep  = &Wait{"Timeout", "PgSleep"}
	Commit = &Wait{"IO", "WalSync"}
)

// Running is what a session's statement has done so far. Any goroutine may use it.
type Running struct {
	QueryID atomic.Int64
	// Plan is the one that ran last, or nil.
	Plan  atomic.Pointer[Plan]
	Wait  atomic.Pointer[Wait]
	Meter progress.Meter

	MotionRows, PlanningNanos atomic.Int64
}

// Progress is a running statement at one moment.
type Progress struct {
	QueryID int64
	Cost    Cost
	// These may be nil.
	Plan *Plan
	Wait *Wait
	Task progress.Reading
}

// Share estimates how much of the statement is done, from 0 to 1.
func (p *Progress) Share() (share float64, known bool) {
	const nearlyDone = 0.99
	switch {
	case p.Task.Total > 0:
		return min(float64(p.Task.Done)/float64(p.Task.Total), nearlyDone), true
	case p.Plan == nil || p.Plan.IsNested:
		return 0, false
	}
	return p.Plan.Physical.Progress(p.Plan.Profile.Copy())
}

// Flow counts the rows that the plan's scans and sources have yielded, and those that have reached its top or the table that it changes.
func (p *Progress) Flow() (in, out int64) {
	if p.Plan == nil {
		return 0, 0
	}
	profile := p.Plan.Profile.Copy()
	top := p.Plan.Physical.Root
	var walk func(plan.Node)
	walk = func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Barrier:
			in += profile.Total(n).Rows // what lies below is hidden
			return
		case *plan.Modify:
			top = belowMotions(n.Input)
		case *plan.Scan, *plan.IndexScan, *plan.SourceScan:
			in += profile.Total(n).Rows
		}
		for _, input := range n.Inputs() {
			walk(input)
		}
	}
	walk(top)
	return in, profile.Total(top).Rows
}

// belowMotions returns the node that yields n's rows before they wait in a queue.
func belowMotions(n plan.Node) plan.Node {
	switch n.(type) {
	case *plan.Motion, *plan.Compute:
		return belowMotions(n.Inputs()[0])
	}
	return n
}
