package modify

import (
	"context"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// router finds the partitions of rows that have the columns of one table in a tree. It belongs to one goroutine.
type router struct {
	*logical.Partitions
	eval *eval.Context
	// columns are the places in the table of those that any key reads.
	columns []int
	// keys has those of the tree that have been needed, compiled over columns.
	keys []*eval.Expr
}

func newRouter(c *eval.Context, bound *logical.Partitions) *router {
	r := &router{Partitions: bound, eval: c, keys: make([]*eval.Expr, len(bound.Keys))}
	reads := logical.Reads(bound.Keys...)
	for i, id := range bound.Row {
		if reads.Has(id) {
			r.columns = append(r.columns, i)
		}
	}
	return r
}

// route returns, for each row, the leaf that takes it, or else the partitioned table in which no partition does.
func (r *router) route(rows *vector.Batch) ([]*partition.Node, error) {
	return r.descend(r.Node.Tree.Root, project(rows, r.columns))
}

// descend is route from one table down, for a batch of the router's columns.
func (r *router) descend(from *partition.Node, reads *vector.Batch) ([]*partition.Node, error) {
	keys, err := r.keysOf(from, reads)
	if err != nil {
		return nil, err
	}
	places := childrenFor(from, keys, reads.Rows)
	var deeper []int32
	for row, child := range places {
		if child == nil {
			places[row] = from
		} else if !child.IsLeaf() {
			deeper = append(deeper, int32(row))
		}
	}
	for _, rows := range groupedBy(places, deeper) {
		found, err := r.descend(places[rows[0]], gather(reads, rows))
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			places[row] = found[i]
		}
	}
	return places, nil
}

