package modify

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
)

// upsert is INSERT ... ON CONFLICT of one batch. It goes in rounds: a row waits
// for the next if an earlier row of this one has its key, or if the stored row
// that it met changed before it was locked.
type upsert struct {
	*Operator
	proposed *vector.Batch
	// written collects the rows for RETURNING, and from has the input row of each.
	written *vector.Batch
	from    []int32
}

// The fates of a row in one round, besides meeting a stored row under the arbiter with some number.
const (
	inserted = -1 - iota
	postponed
)

func (o *Operator) upsert(proposed, input *vector.Batch) (err error) {
	ctx := o.ctx
	u := upsert{Operator: o, written: vector.NewBatch(len(o.values))}
	if u.proposed, err = o.writer.completeInserted(proposed); err != nil {
		return err
	}
	if o.writer.generated != nil {
		u.proposed = u.proposed.Clone() // updates use the expressions again
	}
	rows := vector.Sequence(nil, input.Rows)
	before := o.affected
	if o.node.OnConflict.Keyed {
		if rows, err = u.winners(); err != nil {
			return err
		}
	}
	for len(rows) > 0 {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if rows, err = u.round(ctx, rows); err != nil {
			return err
		}
	}
	if o.line >= 0 {
		o.affected = before + int64(input.Rows) // COPY counts the rows that it read
	}
	if o.node.OnConflict.Keyed {
		if err := o.keepTombstones(u.proposed); err != nil {
			return err
		}
	}
	order := orderOf(u.from)
	if len(order) == 0 {
		return nil
	}
	return o.yield(gather(u.written, order), gather(input, pick(u.from, order)))
}

// winners returns, for each record key, the batch's row with the greatest
// ordering value or, among equals, the last.
func (u *upsert) winners() ([]int32, error) {
	c, err := newClaim(u.writer.keys[:1], u.proposed)
	if err != nil {
		return nil, err
	}
	// best has, for each row, the winner among its key's rows so far.
	best := vector.Sequence(nil, u.proposed.Rows)
	lost := make([]bool, u.proposed.Rows)
	for row, previous := range c.earlier[0] {
		switch {
		case previous < 0:
		case u.writer.compareOrdering(u.proposed, row, u.proposed, int(best[previous])) >= 0:
			lost[best[previous]] = true
		default:
			lost[row], best[row] = true, best[previous]
		}
	}
	return where(len(lost), func(row int) bool { return !lost[row] }), nil
}

func (u *upsert) note(written *vector.Batch, from []int32) {
	if u.returns() {
		u.written.Append(written, nil)
		u.from = append(u.from, from...)
	} else {
		cmp.Or(u.root, u.Operator).affected += int64(written.Rows)
	}
}

