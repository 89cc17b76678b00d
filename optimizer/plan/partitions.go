package plan

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
)

// Pruning is what a scan of a partitioned table chooses its leaves by, each time that it runs.
type Pruning struct {
	Node *partition.Node
	// Keys has each of the tree's keys over the scan's columns, or nil if it lacks one of those.
	Keys       []logical.Expr
	Conditions []logical.Expr
	// Expected are the leaves that the planner chose, with what it could evaluate.
	Expected []*partition.Node
}

// describe adds how many leaves were chosen, unless p is nil. A run that was measured knows best.
func (p *Pruning) describe(x *explainer, n Node, e *entry) *entry {
	if p == nil {
		return e
	}
	chosen := int64(len(p.Expected))
	if x.Profile != nil {
		chosen = x.Profile.Fullest(n).Partitions
	}
	return e.add("Partitions selected", fmt.Sprintf("%d (out of %d)", chosen, len(p.Node.Leaves)))
}
