package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

// pairs gathers columns of both sides for pairs of rows.
type pairs struct {
	outer, inner *picker
	own          *vector.Batch
	batch        vector.Batch
	// transient keeps the inner strings from serving as a dictionary, which would
	// keep them in memory for as long as any row above refers to it.
	transient bool
}

func newPairs(n *plan.Join, wanted outputColumns) (*pairs, outputColumns) {
	outerColumns := n.Outer.Head().Columns
	innerColumns := n.Inner.Head().Columns
	outer := among(outerColumns, wanted)
	inner := among(innerColumns, wanted)
	p := &pairs{
		outer: newPicker(outerColumns, outer),
		inner: newPicker(innerColumns, inner),
		own:   vector.NewBatch(len(outer) + len(inner)),
	}
	return p, slices.Concat(outer, inner)
}

// gather returns a row for each pair. The columns of a side whose list is nil are left for the caller to fill.
func (p *pairs) gather(outer *vector.Batch, outerRows []int32, inner *vector.Batch, innerRows []int32) *vector.Batch {
	p.batch.Rows = max(len(outerRows), len(innerRows))
	p.batch.Columns = append(p.batch.Columns[:0], p.own.Columns...)
	if outerRows != nil {
		whole := isWhole(outerRows, outer.Rows)
		for i, v := range p.outer.pick(outer).Columns {
			if whole {
				p.batch.Columns[i] = v
			} else {
				p.own.Columns[i].Gather(v, outerRows)
			}
		}
	}
	if innerRows != nil {
		for i, v := range p.inner.pick(inner).Columns {
			if own := p.own.Columns[len(p.outer.positions)+i]; !p.transient {
				own.GatherCoded(v, innerRows)
			} else {
				own.Gather(v, innerRows)
			}
		}
	}
	return &p.batch
}

// isWhole reports whether rows is 0, 1, ..., n-1, so that a column can be used without a copy.
func isWhole(rows []int32, n int) bool {
	if len(rows) != n {
		return false
	}
	var differences int32
	for i, row := range rows {
		differences |= row ^ int32(i)
	}
	return differences == 0
}
