package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The Operator of a partitioned table shares its input out among Operators for the leaves, and yields what they yield.

// fanOut is the state of a partitioned table's Operator.
type fanOut struct {
	byLeaf map[*partition.Node]*Operator
	// waiting is input that is yet to be inserted, and waitingFor has the leaf of each of its rows.
	waiting    *vector.Batch
	waitingFor []*partition.Node
}

// leafOperator returns the operator for the same input that changes one leaf.
func (o *Operator) leafOperator(node *partition.Node) (*Operator, error) {
	if leaf := o.byLeaf[node]; leaf != nil {
		return leaf, nil
	}
	w, err := o.writer.leafWriter(node)
	if err != nil {
		return nil, err
	}
	own := *o.node
	own.Recheck = assignmentInOrder(own.Recheck, w.fromRoot)
	if own.OnConflict != nil {
		own.OnConflict = &logical.OnConflict{Arbiters: o.arbitersOf(w), Update: assignmentInOrder(own.OnConflict.Update, w.fromRoot)}
	}
	leaf := &Operator{
		ctx:    o.ctx,
		node:   &own,
		env:    o.env,
		writer: w,
		root:   o,
		rowID:  o.rowID,
		action: o.action,
		line:   o.line,
		values: inOrderOf(o.values, w.fromRoot),
		carry:  o.carry,
	}
	if own.OnConflict != nil && own.OnConflict.Update != nil {
		leaf.onConflict = compileAssignment(o.env.Eval, own.OnConflict.Update)
	}
	leaf.stepRows = leaf.rowsPerStep()
	lazymap.Set(&o.byLeaf, node, leaf)
	return leaf, nil
}

// assignmentInOrder returns an assignment, which may be nil, for rows whose columns are reordered.
func assignmentInOrder(a *logical.Assignment, positions []int) *logical.Assignment {
	if a == nil || positions == nil {
		return a
	}
	own := *a
	own.Values = inOrderOf(a.Values, positions)
	own.Reads = nil
	for row := range slices.Chunk(a.Reads, len(positions)) {
		own.Reads = append(own.Reads, pick(row, positions)...)
	}
	return &own
}

// arbitersOf returns the places among a leaf's keys of those that ON CONFLICT is about.
func (o *Operator) arbitersOf(leaf *writer) (arbiters []int) {
	all := leaf.txn.Catalog()
	for i, key := range leaf.keys {
		isNamed := func(k int) bool {
			return catalog.RootOf(all, o.node.Target.Keys[k].Index).OID == catalog.RootOf(all, key.index).OID
		}
		isImplied := o.node.OnConflict.AnyKey && !key.constraint.Deferrable
		if isImplied || slices.ContainsFunc(o.node.OnConflict.Arbiters, isNamed) {
			arbiters = append(arbiters, i)
		}
	}
	return arbiters
}

// keepsOrder reports whether anything could tell if rows were inserted partition by partition.
func (o *Operator) keepsOrder() bool {
	reachesAcross := func(key logical.IndexKey) bool { return key.Across != nil }
	firstWins := o.node.OnConflict != nil && slices.ContainsFunc(o.node.Target.Keys, reachesAcross)
	return o.returns() || o.node.Target.HasTriggers() || firstWins
}

// routeInserts has the leaves insert some input. Rows that are scattered over many wait for more, so that each leaf gets a batch.
func (o *Operator) routeInserts(input *vector.Batch) error {
	const fewLeaves = 16
	input, err := o.withoutUnrouted(input)
	if err != nil || input.Rows == 0 {
		return err
	}
	leaves, err := o.writer.leavesOf(project(input, o.values))
	if err != nil {
		return o.locate(err, input)
	}
	all := vector.Sequence(nil, input.Rows)
	if o.keepsOrder() {
		return o.insertInto(leaves, input, runsOf(leaves, all))
	}
	groups := groupedBy(leaves, all)
	if o.waiting == nil && (len(groups) <= fewLeaves || o.env.Immediate) {
		return o.insertInto(leaves, input, groups)
	}
	if o.waiting == nil {
		o.waiting = vector.NewBatch(len(input.Columns))
	}
	o.waiting.Append(input, nil)
	o.waitingFor = append(o.waitingFor, leaves...)
	if o.waiting.Rows < maxTargetRows && o.waiting.Size() < maxTargetBytes {
		return nil
	}
	return o.insertWaiting()
}

