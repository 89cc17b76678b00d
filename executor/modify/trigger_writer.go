package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// cause is a statement or a foreign key's action, as triggers know it.
type cause struct {
	eval   *eval.Context
	events catalog.Event
	// assigned are the columns that an update sets, in the table that it names.
	assigned []catalog.ColumnID
	byWriter map[*writer]*triggers
}

// useTriggersOf gives the writer the triggers that a cause fires, which is nil if there are none.
func (w *writer) useTriggersOf(c *cause) {
	if c == w.cause {
		return
	}
	w.cause = c
	w.triggers = nil
	if c == nil || w.target.Triggers == nil {
		return
	}
	if _, known := c.byWriter[w]; !known {
		events, assigned := c.events, c.assigned
		if w.root != nil {
			assigned = catalog.MapColumns(w.root.table, w.table).All(assigned)
		}
		if w.root != nil && events&catalog.OnUpdate != 0 {
			events |= catalog.OnInsert | catalog.OnDelete // for a row that moves
		}
		lazymap.Set(&c.byWriter, w, newTriggers(w.Statement, c.eval, w.target, events, assigned))
	}
	w.triggers = c.byWriter[w]
}

// stepRows returns how many rows may be changed together, so that no trigger can tell.
func (w *writer) stepRows() int {
	if w.mayLoseMovedRows() {
		return 1
	}
	if w.triggers == nil {
		return vector.BatchRows
	}
	// A BEFORE trigger sees the rows before its own, and an AFTER trigger follows its own row's cascades.
	cascadesToTriggers := slices.ContainsFunc(w.referencedBy, func(fk *foreignKey) bool { return fk.Child.HasTriggers() })
	seesSteps := func(t *trigger) bool {
		readsEarlierRows := t.precedesRows() && !t.SelfContained
		followsCascades := t.Def.ForEachRow && t.Def.Timing == catalog.After && cascadesToTriggers
		return readsEarlierRows || followsCascades
	}
	if w.triggers.has(seesSteps) {
		return 1
	}
	return vector.BatchRows
}

// rowsPerStep is stepRows for a statement, which may mix commands. Their triggers must then fire row by row.
func (o *Operator) rowsPerStep() int {
	n := o.node
	if o.writer.target.View != nil {
		return 1
	}
	// In a batch for a keyed table, a row that a later one replaces would not be written at all.
	seesReplaced := func(t *trigger) bool { return n.OnConflict != nil && n.OnConflict.Keyed && t.Def.HasTransitionTables() }
	mixes := n.Command == logical.Merge || n.OnConflict != nil || o.writer.target.DeleteMarker != 0
	if mixes && o.writer.triggers.has(func(t *trigger) bool { return t.Def.ForEachRow || seesReplaced(t) }) {
		return 1
	}
	return o.writer.stepRows()
}

// changed is what became of some rows that were to be updated or deleted.
type changed struct {
	// rows are as they were written or deleted, or nil if all were skipped.
	rows *vector.Batch
	// kept has their places among the given ones. It is nil if there was no trigger to skip any.
	kept []int32
}

// among returns the rows of the caller's batch that were changed.
func (c changed) among(given *vector.Batch) *vector.Batch {
	if c.kept == nil {
		return given
	}
	return gather(given, c.kept)
}

// updateRows replaces rows that are locked and have not changed, between their triggers. With keepsKeys,
// the caller knows that their watched columns stay as they are.
func (w *writer) updateRows(ctx context.Context, ids []int64, rows *vector.Batch, keepsKeys bool) (done changed, err error) {
	write := w.update
	if keepsKeys && !w.triggers.precedesRows(catalog.OnUpdate) {
		write = w.replace
	}
	if !w.seesRows(catalog.OnUpdate) {
		inPlace := func(c rowChange) (*vector.Batch, error) { return write(ctx, c.ids, c.new) }
		done.rows, err = w.withRowMovement(ctx, inPlace)(rowChange{event: catalog.OnUpdate, new: rows, ids: ids})
		return done, err
	}
	old, _, err := w.fetch(ids, w.allColumns())
	if err != nil {
		return done, err
	}
	// A tombstone updates nothing, and fires the triggers of a delete.
	if marked := w.tombstones(rows); marked != nil && !slices.Contains(marked, false) {
		done.rows, err = write(ctx, ids, rows)
		return done, err
	}
	inPlace := func(c rowChange) (*vector.Batch, error) {
		written, err := write(ctx, c.ids, c.new)
		if err != nil {
			return nil, err
		}
		c.new = written
		if marked := w.tombstones(written); marked != nil {
			live, _ := split(marked)
			c = rowChange{c.event, gather(c.old, live), gather(written, live), pick(c.ids, live)}
		}
		return written, w.afterRows(c)
	}
	return w.betweenTriggers(ctx, rowChange{catalog.OnUpdate, old, rows, ids}, w.withRowMovement(ctx, inPlace))
}

