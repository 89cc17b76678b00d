package modify

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
)

// A tombstone is a row of a keyed table whose delete marker is true. It stands
// for the deletion of its key: it is never stored, and keeps no rule but that it has a key.

// tombstones reports which rows are tombstones, or returns nil if none is.
func (w *writer) tombstones(rows *vector.Batch) []bool {
	if w.target.DeleteMarker == 0 {
		return nil
	}
	marker := rows.Columns[slices.Index(w.target.Row, w.target.DeleteMarker)]
	marked := make([]bool, rows.Rows)
	for i := range marked {
		marked[i] = !marker.IsNull(i) && marker.Value(i, nil).IsTrue()
	}
	if !slices.Contains(marked, true) {
		return nil
	}
	return marked
}

// split returns the places of the rows to be stored, and those of the tombstones.
func split(marked []bool) (live, dead []int32) {
	live = where(len(marked), func(i int) bool { return !marked[i] })
	dead = where(len(marked), func(i int) bool { return marked[i] })
	return live, dead
}

// deleteMarked deletes those of some locked rows whose new version is a tombstone, and returns the others.
func (w *writer) deleteMarked(ctx context.Context, ids []int64, rows *vector.Batch) ([]int64, *vector.Batch, error) {
	marked := w.tombstones(rows)
	if marked == nil {
		return ids, rows, nil
	}
	live, dead := split(marked)
	return pick(ids, live), gather(rows, live), w.deleteByTombstone(ctx, pick(ids, dead))
}

func (w *writer) deleteByTombstone(ctx context.Context, ids []int64) error {
	if err := w.rights.check(w.rights.noDelete, ids); err != nil {
		return err
	}
	if _, err := w.lockRows(ctx, w.table, slices.Sorted(slices.Values(ids)), lock.ForUpdate, lock.Wait); err != nil {
		return err
	}
	if err := w.enforcePoliciesOnStored(logical.RowToDelete, ids); err != nil {
		return err
	}
	_, err := w.deleteRows(ctx, ids, false)
	return err
}

// deleteKeys deletes each stored row that has a tombstone's key and loses to it, given how their ordering
// values compare. It returns the tombstones that deleted one.
func (w *writer) deleteKeys(ctx context.Context, tombstones *vector.Batch, loses func(id int64, order int) bool) (done []int32, err error) {
	key := w.keys[0]
	values, err := key.of(tombstones)
	if err != nil {
		return nil, err
	}
	met, err := w.lockMatches(ctx, w.table, index.NewProbe(key.Key, values, nil), lock.ForNoKeyUpdate)
	if err != nil {
		return nil, err
	}
	defer met.snapshot.Close()
	if err := w.requireUnchanged(w.table, met.ids); err != nil || len(met.ids) == 0 {
		return nil, err
	}
	stored, probes, err := w.read(met.Matches, w.allColumns())
	if err != nil {
		return nil, err
	}
	var ids []int64
	var chosen idset.Set
	for i, id := range pick(met.ids, orderOf(met.Probes)) {
		if loses(id, w.compareOrdering(stored, i, tombstones, int(probes[i]))) && chosen.Add(id) {
			ids = append(ids, id)
			done = append(done, probes[i])
		}
	}
	if ids == nil {
		return nil, nil
	}
	w.touch(ids)
	return done, w.deleteByTombstone(ctx, ids)
}

// compareOrdering compares two rows by the ordering field, in which NULL is least. Without one, all rows tie.
func (w *writer) compareOrdering(a *vector.Batch, i int, b *vector.Batch, j int) int {
	at := w.table.Position(w.table.Keyed.Ordering)
	if at < 0 {
		return 0
	}
	x := a.Columns[at].Value(i, nil)
	y := b.Columns[at].Value(j, nil)
	if x.Null || y.Null {
		return vector.Bit(y.Null) - vector.Bit(x.Null)
	}
	return w.table.Columns[at].Type.Underlying().Compare(x, y)
}

// insertMarked is insert for rows among which are tombstones, as MERGE may insert.
func (o *Operator) insertMarked(rows, input *vector.Batch, marked []bool) error {
	live, dead := split(marked)
	done, err := o.writer.deleteKeys(o.ctx, gather(rows, dead), func(_ int64, order int) bool { return order <= 0 })
	if err == nil && len(live) > 0 {
		err = o.writer.insert(o.ctx, gather(rows, live))
	}
	written := slices.Sorted(slices.Values(slices.Concat(live, pick(dead, done))))
	if err != nil || len(written) == 0 {
		return err
	}
	return o.yield(gather(rows, written), gather(input, written))
}

// keepTombstones remembers those among a batch's rows for replayTombstones.
func (o *Operator) keepTombstones(rows *vector.Batch) error {
	marked := o.writer.tombstones(rows)
	if marked == nil || o.node.Table.Keyed.Ordering == 0 {
		return nil
	}
	_, dead := split(marked)
	o.hasTombstones = true
	return o.tombstones.add(gather(rows, dead))
}

// replayTombstones deletes the rows that the statement inserted after a tombstone with a
// greater ordering value. They would have lost to it in its own batch, but found no row to lose to.
func (o *Operator) replayTombstones() error {
	o.line = -1 // the rows have lost their lines
	for {
		rows, err := o.tombstones.next()
		if rows == nil || err != nil {
			return err
		}
		err = o.inSteps(rows, func(step *vector.Batch) error {
			_, err := o.writer.deleteKeys(o.ctx, step, func(id int64, order int) bool { return order < 0 && o.writer.hasTouched(id) })
			return err
		})
		if err != nil {
			return err
		}
	}
}

// Authorizer is a function.Env that knows the privileges of the role that is writing.
type Authorizer interface {
	Require(logical.Need) error
}

// rights is what a statement may do to the rows that a keyed table has, besides what it says it does.
type rights struct {
	// noReplace and noDelete are the errors if it may not.
	noReplace, noDelete error
	// inserted has the statement's own rows, which it may always replace or delete.
	inserted idset.Set
}

func newRights(env function.Env, node *logical.Modify) rights {
	require := func(needs []logical.Need) error {
		authorizer, ok := env.(Authorizer)
		for _, need := range needs {
			if !ok {
				return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for table %s", node.Table.Name)
			}
			if err := authorizer.Require(need); err != nil {
				return err
			}
		}
		return nil
	}
	var r rights
	if err := require(node.ToReplace); err != nil {
		r.noReplace = pgerr.From(err).Detail("Replacing a row of a keyed table takes the UPDATE privilege.")
	}
	if err := require(node.ToDelete); err != nil {
		r.noDelete = pgerr.From(err).Detail("Deleting a row by _hoodie_is_deleted takes the DELETE privilege.")
	}
	return r
}

func (r *rights) noteInserted(ids []int64) {
	if r.noReplace == nil && r.noDelete == nil {
		return
	}
	for _, id := range ids {
		r.inserted.Add(id)
	}
}

// check returns the denial, unless all the rows are the statement's own.
func (r *rights) check(denial error, ids []int64) error {
	if denial != nil && slices.ContainsFunc(ids, func(id int64) bool { return !r.inserted.Has(id) }) {
		return denial
	}
	return nil
}
