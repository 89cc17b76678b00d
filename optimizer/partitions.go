package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/prune"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// pruning returns how a scan chooses its leaves, or nil if its table has none.
func (p *planner) pruning(n *logical.Scan, conditions []logical.Expr) *plan.Pruning {
	if n.Partitions == nil {
		return nil
	}
	pruning := &plan.Pruning{Node: n.Partitions.Node}
	for _, key := range n.Partitions.Keys {
		pruning.Keys = append(pruning.Keys, p.overScan(key, n.Partitions.Row, n))
	}
	if p.uses(partitionPruning) {
		pruning.Conditions = conditions
	} else {
		clear(pruning.Keys)
	}
	pruning.Expected = prune.Leaves(prune.Request{
		Node:        pruning.Node,
		Keys:        pruning.Keys,
		Conditions:  pruning.Conditions,
		Eval:        &eval.Context{Ctx: p.ctx, Env: p.Env, Params: p.Params},
		CanEvaluate: p.isKnownNow,
	})
	return pruning
}

// isKnownNow reports whether an expression of no columns can be evaluated for the run that is being planned.
func (p *planner) isKnownNow(e logical.Expr) bool {
	return !logical.Contains(e, func(e logical.Expr) bool {
		param, isParam := e.(*logical.Param)
		_, isSubquery := e.(*logical.Subquery)
		return isSubquery || isParam && param.Index >= len(p.Params)
	})
}

// statsOfScan describes a table, or the leaves of it that a scan is expected to read.
func (p *planner) statsOfScan(n *logical.Scan, pruning *plan.Pruning) storage.TableStats {
	if pruning == nil {
		return p.Stats(n.Table)
	}
	return p.LeafStats(n.Table, pruning.Expected)
}

// leavesRead returns how many tables a lookup goes into.
func leavesRead(pruning *plan.Pruning) float64 {
	if pruning == nil {
		return 1
	}
	return float64(max(len(pruning.Expected), 1))
}

// scanWithForeignLeaves appends the rows of a table's foreign leaves to those of its stored
// ones. A plan with any is made for one run, so the leaves that were chosen are all that it needs.
func (p *planner) scanWithForeignLeaves(n *logical.Scan, conditions []logical.Expr, foreign []*partition.Node) plan.Node {
	readsOwn := scalar.ReadsOnly(logical.SetOf(n.Columns...))
	pushed, rest := sliceutil.Partition(conditions, func(c logical.Expr) bool { return scalar.CanRepeat(c) && readsOwn(c) })
	union := &logical.SetOp{Kind: logical.Union, All: true, Columns: n.Columns}
	addArm := func(rows logical.Node, values []logical.Expr) {
		arm := &logical.Compute{Input: scalar.Filtered(rows, substituted(pushed, n.Columns, values))}
		ids := make([]logical.ColumnID, len(values))
		for i, e := range values {
			if column, ok := e.(*logical.Column); ok {
				ids[i] = column.ID
			} else {
				ids[i] = p.columns.Like(n.Columns[i])
				arm.Add(ids[i], e)
			}
		}
		union.Arms = append(union.Arms, arm)
		union.ArmColumns = append(union.ArmColumns, ids)
	}

	stored := *n
	stored.Columns = sliceutil.Map(n.Columns, p.columns.Like)
	stored.Partitions = &logical.PartitionScan{Partitions: n.Partitions.Partitions}
	addArm(&stored, sliceutil.Map(stored.Columns, p.ref))
	for _, leaf := range foreign {
		addArm(p.foreignLeaf(n, leaf))
	}
	return p.filter(p.unionAll(union), rest)
}

// foreignLeaf returns a leaf's rows, and the value among them of each of a scan's columns.
func (p *planner) foreignLeaf(n *logical.Scan, leaf *partition.Node) (rows logical.Node, values []logical.Expr) {
	columns := n.Partitions.Node.ColumnsIn(leaf).All(n.Stored)
	isSystem := func(id catalog.ColumnID) bool { return id < 0 }
	rows, ids := n.Partitions.ForeignRows(leaf.Table, slices.DeleteFunc(slices.Clone(columns), isSystem))
	for i, id := range columns {
		switch t := p.columns.Type(n.Columns[i]); {
		case id > 0:
			values = append(values, p.ref(ids[0]))
			ids = ids[1:]
		case id == catalog.TableOID:
			values = append(values, &logical.Const{Value: types.IntValue(int64(leaf.Table.OID)), T: t})
		default:
			values = append(values, &logical.Const{T: t}) // such a row has no id and no segment
		}
	}
	return rows, values
}

// substituted returns copies of exprs that have values[i] in place of columns[i].
func substituted(exprs []logical.Expr, columns []logical.ColumnID, values []logical.Expr) []logical.Expr {
	return sliceutil.Map(exprs, func(e logical.Expr) logical.Expr {
		return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
			if column, ok := e.(*logical.Column); ok && slices.Contains(columns, column.ID) {
				return values[slices.Index(columns, column.ID)]
			}
			return e
		})
	})
}