// round returns the rows that are left for the next.
func (u *upsert) round(ctx context.Context, rows []int32) (left []int32, err error) {
	w := u.writer
	proposed := gather(u.proposed, rows)
	c, err := newClaim(w.keys, proposed)
	if err != nil {
		return nil, err
	}
	var fates []int
	var fresh []int32
	marked := w.tombstones(proposed)
	var ids []int64
	err = w.txn.ClaimKeys(ctx, w.table, c.probes, func(existing []*index.Matches) error {
		if fates, err = u.judge(c, existing, len(rows)); err != nil {
			return err
		}
		chosen := make([]bool, len(rows))
		for i := range chosen {
			// A tombstone that meets no row has nothing to do.
			chosen[i] = fates[i] == inserted && (marked == nil || !marked[i])
		}
		fresh = where(len(rows), func(i int) bool { return chosen[i] })
		if err := w.admit(c, existing, chosen, false); err != nil {
			return renumbered(err, rows)
		}
		ids, err = w.txn.InsertClaimed(ctx, w.table, gather(proposed, fresh), nil)
		if err != nil {
			return err
		}
		w.touch(ids)
		w.rights.noteInserted(ids)
		w.recheckLater(c, fresh, ids)
		return nil
	})
	if err == nil && len(fresh) > 0 {
		u.mustReplay = u.hasTombstones
		added := gather(proposed, fresh)
		u.note(added, pick(rows, fresh))
		err = w.inserted(ctx, ids, added)
	}
	for _, k := range u.node.OnConflict.Arbiters {
		if err != nil || u.onConflict == nil {
			break
		}
		if met := where(len(rows), func(i int) bool { return fates[i] == k }); len(met) > 0 {
			for _, i := range met {
				fates[i] = postponed
			}
			var done []int32
			done, err = u.updateAllMet(ctx, index.NewProbe(c.keys[k].Key, c.values[k], met), rows)
			for _, i := range done {
				fates[i] = k
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return pick(rows, where(len(rows), func(i int) bool { return fates[i] == postponed })), nil
}

func (u *upsert) judge(c *claim, existing []*index.Matches, rows int) ([]int, error) {
	fates := slices.Repeat([]int{inserted}, rows)
	for _, k := range u.node.OnConflict.Arbiters {
		for _, row := range existing[k].Probes {
			fates[row] = k
		}
		if u.writer.txn.Isolation() == storage.ReadCommitted {
			continue
		}
		ids, err := rowIDs(existing[k])
		if err == nil {
			err = u.writer.requireUnchanged(cmp.Or(c.keys[k].Across, u.writer.table), ids)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, k := range u.node.OnConflict.Arbiters {
		for row, other := range c.earlier[k] {
			if other >= 0 && (fates[row] == inserted || u.onConflict != nil) {
				fates[row] = postponed
			}
		}
	}
	return fates, u.judgeConflicts(c, fates)
}

// updateAllMet applies DO UPDATE to the stored rows that a probe finds, in whichever
// partitions its key reaches. It returns the probe's rows that found one.
func (u *upsert) updateAllMet(ctx context.Context, probe *index.Probe, rows []int32) (done []int32, _ error) {
	across := probe.Key().Across
	if across == nil {
		return u.updateMet(ctx, u.Operator, probe, rows)
	}
	u.root.writer.hasMovedRows = true // to RETURNING, which gets the rows from this leaf
	met, err := u.writer.lockMatches(ctx, across, probe, lock.ForNoKeyUpdate)
	if err != nil {
		return nil, err
	}
	defer met.snapshot.Close()
	if len(met.ids) == 0 {
		return nil, nil
	}
	err = u.root.writer.eachHolder(met, vector.Sequence(nil, len(met.ids)), func(holder *writer, matches []int32) error {
		leaf, err := u.root.leafOperator(holder.target.Partitions.Node)
		if err != nil {
			return err
		}
		found, err := u.updateMet(ctx, leaf, probe.Among(pick(met.Probes, matches)), rows)
		done = append(done, found...)
		return err
	})
	return done, err
}

// updateMet is updateAllMet for the rows in one operator's table.
func (u *upsert) updateMet(ctx context.Context, holder *Operator, probe *index.Probe, rows []int32) ([]int32, error) {
	w := holder.writer
	met, err := w.lockMatches(ctx, w.table, probe, lock.ForNoKeyUpdate)
	if err != nil {
		return nil, err
	}
	defer met.snapshot.Close()
	if err := w.requireUnchanged(w.table, met.ids); err != nil || len(met.ids) == 0 {
		return nil, err
	}
	if !u.node.OnConflict.Keyed && slices.ContainsFunc(met.ids, w.hasTouched) {
		return nil, errAffectedTwice("ON CONFLICT DO UPDATE").
			Hint("Ensure that no rows proposed for insertion within the same command have duplicate constrained values.")
	}
	stored, done, err := w.read(met.Matches, w.allColumns())
	if err != nil {
		return nil, err
	}
	from := pick(rows, done)
	if err := w.enforcePolicies(logical.RowToUpdate, stored); err != nil {
		return nil, renumbered(err, from)
	}
	changing, values, err := holder.onConflict.apply(beside(stored, w.rowsFrom(u.writer, gather(u.proposed, from))))
	if err != nil || len(changing) == 0 {
		return done, err
	}
	ids := pick(pick(met.ids, orderOf(met.Probes)), changing)
	if u.node.OnConflict.Keyed {
		replaced := ids
		if marked := w.tombstones(values); marked != nil {
			live, _ := split(marked)
			replaced = pick(ids, live)
		}
		if err := w.rights.check(w.rights.noReplace, replaced); err != nil {
			return nil, err
		}
	}
	w.touch(ids)
	from = pick(from, changing)
	updated, err := w.updateRows(ctx, ids, values, false)
	if err == nil {
		err = w.enforcePolicies(logical.UpdatedRow, updated.rows)
	}
	if err != nil {
		return nil, renumbered(err, from)
	}
	// Where a trigger could skip a row, there is only one.
	if updated.rows != nil {
		u.note(u.writer.rowsFrom(w, updated.rows), from)
	}
	return done, nil
}

func errAffectedTwice(command string) *pgerr.Error {
	return pgerr.New(pgerr.CardinalityViolation, "%s command cannot affect row a second time", command)
}