// keysOf computes a table's keys. An expression meets only the rows that get as far as its table.
func (r *router) keysOf(n *partition.Node, reads *vector.Batch) ([]*vector.Vector, error) {
	values := make([]*vector.Vector, len(n.Keys))
	for i, k := range n.Keys {
		if r.keys[k] == nil {
			r.keys[k] = eval.Compile(r.eval, r.Keys[k], pick(r.Row, r.columns))
		}
		var err error
		if values[i], err = r.keys[k].Eval(reads); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// childrenFor returns the partition of a table that takes each row of its keys, or nil.
func childrenFor(n *partition.Node, keys []*vector.Vector, rows int) []*partition.Node {
	children := make([]*partition.Node, rows)
	values := make([]types.Value, len(keys))
	buffers := make([][24]byte, len(keys))
	for row := range rows {
		// Neighbours often have the same key. Strings with equal words are the same bytes.
		isRepeat := row > 0
		for _, v := range keys {
			isRepeat = isRepeat && v.Words[row] == v.Words[row-1] && v.IsNull(row) == v.IsNull(row-1)
		}
		if isRepeat {
			children[row] = children[row-1]
			continue
		}
		for k, v := range keys {
			values[k] = v.Value(row, buffers[k][:0])
		}
		children[row] = n.ChildFor(values)
	}
	return children
}

// groupedBy splits some rows by their partitions. Each list keeps its order, and the lists come in that of the bounds.
func groupedBy(places []*partition.Node, rows []int32) (groups [][]int32) {
	if len(rows) == 0 {
		return nil
	}
	least, greatest := places[rows[0]].Number, places[rows[0]].Number
	for _, row := range rows {
		least = min(least, places[row].Number)
		greatest = max(greatest, places[row].Number)
	}
	// A counting sort: next has where each partition's next row goes.
	next := make([]int32, greatest-least+2)
	for _, row := range rows {
		next[places[row].Number-least+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	sorted := make([]int32, len(rows))
	for _, row := range rows {
		at := &next[places[row].Number-least]
		sorted[*at] = row
		*at++
	}
	return runsOf(places, sorted)
}

// runsOf cuts some rows wherever the partition changes.
func runsOf(places []*partition.Node, rows []int32) (runs [][]int32) {
	start := 0
	for i := 1; i <= len(rows); i++ {
		if i == len(rows) || places[rows[i]] != places[rows[start]] {
			runs = append(runs, rows[start:i])
			start = i
		}
	}
	return runs
}

// leavesOf returns the leaf at or beneath the writer's table that takes each row, or the error of the first that has none.
func (w *writer) leavesOf(rows *vector.Batch) ([]*partition.Node, error) {
	places, err := w.route(rows)
	for row, place := range places {
		switch {
		case row > 0 && place == places[row-1]:
		case !w.target.Partitions.Node.Has(place):
			return nil, &rowError{row, w.errOutsideBound(rows, row)}
		case !place.IsLeaf():
			return nil, &rowError{row, w.errNoPartition(place, gather(rows, []int32{int32(row)}))}
		case !place.Table.HasStorage():
			return nil, &rowError{row, errForeignLeaf(place)}
		}
	}
	return places, err
}

func (w *writer) route(rows *vector.Batch) ([]*partition.Node, error) {
	if w.router == nil {
		w.router = newRouter(w.eval, w.target.Partitions)
	}
	return w.router.route(rows)
}

func (w *writer) errOutsideBound(rows *vector.Batch, row int) *pgerr.Error {
	err := pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates partition constraint`, w.table.Name)
	return w.withFailingRow(w.naming(err, w.table, ""), rows, row)
}

func (w *writer) errNoPartition(n *partition.Node, row *vector.Batch) *pgerr.Error {
	err := w.naming(pgerr.New(pgerr.CheckViolation, `no partition of relation "%s" found for row`, n.Table.Name), n.Table, "")
	values, failure := w.router.keysOf(n, project(row, w.router.columns))
	if failure != nil || !mayRead(w.eval.Env, w.table, w.router.columns) {
		return err
	}
	var labels []string
	for _, key := range n.Table.Partitioning.Keys {
		labels = append(labels, key.Label(n.Table))
	}
	const maxValueBytes = 64 // as PostgreSQL cuts them
	shown := describe(w.eval.Env.Format(), n.Table.Partitioning.KeyTypes(n.Table), values, 0, maxValueBytes)
	return err.Detail("Partition key of the failing row contains (%s) = (%s).", strings.Join(labels, ", "), shown)
}

func errForeignLeaf(leaf *partition.Node) *pgerr.Error {
	return pgerr.Unsupported(`changing the rows of external partition "%s"`, leaf.Table.Name)
}

// Misplaced reports whether a partition has a row that its bound, or an ancestor's, does not take.
func Misplaced(c *eval.Context, txn *storage.Txn, bound *logical.Partitions) (found bool, _ error) {
	latest := txn.Latest()
	defer latest.Close()
	r := newRouter(c, bound)
	table := bound.Node.Table
	err := latest.Scan(table, columnIDs(table, r.columns), func(reads *vector.Batch) error {
		if err := context.Cause(c.Ctx); err != nil || found {
			return err
		}
		places, err := r.descend(bound.Node.Tree.Root, reads)
		found = slices.ContainsFunc(places, func(place *partition.Node) bool { return !bound.Node.Has(place) })
		return err
	})
	return found, err
}

// reordered returns a batch's columns at some places, as catalog.Positions gives them. Either may be nil.
func reordered(rows *vector.Batch, positions []int) *vector.Batch {
	if rows == nil || positions == nil || rows.Columns == nil {
		return rows
	}
	return project(rows, positions)
}

// inOrderOf is reordered for a list with an item for each column. It leaves one that is empty.
func inOrderOf[T any](list []T, positions []int) []T {
	if len(list) == 0 || positions == nil {
		return list
	}
	return pick(list, positions)
}

// leavesWithOIDs returns the node of each table of a column tableoid.
func leavesWithOIDs(tree *partition.Tree, oids *vector.Vector) []*partition.Node {
	leaves := make([]*partition.Node, oids.Len())
	for row, oid := range oids.Words {
		switch {
		case oids.IsNull(row):
		case row > 0 && leaves[row-1] != nil && oid == oids.Words[row-1]:
			leaves[row] = leaves[row-1]
		default:
			leaves[row] = tree.Node(catalog.OID(oid))
		}
	}
	return leaves
}
