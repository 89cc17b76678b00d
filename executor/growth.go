package executor

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

// A buffer that doubles copies its contents again and again, each time into memory
// that is cold. So a large one grows toward the planner's estimate in a few long steps.
const (
	largeBuffer = 16 * vector.BatchRows
	longestStep = 16
)

// growth decides when an operator's buffer takes such a step.
type growth struct {
	// expected is the estimate of the rows that it will hold. It may be zero.
	expected float64
	// room is the rows that the last step was for.
	room int
}

func (w *worker) newGrowth(n plan.Node) growth {
	const margin = 1.1 // for segments that get more than their share
	return growth{expected: margin * n.Head().Rows / float64(w.gangSize)}
}

// step reports whether a buffer of some rows and bytes should now make room for g.room.
// It never does where memory is at all short, since the estimate may be far too high.
func (g *growth) step(rows int, bytes int64, r *reservation) bool {
	const spareFactor = 4
	room := int(min(g.expected, float64(longestStep*rows)))
	if rows < largeBuffer || rows+2*vector.BatchRows < g.room || room < 2*rows {
		return false
	}
	if !r.tryResize(spareFactor * bytes / int64(rows) * int64(room)) {
		g.expected = 0
		return false
	}
	g.room = room
	return true
}
