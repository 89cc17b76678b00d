package optimizer

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func (p *planner) motion(kind plan.MotionKind, input plan.Node, keys []logical.ColumnID) *plan.Motion {
	m := &plan.Motion{Unary: above(input, 1, moveCost(1, len(input.Head().Columns))), Kind: kind, Keys: keys}
	switch kind {
	case plan.Gather:
		m.Locus = distribution.Locus{Kind: distribution.Single}
	case plan.Redistribute:
		m.Locus = distribution.HashedOn(keys)
	case plan.Broadcast:
		m.Locus = distribution.Locus{Kind: distribution.Replicated}
	}
	return m
}

// gathered returns the input in one place.
func (p *planner) gathered(input plan.Node) plan.Node {
	if !input.Head().Locus.Distributed() {
		return input
	}
	return p.motion(plan.Gather, input, nil)
}

// everywhere returns the input so that each segment can read all of it.
func (p *planner) everywhere(input plan.Node) plan.Node {
	if input.Head().Locus.Kind <= distribution.Replicated {
		return input
	}
	return p.motion(plan.Broadcast, input, nil)
}

// grouped returns the input with rows that agree on the keys in one place.
func (p *planner) grouped(input plan.Node, keys []logical.ColumnID) plan.Node {
	switch {
	case input.Head().Locus.Groups(logical.SetOf(keys...)):
		return input
	case len(keys) == 0:
		return p.gathered(input)
	}
	return p.motion(plan.Redistribute, input, p.spreadingKeys(keys, input.Head().Rows))
}

// spread is grouped for slow work, for which it pays to share out many rows that are all in one place.
func (p *planner) spread(input plan.Node, keys []logical.ColumnID) plan.Node {
	if h := input.Head(); h.Locus.Kind == distribution.Single && h.Rows > cachedRows && !p.rerun {
		return p.motion(plan.Redistribute, input, p.spreadingKeys(keys, h.Rows))
	}
	return p.grouped(input, keys)
}

// spreadingKeys returns enough of the keys to spread rows evenly. Hashing a
// single word costs far less than hashing strings, and one string less than several.
func (p *planner) spreadingKeys(keys []logical.ColumnID, rows float64) []logical.ColumnID {
	const plenty = 1000 // values for each segment
	const manyKeys = 4
	spreading, _ := sliceutil.Partition(keys, func(id logical.ColumnID) bool {
		stats := p.column(id).among(rows)
		return stats.known && stats.nulls < 0.1 && stats.distinct >= plenty*float64(p.Segments)
	})
	words, _ := sliceutil.Partition(spreading, func(id logical.ColumnID) bool { return vector.HasWordKey(p.columns.Type(id)) })
	if len(words) > 0 {
		spreading = words
	} else if len(spreading) == 0 || len(keys) < manyKeys {
		return keys
	}
	return []logical.ColumnID{slices.MaxFunc(spreading, func(a, b logical.ColumnID) int {
		return cmp.Compare(p.column(a).distinct, p.column(b).distinct)
	})}
}
