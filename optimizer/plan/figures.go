package plan

import (
	"fmt"
	"math"
	"time"

	"github.com/gpgo/gpgo/sql/types"
)

// estimate is what the planner expects of a node on one segment.
type estimate struct {
	// startup is the cost before the first row, and total that of all, in about
	// microseconds, which is near PostgreSQL's scale.
	startup, total float64
	rows           float64
	width          int
}

// largest keeps estimates finite, as JSON needs.
const largest = 1e100

func (x *explainer) estimate(n Node) estimate {
	micros := func(nanos float64) float64 { return math.Round(min(nanos, largest)/10) / 100 }
	h := n.Head()
	e := estimate{
		startup: micros(min(startupCost(n), h.Cost)),
		total:   micros(h.Cost),
		rows:    min(math.Ceil(h.Rows/float64(x.plan.Gang(n))), largest),
	}
	for _, id := range h.Columns {
		e.width += typicalWidth(x.plan.Columns.Type(id))
	}
	return e
}

// startupCost returns the work that is done before a node yields its first row.
func startupCost(n Node) float64 {
	switch n := n.(type) {
	case *Sort, *Aggregate, *Materialize, *Modify:
		return n.Head().Cost
	case *Join:
		return n.Inner.Head().Cost + startupCost(n.Outer)
	}
	if inputs := n.Inputs(); len(inputs) > 0 {
		return startupCost(inputs[0])
	}
	return 0
}

// typicalWidth guesses the bytes of a value from its type alone, which gives away nothing of the data.
func typicalWidth(t types.T) int {
	const unbounded, modifierHeader = 32, 4
	t = t.Underlying()
	if t.Len > 0 {
		return int(t.Len)
	}
	if precision, _, declared := t.Precision(); declared {
		return max(8, precision/2)
	}
	if t.Category == types.CategoryString && t.Mod != types.NoMod {
		return min(int(t.Mod)-modifierHeader, unbounded)
	}
	return unbounded
}

// actual is what a node did in one run, on its fullest segment.
type actual struct {
	// first is the milliseconds until the first row, and last until the end.
	first, last float64
	rows, loops int64
}

func (x *explainer) actual(n Node) actual {
	u := x.Profile.Fullest(n)
	loops := max(u.Loops, 1)
	millis := func(d time.Duration) float64 { return float64(d.Microseconds()/loops) / 1000 }
	return actual{first: millis(u.Startup), last: millis(u.Time), rows: u.Rows / loops, loops: u.Loops}
}

// figures returns what follows an entry's title in the text form.
func (x *explainer) figures(e *entry) (text string) {
	if x.Costs {
		guess := x.estimate(e.node)
		text = fmt.Sprintf("  (cost=%.2f..%.2f rows=%.0f width=%d)", guess.startup, guess.total, guess.rows, guess.width)
	}
	if !e.measured {
		return text
	}
	switch a := x.actual(e.node); {
	case a.loops == 0:
		return text + " (never executed)"
	case x.Timing:
		return text + fmt.Sprintf(" (actual time=%.3f..%.3f rows=%d loops=%d)", a.first, a.last, a.rows, a.loops)
	default:
		return text + fmt.Sprintf(" (actual rows=%d loops=%d)", a.rows, a.loops)
	}
}

// structuredFigures is figures under PostgreSQL's keys.
func (x *explainer) structuredFigures(e *entry) (o Object) {
	if x.Costs {
		guess := x.estimate(e.node)
		o = Object{{"Startup Cost", guess.startup}, {"Total Cost", guess.total}, {"Plan Rows", guess.rows}, {"Plan Width", guess.width}}
	}
	if !e.measured {
		return o
	}
	a := x.actual(e.node)
	if x.Timing {
		o = append(o, Property{"Actual Startup Time", a.first}, Property{"Actual Total Time", a.last})
	}
	o = append(o, Property{"Actual Rows", a.rows}, Property{"Actual Loops", a.loops})
	if m, isMotion := e.origin.(*Motion); isMotion && x.averageRows(skewed(m)) > 0 {
		skew := float64(x.Profile.Fullest(skewed(m)).Rows) / x.averageRows(skewed(m))
		o = append(o, Property{"Skew", math.Round(skew*100) / 100})
	}
	if x.Costs {
		// The figures above are one segment's, an average and a fullest, which cannot be compared.
		rows := x.Profile.Total(e.node).Rows / max(a.loops, 1)
		o = append(o, Property{"Total Plan Rows", min(math.Ceil(e.node.Head().Rows), largest)}, Property{"Total Actual Rows", rows})
	}
	return o
}
