package modify

import (
	"cmp"
	"context"
	"errors"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// rowChange is some rows before and after an event. An insert has no old ones, and a delete no new ones.
type rowChange struct {
	event    catalog.Event
	old, new *vector.Batch
	// ids is nil for rows that are not stored.
	ids []int64
}

// encode returns one of a change's rows. It lasts until the next call.
func (ts *triggers) encode(c rowChange, row int) TriggerRow {
	encoded := TriggerRow{Old: ts.oldRows.encode(c.old, row), New: ts.newRows.encode(c.new, row), ID: types.Null}
	if c.ids != nil {
		encoded.ID = types.IntValue(c.ids[row])
	}
	return encoded
}

// sides returns what WHEN reads. It cannot name a side that the event lacks, so the other stands in for that.
func (c rowChange) sides() *vector.Batch { return beside(cmp.Or(c.old, c.new), cmp.Or(c.new, c.old)) }

// beforeRows runs each row through its BEFORE or INSTEAD OF triggers. It returns the places of those that
// are to be changed, and their new values. With an error, they are the ones before the row that failed.
func (ts *triggers) beforeRows(ctx context.Context, c rowChange) (kept []int32, rows *vector.Batch, _ error) {
	table := ts.target.Table
	if c.new != nil {
		c.new = withoutGenerated(table, c.new)
		rows = emptyRows(table)
	}
	kept = []int32{}
	for row := range cmp.Or(c.new, c.old).Rows {
		result, err := ts.beforeRow(ctx, c, row)
		if err != nil {
			return kept, rows, errorOfRow(row, err)
		}
		if result.Null {
			continue
		}
		kept = append(kept, int32(row))
		if rows != nil {
			appendRow(rows, table, result)
		}
	}
	return kept, rows, nil
}

// errorOfRow leaves storage.ErrRestart, which is no failure, as it is.
func errorOfRow(row int, err error) error {
	if errors.Is(err, storage.ErrRestart) {
		return err
	}
	return &rowError{row, pgerr.From(err)}
}

// beforeRow gives each trigger the new row that the one before it has returned. Its result is NULL if one skips the row.
func (ts *triggers) beforeRow(ctx context.Context, c rowChange, row int) (result types.Value, _ error) {
	current := ts.encode(c, row)
	for _, t := range ts.list {
		if t.event != c.event || !t.precedesRows() {
			continue
		}
		holds, err := ts.holdsOf(t, current)
		if err != nil {
			return types.Null, err
		}
		if !holds {
			continue
		}
		if result, err = ts.call(ctx, t, current); err != nil || result.Null {
			return types.Null, err
		}
		if c.new != nil {
			current.New = result
		}
	}
	if c.new == nil {
		return current.Old, nil
	}
	return current.New, nil
}

// holdsOf is trigger.holds for encoded rows.
func (ts *triggers) holdsOf(t *trigger, row TriggerRow) (bool, error) {
	if t.when == nil {
		return true, nil
	}
	table := ts.target.Table
	if ts.decoded.old == nil {
		ts.decoded = rowChange{old: emptyRows(table), new: emptyRows(table)}
		ts.decodedSides = ts.decoded.sides()
		ts.decodedSides.Rows = 1
	}
	ts.decoded.old.Clear()
	ts.decoded.new.Clear()
	appendRow(ts.decoded.old, table, row.Old)
	appendRow(ts.decoded.new, table, row.New)
	return t.holds(ts.decodedSides)
}

// withoutGenerated returns rows with NULL in their generated columns, which are computed after BEFORE triggers.
func withoutGenerated(table *catalog.Table, rows *vector.Batch) *vector.Batch {
	rows = beside(rows)
	for i := range table.Columns {
		if c := &table.Columns[i]; c.Generated {
			rows.Columns[i] = new(vector.Vector)
			rows.Columns[i].Fill(c.Type, types.Null, rows.Rows)
		}
	}
	return rows
}

// afterRows adds rows that have been changed to the transition tables, and queues their AFTER triggers.
func (ts *triggers) afterRows(c rowChange) error {
	if !ts.seesRows(c.event) || cmp.Or(c.new, c.old).Rows == 0 {
		return nil
	}
	if err := ts.queue.capture(ts.target, c); err != nil {
		return err
	}
	// due is a trigger with the rows that it has yet to be queued for.
	type due struct {
		firing *firing
		rows   []int32
	}
	var all []due
	sides := c.sides()
	for _, t := range ts.list {
		if !t.is(catalog.After, true, c.event) {
			continue
		}
		d := due{firing: ts.queue.firingOf(ts.target, t), rows: vector.Sequence(nil, sides.Rows)}
		if t.when != nil {
			var err error
			if d.rows, err = t.when.Select(sides); err != nil {
				return err
			}
		}
		all = append(all, d)
	}
	for row := range sides.Rows {
		for i := range all {
			d := &all[i]
			if len(d.rows) == 0 || int(d.rows[0]) != row {
				continue
			}
			d.rows = d.rows[1:]
			if err := ts.queue.add(d.firing, ts.encode(c, row)); err != nil {
				return err
			}
		}
	}
	return nil
}
