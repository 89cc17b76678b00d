package modify

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/usage"
)

// The writer of a partitioned table writes nothing itself. It has one for each leaf that a row has reached.

// leafLink ties a leaf's writer to that of the partitioned table which the statement or the foreign key names.
type leafLink struct {
	// root is nil if the leaf is named itself.
	root *writer
	// toRoot and fromRoot reorder a row's columns.
	toRoot, fromRoot []int
}

// leafWriter returns the writer of a leaf, with the policies, the views' checks and the cause of this one.
func (w *writer) leafWriter(node *partition.Node) (*writer, error) {
	leaf := w.leaves[node]
	if leaf == nil {
		if !node.Table.HasStorage() {
			return nil, errForeignLeaf(node)
		}
		target, err := w.target.Leaves.Of(w.eval.Env, node.Table)
		if err != nil {
			return nil, err
		}
		leaf = w.newWriter(target)
		leaf.leafLink = leafLink{
			root:     w,
			toRoot:   catalog.Positions(leaf.table, w.table),
			fromRoot: catalog.Positions(w.table, leaf.table),
		}
		leaf.policies = w.policies
		leaf.merges = w.merges
		for _, check := range w.target.Checks {
			if check.View != "" {
				leaf.addCheck(check, inOrderOf(w.target.Row, leaf.fromRoot))
			}
		}
		lazymap.Set(&w.leaves, node, leaf)
	}
	leaf.useTriggersOf(w.cause)
	return leaf, nil
}

// rowsFrom returns the rows of a sibling's writer in the order of this one's columns.
func (w *writer) rowsFrom(sibling *writer, rows *vector.Batch) *vector.Batch {
	return reordered(reordered(rows, sibling.toRoot), w.fromRoot)
}

// checkBound fails on a new row that is not a partition's to take. One that was routed there is, unless a trigger has changed it.
func (w *writer) checkBound(rows *vector.Batch) error {
	isAsRouted := w.root != nil && !w.triggers.precedesRows(catalog.OnInsert)
	if w.target.Partitions == nil || isAsRouted {
		return nil
	}
	_, err := w.leavesOf(rows)
	return err
}

// mayLoseMovedRows reports whether a trigger may skip a row as an update moves it.
func (w *writer) mayLoseMovedRows() bool {
	if w.root == nil || w.cause == nil || w.cause.events&catalog.OnUpdate == 0 {
		return false
	}
	for i := range w.root.target.Leaves.Triggers {
		if w.root.target.Leaves.Triggers[i].Is(catalog.Before, true, catalog.OnInsert|catalog.OnDelete) {
			return true
		}
	}
	return false
}

// withRowMovement returns an update that leaves to inPlace the rows which stay in their partition, and moves the others.
func (w *writer) withRowMovement(ctx context.Context, inPlace rowsWriter) rowsWriter {
	if w.target.Partitions == nil {
		return inPlace
	}
	own := w.target.Partitions.Node
	return func(c rowChange) (*vector.Batch, error) {
		leaves, err := cmp.Or(w.root, w).leavesOf(reordered(c.new, w.toRoot))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(leaves, func(leaf *partition.Node) bool { return leaf.Table.OID != own.Table.OID }) {
			return inPlace(c)
		}
		written := vector.NewBatch(len(w.table.Columns))
		var from []int32
		for _, rows := range groupedBy(leaves, vector.Sequence(nil, len(c.ids))) {
			some := rowChange{event: c.event, new: gather(c.new, rows), ids: pick(c.ids, rows)}
			if c.old != nil {
				some.old = gather(c.old, rows)
			}
			var done *vector.Batch
			if to := leaves[rows[0]]; to.Table.OID == own.Table.OID {
				done, err = inPlace(some)
			} else {
				done, err = w.move(ctx, to, some.ids, some.new)
			}
			if done == nil || err != nil { // where a trigger could skip a row, there is only one
				return nil, renumbered(err, rows)
			}
			written.Append(done, nil)
			from = append(from, rows...)
		}
		return gather(written, orderOf(from)), nil
	}
}

