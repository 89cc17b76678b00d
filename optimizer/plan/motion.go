package plan

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/logical"
)

// MotionKind is where a motion sends each row.
type MotionKind uint8

// The kinds of motion.
const (
	Gather       MotionKind = iota // to one place
	Redistribute                   // to the segment of its keys
	Broadcast                      // to every segment
)

// Motion moves rows from the slice below it to the slice above. It never spills
// and cannot be rescanned.
type Motion struct {
	Unary
	Kind  MotionKind
	Slice int
	Keys  []logical.ColumnID
	// Merge makes a Gather keep the order that each sender's rows have.
	Merge []logical.SortKey
}

func (n *Motion) Reads() ([]logical.Expr, []logical.ColumnID) {
	return nil, append(SortColumns(n.Merge), n.Keys...)
}

func (n *Motion) kindName() string {
	return [...]string{"Gather", "Redistribute", "Broadcast"}[n.Kind] + " Motion"
}

func (x *explainer) ends(n *Motion) (senders, receivers int) {
	if n.Kind == Gather {
		return x.plan.Gang(n.Input), 1
	}
	return x.plan.Gang(n.Input), x.plan.Segments
}

func (n *Motion) describe(x *explainer) *entry {
	senders, receivers := x.ends(n)
	e := &entry{
		title:    fmt.Sprintf("%s %d:%d  (slice%d; segments: %d)", n.kindName(), senders, receivers, n.Slice, senders),
		children: x.entries(n.Input),
	}
	return e.add("Hash Key", commas(x.columns(n.Keys))).list("Merge Key", x.sortKeys(n.Merge)).add("Rows", x.skew(n))
}

// SubPlanMode is how a SubPlan runs.
type SubPlanMode uint8

const (
	// InitPlan is an uncorrelated value, computed once by a job.
	InitPlan SubPlanMode = iota
	// Collected is an uncorrelated ANY. A job collects its rows and, if it has
	// keys, builds their hash table.
	Collected
	// PerRow is rerun for each row. It has motions only below prefetched nodes.
	PerRow
)

// SubPlan computes a subquery that was not unnested.
type SubPlan struct {
	Number   int
	Mode     SubPlanMode
	Root     Node
	Subquery *logical.Subquery
	// Volatile keeps its job from starting before a row needs it.
	Volatile bool
	// Reads lists the outer columns that the subquery and its test read.
	Reads []*logical.Column
	// Probe[i] = Keys[i].Inner are the parts of a Collected SubPlan's test, if it
	// is nothing but equalities.
	Probe []logical.Expr
	Keys  []JoinKey
}

func (s *SubPlan) name() string {
	if s.Mode == InitPlan {
		return fmt.Sprintf("InitPlan %d", s.Number)
	}
	return fmt.Sprintf("SubPlan %d", s.Number)
}