// deleteRows removes rows that are locked and have not changed, between their triggers. It returns them if asked to.
func (w *writer) deleteRows(ctx context.Context, ids []int64, returning bool) (done changed, err error) {
	if !w.seesRows(catalog.OnDelete) {
		done.rows, err = w.delete(ctx, ids, returning)
		return done, err
	}
	old, _, err := w.fetch(ids, w.allColumns())
	if err != nil {
		return done, err
	}
	return w.betweenTriggers(ctx, rowChange{event: catalog.OnDelete, old: old, ids: ids}, func(c rowChange) (*vector.Batch, error) {
		if _, err := w.delete(ctx, c.ids, false); err != nil {
			return nil, err
		}
		return c.old, w.afterRows(c)
	})
}

// rowsWriter changes some stored rows, and returns them as they were written or deleted.
type rowsWriter func(c rowChange) (*vector.Batch, error)

// betweenTriggers has write change those of some stored rows that their BEFORE triggers leave.
func (w *writer) betweenTriggers(ctx context.Context, c rowChange, write rowsWriter) (done changed, err error) {
	if !w.triggers.precedesRows(c.event) {
		done.rows, err = write(c)
		return done, err
	}
	mark := w.txn.Mark()
	kept, rows, failure := w.triggers.beforeRows(ctx, c)
	done.kept = kept
	if len(kept) == 0 {
		return done, failure
	}
	ids := pick(c.ids, kept)
	if err := w.requireNotOverwritten(ids, mark, c.event); err != nil {
		return done, err
	}
	if done.rows, err = write(rowChange{c.event, gather(c.old, kept), rows, ids}); err != nil {
		return done, renumbered(err, kept)
	}
	return done, failure
}

// requireUntouched is requireNotOverwritten for rows whose own triggers have yet to fire.
func (w *writer) requireUntouched(ids []int64, mark storage.WriteMark, event catalog.Event) error {
	if w.triggers.precedesRows(event) {
		event = catalog.OnUpdate // as PostgreSQL says of any row that it fetches for a trigger
	}
	return w.requireNotOverwritten(ids, mark, event)
}

// requireNotOverwritten fails if a trigger or a function has changed one of the rows since a mark. The
// statement has computed their change from an older version, and would lose the other.
func (w *writer) requireNotOverwritten(ids []int64, mark storage.WriteMark, event catalog.Event) error {
	overwritten, err := w.txn.ChangedSince(mark, w.table, ids)
	if err != nil || !overwritten {
		return err
	}
	verb := "updated"
	if event == catalog.OnDelete {
		verb = "deleted"
	}
	return pgerr.New(pgerr.TriggeredDataChangeViolation, "tuple to be %s was already modified by an operation triggered by the current command", verb).
		Hint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")
}

// insertRows has write insert those of the input's rows that their BEFORE triggers leave.
func (o *Operator) insertRows(input *vector.Batch, write func(rows, input *vector.Batch) error) error {
	rows := project(input, o.values)
	if !o.writer.triggers.precedesRows(catalog.OnInsert) {
		return write(rows, input)
	}
	kept, rows, failure := o.writer.triggers.beforeRows(o.ctx, rowChange{event: catalog.OnInsert, new: rows})
	if len(kept) > 0 {
		if err := write(rows, gather(input, kept)); err != nil {
			return renumbered(err, kept)
		}
	}
	return failure
}

// changeView leaves one row of input to a view's INSTEAD OF triggers.
func (o *Operator) changeView(input *vector.Batch) error {
	command := o.commandOf(input, 0)
	c := rowChange{event: command.Event()}
	if command != logical.Insert {
		c.old = project(input, o.old)
	}
	if command != logical.Delete {
		c.new = project(input, o.values)
	}
	if o.writer.triggers.precedesRows(c.event) {
		kept, rows, err := o.writer.triggers.beforeRows(o.ctx, c)
		if err != nil || len(kept) == 0 {
			return err
		}
		c.new = rows
	}
	if command == logical.Delete {
		return o.yield(c.old, input)
	}
	if err := o.writer.check(c.new); err != nil { // for the views above it
		return err
	}
	return o.yield(c.new, input)
}