// move updates rows by deleting them here and inserting them into another leaf, under the same ids. As in PostgreSQL, it fires
// the row triggers of a delete and an insert, and is an update to all else. It returns the rows as they were written, or nil.
func (w *writer) move(ctx context.Context, node *partition.Node, ids []int64, rows *vector.Batch) (*vector.Batch, error) {
	to, err := w.root.leafWriter(node)
	if err != nil {
		return nil, err
	}
	w.root.hasMovedRows = true
	if _, err := w.lockRows(ctx, w.table, ids, lock.ForUpdate, lock.Wait); err != nil {
		return nil, err
	}
	old, _, err := w.fetch(ids, w.allColumns())
	if err != nil {
		return nil, err
	}
	removed, err := w.betweenTriggers(ctx, rowChange{event: catalog.OnDelete, old: old, ids: ids}, func(c rowChange) (*vector.Batch, error) {
		if err := w.txn.Delete(ctx, w.table, c.ids, usage.Deleted); err != nil {
			return nil, err
		}
		return c.old, w.triggers.afterRows(c)
	})
	if removed.rows == nil || err != nil {
		return nil, err
	}
	if rows, err = to.receive(ctx, ids, to.rowsFrom(w, rows)); err != nil {
		return nil, err
	}
	written := w.rowsFrom(to, rows)
	for _, fk := range w.referencedBy {
		replaced := written
		if !node.Tree.Node(fk.Parent.Table.OID).Has(node) {
			replaced = nil // the rows have left the partition that the key references
		}
		if err := fk.parentsChanged(old, replaced); err != nil {
			return nil, err
		}
	}
	if written == nil {
		return nil, nil
	}
	return written, w.captureForRoot(rowChange{catalog.OnUpdate, old, written, ids})
}

// receive inserts the rows that move here, and returns them as they were written, or nil if a trigger skips the only one.
func (w *writer) receive(ctx context.Context, ids []int64, rows *vector.Batch) (_ *vector.Batch, err error) {
	if w.triggers.precedesRows(catalog.OnInsert) {
		var kept []int32
		kept, rows, err = w.triggers.beforeRows(ctx, rowChange{event: catalog.OnInsert, new: rows})
		if len(kept) == 0 {
			return nil, err
		}
	}
	if rows, err = w.complete(rows); err != nil {
		return nil, err
	}
	if err := w.checkBound(rows); err != nil {
		return nil, err
	}
	if _, err := w.store(ctx, rows, ids, w.keys); err != nil {
		return nil, err
	}
	w.txn.Count(w.table, usage.Inserted, rows.Rows)
	if err := w.checkReferences(ctx, nil, rows); err != nil {
		return nil, err
	}
	return rows, w.triggers.afterRows(rowChange{event: catalog.OnInsert, new: rows, ids: ids})
}

// seesRows reports whether the rows of an event concern a trigger of the table, or a transition table of its root.
func (w *writer) seesRows(event catalog.Event) bool {
	return w.triggers.seesRows(event) || w.root != nil && w.root.triggers.capturesRows(event)
}

// afterRows is that of the writer's triggers, and adds the rows to its root's transition tables.
func (w *writer) afterRows(c rowChange) error {
	if err := w.captureForRoot(c); err != nil {
		return err
	}
	return w.triggers.afterRows(c)
}

func (w *writer) captureForRoot(c rowChange) error {
	if w.root == nil || !w.root.triggers.capturesRows(c.event) {
		return nil
	}
	return w.events.capture(w.root.target, rowChange{c.event, reordered(c.old, w.toRoot), reordered(c.new, w.toRoot), c.ids})
}

// eachHolder shows visit some rows that have been found, with the writer of the table that holds them.
func (w *writer) eachHolder(found held, rows []int32, visit func(holder *writer, rows []int32) error) error {
	if !w.table.IsPartitioned() || len(rows) == 0 {
		return visit(w, rows)
	}
	oids, err := found.Read(catalog.TableOID)
	if err != nil {
		return err
	}
	leaves := leavesWithOIDs(w.target.Partitions.Node.Tree, oids.Columns[0])
	for _, some := range groupedBy(leaves, rows) {
		leaf, err := w.leafWriter(leaves[some[0]])
		if err != nil {
			return err
		}
		if err := visit(leaf, some); err != nil {
			return err
		}
	}
	return nil
}
