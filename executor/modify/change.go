package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/lock"
)

// The targets of an UPDATE, DELETE or MERGE are locked in id order, so that two
// statements do not deadlock by meeting the same rows on different segments
// first. These bound how many are ordered together.
const (
	maxTargetRows  = 1 << 17
	maxTargetBytes = 16 << 20
)

func (o *Operator) collect(input *vector.Batch) error {
	if o.targets == nil {
		o.targets = vector.NewBatch(len(input.Columns))
	}
	o.targets.Append(input, nil)
	if !o.env.Immediate && o.targets.Rows < maxTargetRows && o.targets.Size() < maxTargetBytes {
		return nil
	}
	return o.changeTargets()
}

func (o *Operator) changeTargets() error {
	all := o.targets
	o.targets = nil
	if o.writer.table.IsPartitioned() {
		return o.changeLeaves(all, orderOf(all.Columns[o.rowID].Words))
	}
	return o.changeRows(all, orderOf(all.Columns[o.rowID].Words))
}

// changeRows takes some rows of input, in rising order of id.
func (o *Operator) changeRows(all *vector.Batch, ordered []int32) error {
	byCommand := [logical.Merge][]int32{}
	for _, row := range ordered {
		command := o.commandOf(all, int(row))
		// Row by row, updates and deletes take their turns as they come.
		if o.stepRows == 1 && command == logical.Delete {
			command = logical.Update
		}
		byCommand[command] = append(byCommand[command], row)
	}
	slices.Sort(byCommand[logical.Insert])
	for _, command := range []logical.Command{logical.Delete, logical.Update, logical.Insert} {
		for rows := range slices.Chunk(byCommand[command], o.stepRows) {
			var err error
			switch step := gather(all, rows); {
			case o.ctx.Err() != nil:
				err = context.Cause(o.ctx)
			case command == logical.Insert:
				err = o.insertRows(step, o.insert)
			default:
				err = o.change(o.commandOf(step, 0), step)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// change updates or deletes the rows that a batch of input names, in rising order of id.
func (o *Operator) change(command logical.Command, input *vector.Batch) error {
	w := o.writer
	if fresh := w.touch(input.Columns[o.rowID].Words); len(fresh) < input.Rows {
		if o.node.Command == logical.Merge {
			return errAffectedTwice("MERGE").Hint("Ensure that not more than one source row matches any one target row.")
		}
		input = gather(input, fresh)
	}
	ids := input.Columns[o.rowID].Words
	if err := w.requireUntouched(ids, w.snapshot.Mark(), command.Event()); err != nil {
		return err
	}
	mode := lock.ForNoKeyUpdate
	if command == logical.Delete {
		mode = lock.ForUpdate
	}
	if _, err := w.lockRows(o.ctx, w.table, ids, mode, lock.Wait); err != nil {
		return err
	}
	changed, err := w.snapshot.Changed(w.table, ids)
	if err != nil {
		return err
	}
	if len(changed) > 0 {
		if o.node.Recheck == nil || w.txn.Isolation() != storage.ReadCommitted {
			return w.conflictOn(w.table, ids[changed[0]])
		}
		if err := o.changeNewest(command, gather(input, changed)); err != nil {
			return err
		}
		input = gather(input, where(input.Rows, func(i int) bool {
			_, found := slices.BinarySearch(changed, int32(i))
			return !found
		}))
	}
	return o.apply(command, input, project(input, o.values))
}

// changeNewest judges rows again by their newest version, as READ COMMITTED does.
func (o *Operator) changeNewest(command logical.Command, input *vector.Batch) error {
	newest, found, err := o.writer.fetch(input.Columns[o.rowID].Words, o.writer.allColumns())
	if err == nil && len(found) < input.Rows && o.root != nil {
		return storage.ErrRestart // a row that is gone from its leaf may have moved to another
	}
	if err != nil || len(found) == 0 {
		return err
	}
	if o.recheck == nil {
		o.recheck = compileAssignment(o.env.Eval, o.node.Recheck)
	}
	rows, values, err := o.recheck.apply(newest)
	if err != nil {
		return err
	}
	return o.apply(command, gather(input, pick(found, rows)), values)
}

func (o *Operator) apply(command logical.Command, input, values *vector.Batch) (err error) {
	if input.Rows == 0 {
		return nil
	}
	ids := input.Columns[o.rowID].Words
	var done changed
	if command == logical.Delete {
		done, err = o.delete(ids)
	} else {
		done, err = o.update(ids, values)
	}
	if err != nil || done.rows == nil {
		return err
	}
	return o.yield(done.rows, done.among(input))
}

func (o *Operator) delete(ids []int64) (changed, error) {
	if err := o.writer.enforcePoliciesOnStored(logical.RowToDelete, ids); err != nil {
		return changed{}, err
	}
	return o.writer.deleteRows(o.ctx, ids, len(o.node.Returning) > 0)
}

func (o *Operator) update(ids []int64, values *vector.Batch) (changed, error) {
	if err := o.writer.enforcePoliciesOnStored(logical.RowToUpdate, ids); err != nil {
		return changed{}, err
	}
	done, err := o.writer.updateRows(o.ctx, ids, values, o.keepsKeys())
	if err != nil {
		return done, err
	}
	return done, o.writer.enforcePolicies(logical.UpdatedRow, done.rows)
}

// keepsKeys reports whether an UPDATE is known to set no column of a unique or a foreign key.
func (o *Operator) keepsKeys() bool {
	a, w := o.node.Recheck, o.writer
	return a != nil && !slices.ContainsFunc(w.watched, func(at int) bool {
		old, ok := a.Values[at].(*logical.Column)
		return !ok || old.ID != a.Reads[at] || w.table.Columns[at].Generated
	})
}
