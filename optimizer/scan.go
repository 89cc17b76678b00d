package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
)

func (p *planner) scan(n *logical.Scan, conditions []logical.Expr) plan.Node {
	if n.Partitions != nil && n.Partitions.Only {
		return values(n.Columns, nil)
	}
	pruning := p.pruning(n, conditions)
	if pruning != nil && n.Partitions.ForeignRows != nil {
		foreign, _ := sliceutil.Partition(pruning.Expected, func(leaf *partition.Node) bool { return !leaf.Table.HasStorage() })
		if foreign != nil {
			return p.scanWithForeignLeaves(n, conditions, foreign)
		}
	}
	stats := p.statsOfScan(n, pruning)
	source := &sourceStats{rows: max(stats.Rows, 1)}
	kept, hidden := source.rows, p.hidden
	for i, id := range n.Columns {
		delete(p.stats, id)
		p.unread[id] = func() columnStats {
			s := p.storedStats(stats, n.Stored[i], p.columns.Type(id), source).among(kept)
			if hidden {
				s.min, s.max = 0, 0
			}
			return s
		}
	}
	scan := &plan.Scan{
		Header:     leafHeader(n.Columns, distribution.Scattered, stats.Rows),
		From:       n,
		Conditions: p.cheapestFirst(conditions),
		Pruning:    pruning,
	}
	placeScan(scan)
	if byIndex := p.cheapestIndexScan(scan, stats.Rows); byIndex != nil {
		return byIndex
	}
	scan.Rows = max(scan.Rows*p.restrict(conditions), 1)
	// Joins may multiply these rows, but not their values.
	kept = scan.Rows
	for _, id := range n.Columns {
		if s, read := p.stats[id]; read {
			p.stats[id] = s.among(kept)
		}
	}
	return scan
}

func placeScan(scan *plan.Scan) {
	n := scan.From
	if scan.Pruning != nil && !scan.Pruning.Node.DistributedAlike {
		return
	}
	switch n.Table.Distribution.Kind {
	case catalog.Replicated:
		scan.Locus.Kind = distribution.Replicated
	case catalog.Hashed:
		var keys []logical.ColumnID
		for _, stored := range n.Table.Distribution.Keys {
			if i := slices.Index(n.Stored, stored); i >= 0 {
				keys = append(keys, n.Columns[i])
			}
		}
		if len(keys) < len(n.Table.Distribution.Keys) {
			break
		}
		scan.Locus = distribution.HashedOn(keys)
		scan.Key = fixedValues(keys, scan.Conditions)
		if scan.Key != nil {
			scan.Locus = distribution.Locus{Kind: distribution.Single, OnSegment: true}
		}
	case catalog.Random:
	}
}

// fixedValues returns the value that the conditions give each key column, in a
// type that is placed alike, or nil if they leave one open.
func fixedValues(keys []logical.ColumnID, conditions []logical.Expr) (values []logical.Expr) {
	for k, key := range keys {
		isKey := func(e logical.Expr) bool {
			id, ok := sameGroupColumn(e)
			return ok && id == key
		}
		for _, condition := range conditions {
			c, ok := scalar.ComparisonOf(condition, isKey)
			isFixed := ok && c.Op == function.Equal && scalar.IsFixed(c.Right)
			if isFixed && distribution.Family(c.Left.Type()) == distribution.Family(c.Right.Type()) {
				values = append(values, c.Right)
				break
			}
		}
		if len(values) <= k {
			return nil
		}
	}
	return values
}

// isWidening reports whether a cast keeps every value as it is.
func isWidening(e *logical.Cast) bool {
	from := e.Arg.Type().Underlying()
	to := e.T.Underlying()
	if e.Fn == nil {
		return true // it only relabels
	}
	if to.Mod != types.NoMod || from.Rep != types.RepInt {
		return false
	}
	return to.Is(types.Numeric) || from.Is(types.Date) && to.Is(types.Timestamp)
}
