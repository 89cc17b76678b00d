package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Indexes is what the planner asks about tables' indexes.
type Indexes interface {
	Of(*catalog.Table) []*catalog.Index
	// Bind returns a table's Keys and Indexes with their expressions, or nil if it cannot.
	Bind(*catalog.Table) *logical.Target
	// Count asks an index about how many rows it has for a scan's Values and Bounds.
	Count(*plan.IndexScan) (rows float64, known bool)
}

// usableIndex is an index that has all the rows which a scan keeps.
type usableIndex struct {
	plan.IndexUse
	// keys are the index's first, as far as they read only the scan's columns.
	keys []logical.Expr
	// width counts all its keys.
	width int
}

func (x *usableIndex) isPartial() bool { return x.Key.Index.Where != nil }

// isUniqueBy reports whether no two rows share some number of first values that are not NULL.
func (x *usableIndex) isUniqueBy(values int) bool {
	isRecordKey := x.Key.Index.OID == x.From.Table.OID
	return values == x.width && (x.Key.Index.Unique || isRecordKey)
}

func (p *planner) mayUseIndexes(scan *plan.Scan) bool {
	return p.Indexes != nil && p.uses(indexScans) && !slices.Contains(scan.From.Stored, catalog.SegmentID)
}

// usableIndexes returns the indexes that could serve a scan.
func (p *planner) usableIndexes(scan *plan.Scan) (usable []*usableIndex) {
	table := scan.From.Table
	if !p.mayUseIndexes(scan) {
		return nil
	}
	indexes := p.Indexes.Of(table)
	if table.Keyed != nil {
		indexes = append(indexes, table.RecordKeyIndex())
	}
	hasComputed := false
	for _, index := range indexes {
		columns := index.Columns()
		switch {
		case !index.IsSorted() || index.Incomplete:
		case columns == nil:
			hasComputed = true
		default:
			usable = append(usable, p.columnIndex(scan, index, columns))
		}
	}
	if hasComputed {
		usable = append(usable, p.computedIndexes(scan)...)
	}
	return usable
}

func (p *planner) columnIndex(scan *plan.Scan, index *catalog.Index, columns []catalog.ColumnID) *usableIndex {
	from := scan.From
	x := &usableIndex{IndexUse: plan.IndexUse{From: from, Pruning: scan.Pruning, Key: &logical.IndexKey{Index: index}}, width: len(columns)}
	for _, column := range columns {
		position := slices.Index(from.Stored, column)
		if position < 0 {
			break
		}
		x.keys = append(x.keys, p.columns.Ref(from.Columns[position]))
	}
	return x
}

// computedIndexes is usableIndexes for those with an expression or a predicate.
func (p *planner) computedIndexes(scan *plan.Scan) (usable []*usableIndex) {
	target := p.Indexes.Bind(scan.From.Table)
	if target == nil {
		return nil
	}
	for _, key := range slices.Concat(target.Keys, target.Indexes) {
		// Reading an index may derive it, and a reader must not run a user's statements on rows that it has not asked for.
		if key.Index.Columns() != nil || key.Index.IsExclusion() || runsStatements(&logical.And{Args: key.Exprs}) {
			continue
		}
		if key.Where != nil {
			predicate := p.overScan(key.Where, target.Row, scan.From)
			if predicate == nil || runsStatements(predicate) || !scalar.Implies(scan.Conditions, predicate) {
				continue
			}
		}
		x := &usableIndex{IndexUse: plan.IndexUse{From: scan.From, Pruning: scan.Pruning, Key: &key, Target: target}, width: len(key.Exprs)}
		for _, e := range key.Exprs {
			e = p.overScan(e, target.Row, scan.From)
			if e == nil {
				break
			}
			x.keys = append(x.keys, e)
		}
		usable = append(usable, x)
	}
	return usable
}

func runsStatements(e logical.Expr) bool { return logical.HasSubquery(e) || !logical.CanRetry(e) }

// overScan returns an expression over a row of a scan's table as the query would have it, or nil if the scan lacks a column that it reads.
func (p *planner) overScan(e logical.Expr, row []logical.ColumnID, scan *logical.Scan) logical.Expr {
	isWhole := true
	e = logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		column, ok := e.(*logical.Column)
		if !ok {
			return e
		}
		if at := slices.Index(row, column.ID); at >= 0 {
			if position := slices.Index(scan.Stored, scan.Table.Columns[at].ID); position >= 0 {
				return p.columns.Ref(scan.Columns[position])
			}
		}
		isWhole = false
		return e
	})
	if !isWhole {
		return nil
	}
	return rewrite.Simplify(p.ctx, e, p.Env)
}

// isKey returns a test for the expressions that have an index key's values, in its order.
func isKey(key logical.Expr) func(logical.Expr) bool {
	key = scalar.WithoutRelabel(key)
	return func(e logical.Expr) bool { return logical.Same(scalar.WithoutRelabel(e), key) }
}

// canSeek reports whether an index can be searched for the values of an expression, as if they were its key's.
func canSeek(key, value logical.Expr) bool {
	a, b := key.Type().Underlying(), value.Type().Underlying()
	return a.Is(b) && a.KeyCollation() == b.KeyCollation() || a.Rep == b.Rep && (a.Rep == types.RepFloat || vector.IsOwnKey(a) && vector.IsOwnKey(b))
}

// fixedComparison returns a condition as a comparison of a key with a fixed value.
func fixedComparison(key, condition logical.Expr) (*logical.Compare, bool) {
	c, ok := scalar.ComparisonOf(scalar.Untried(condition), isKey(key))
	return c, ok && scalar.IsFixed(c.Right) && canSeek(key, c.Right)
}