// withoutUnrouted sets aside the input that no partition takes, if the statement has a reject limit.
func (o *Operator) withoutUnrouted(input *vector.Batch) (*vector.Batch, error) {
	if o.node.Unrouted == nil {
		return input, nil
	}
	rows := project(input, o.values)
	places, err := o.writer.route(rows)
	if err != nil {
		return nil, err
	}
	var routed []int32
	for row, place := range places {
		if place.IsLeaf() {
			routed = append(routed, int32(row))
			continue
		}
		bad := gather(rows, []int32{int32(row)})
		if err := o.node.Unrouted(bad, input.Columns[o.line].Words[row], o.writer.errNoPartition(place, bad)); err != nil {
			return nil, err
		}
	}
	if len(routed) == input.Rows {
		return input, nil
	}
	return gather(input, routed), nil
}

func (o *Operator) insertWaiting() error {
	input, leaves := o.waiting, o.waitingFor
	if input == nil {
		return nil
	}
	o.waiting, o.waitingFor = nil, nil
	return o.insertInto(leaves, input, groupedBy(leaves, vector.Sequence(nil, input.Rows)))
}

// insertInto takes lists of rows that each have one leaf.
func (o *Operator) insertInto(leaves []*partition.Node, input *vector.Batch, groups [][]int32) error {
	step := vector.NewBatch(len(input.Columns))
	for _, group := range groups {
		if o.ctx.Err() != nil {
			return context.Cause(o.ctx)
		}
		leaf, err := o.leafOperator(leaves[group[0]])
		if err != nil {
			return err
		}
		for rows := range slices.Chunk(group, vector.BatchRows) {
			some := input
			if len(rows) < input.Rows {
				step.Gather(input, rows)
				some = step
			}
			if err := leaf.pushInserts(some); err != nil {
				return err
			}
		}
	}
	return nil
}

// changeLeaves is changeRows for a partitioned table. It goes through the leaves in order, and then inserts.
func (o *Operator) changeLeaves(all *vector.Batch, rows []int32) error {
	leaves := leavesWithOIDs(o.node.Target.Partitions.Node.Tree, all.Columns[o.leaf])
	isInsert := func(row int32) bool { return o.commandOf(all, int(row)) == logical.Insert }
	inserts := where(all.Rows, func(row int) bool { return isInsert(int32(row)) })
	for _, some := range groupedBy(leaves, slices.DeleteFunc(rows, isInsert)) {
		leaf, err := o.leafOperator(leaves[some[0]])
		if err != nil {
			return err
		}
		if err := leaf.changeRows(all, some); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(inserts, vector.BatchRows) {
		if err := o.routeInserts(gather(all, some)); err != nil {
			return err
		}
	}
	return nil
}

// yieldToRoot is yield for a leaf's operator. RETURNING gets the root's columns, and then tableoid.
func (o *Operator) yieldToRoot(rows, input *vector.Batch) error {
	if len(o.node.Returning) == 0 {
		return o.root.yield(nil, input)
	}
	rows = reordered(rows, o.writer.toRoot)
	oids := new(vector.Vector)
	oids.Fill(types.Oid, types.IntValue(int64(o.writer.table.OID)), rows.Rows)
	if o.writer.root.hasMovedRows {
		leaves, err := o.writer.root.route(rows)
		if err != nil {
			return err
		}
		oids = vector.New(types.Oid)
		for _, leaf := range leaves {
			oids.AppendValue(types.IntValue(int64(leaf.Table.OID)))
		}
	}
	return o.root.yield(beside(rows, &vector.Batch{Columns: []*vector.Vector{oids}}), input)
}
