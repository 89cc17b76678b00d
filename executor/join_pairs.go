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

func newPairs(n *plan.Join, wanted layout) (*pairs, layout) {
	outerColumns, innerColumns := n.Outer.Head().Columns, n.Inner.Head().Columns
	outer, inner := among(outerColumns, wanted), among(innerColumns, wanted)
	p := &pairs{outer: newPicker(outerColumns, outer), inner: newPicker(innerColumns, inner), own: vector.NewBatch(len(outer) + len(inner))}
	return p, slices.Concat(outer, inner)
}

func (p *pairs) gather(outer *vector.Batch, outerRows []int32, inner *vector.Batch, innerRows []int32) *vector.Batch {
	p.batch.Rows, p.batch.Columns = max(len(outerRows), len(innerRows)), append(p.batch.Columns[:0], p.own.Columns...)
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
