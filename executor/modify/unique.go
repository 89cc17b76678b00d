package modify

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
)

// uniqueKey is a unique index or that of an exclusion constraint, ready to be enforced.
type uniqueKey struct {
	tableKey
	index      *catalog.Index
	constraint *catalog.Constraint // not deferrable, for a bare index
}

func newUniqueKey(c *eval.Context, target *logical.Target, bound *logical.IndexKey) *uniqueKey {
	key := &uniqueKey{tableKey: indexKey(c, target, bound), index: bound.Index, constraint: cmp.Or(bound.Constraint, &catalog.Constraint{})}
	key.labels = bound.Labels
	key.Across = bound.Across
	if bound.Index.NullsNotDistinct {
		key.NullsEqual = len(bound.Exprs)
	}
	return key
}

// claim is a batch's values of some unique keys.
type claim struct {
	keys   []*uniqueKey
	values [][]*vector.Vector
	probes []*index.Probe
	// earlier has, for each key, the previous row with the same value; see index.Probe.Repeats.
	earlier [][]int32
	// suspects has, for each exclusion, the rows that were admitted in spite of a conflict.
	suspects [][]int32
}

func newClaim(keys []*uniqueKey, rows *vector.Batch) (*claim, error) {
	c := &claim{keys: keys, suspects: make([][]int32, len(keys))}
	for _, key := range keys {
		values, err := key.of(rows)
		if err != nil {
			return nil, err
		}
		probe := index.NewProbe(key.Key, values, nil)
		c.values = append(c.values, values)
		c.probes = append(c.probes, probe)
		c.earlier = append(c.earlier, probe.Repeats())
	}
	return c, nil
}

// duplicates returns the rows whose value of key k is in a stored row or an
// earlier one. Only the chosen rows count, or all if chosen is nil.
func (c *claim) duplicates(k int, existing *index.Matches, chosen []bool) []int32 {
	counts := func(row int32) bool { return chosen == nil || chosen[row] }
	rows := slices.Clone(existing.Probes)
	for row, other := range c.earlier[k] {
		for other >= 0 && counts(int32(row)) && !counts(other) {
			other = c.earlier[k][other]
		}
		if other >= 0 {
			rows = append(rows, int32(row))
		}
	}
	slices.Sort(rows)
	return slices.DeleteFunc(slices.Compact(rows), func(row int32) bool { return !counts(row) })
}

// store writes rows, with their old ids if they are updated, and enforces the given keys.
func (w *writer) store(ctx context.Context, rows *vector.Batch, ids []int64, keys []*uniqueKey) ([]int64, error) {
	if len(keys) == 0 {
		return w.txn.Insert(ctx, w.table, rows, ids)
	}
	c, err := newClaim(keys, rows)
	if err != nil {
		return nil, err
	}
	err = w.txn.ClaimKeys(ctx, w.table, c.probes, func(existing []*index.Matches) (err error) {
		if err = w.admit(c, existing, nil, ids != nil || w.lenient); err == nil {
			ids, err = w.txn.InsertClaimed(ctx, w.table, rows, ids)
		}
		return err
	})
	if err == nil {
		w.recheckLater(c, nil, ids)
	}
	return ids, err
}

// admit fails on a duplicate among the chosen rows, unless the statement may yet remove it.
func (w *writer) admit(c *claim, existing []*index.Matches, chosen []bool, updating bool) error {
	var first *rowError
	for k, key := range c.keys {
		mayRecover := updating || key.constraint.Deferrable
		if key.Exclusion != nil {
			suspects, met, err := c.conflicts(k, existing[k], chosen, mayRecover)
			if err != nil {
				return err
			}
			c.suspects[k] = suspects
			if met != nil && (first == nil || int(met.row) < first.row) {
				first = &rowError{int(met.row), w.exclusionError(key, c.values[k], met)}
			}
			continue
		}
		switch rows := c.duplicates(k, existing[k], chosen); {
		case len(rows) == 0:
		case mayRecover:
			suspects := copyOf(c.values[k], rows).Columns
			w.later(task{deferrable: key.constraint, run: func(ctx context.Context) error {
				row, err := w.findDuplicate(ctx, key, suspects)
				if row >= 0 {
					return w.duplicateError(key, suspects, row)
				}
				return err
			}})
		case first == nil || int(rows[0]) < first.row:
			first = &rowError{int(rows[0]), w.duplicateError(key, c.values[k], rows[0])}
		}
	}
	if first != nil {
		return first
	}
	return nil
}

// findDuplicate returns one of the values that several stored rows have, or -1.
func (w *writer) findDuplicate(ctx context.Context, key *uniqueKey, values []*vector.Vector) (row int32, err error) {
	row = -1
	probes := []*index.Probe{index.NewProbe(key.Key, values, nil)}
	err = w.txn.ClaimKeys(ctx, w.table, probes, func(existing []*index.Matches) error {
		row = firstRepeated(existing[0].Probes)
		return nil
	})
	return row, err
}

// firstRepeated returns the least number that a list has twice, or -1.
func firstRepeated(list []int32) int32 {
	list = slices.Sorted(slices.Values(list))
	for i := 1; i < len(list); i++ {
		if list[i] == list[i-1] {
			return list[i]
		}
	}
	return -1
}

func (w *writer) duplicateError(key *uniqueKey, values []*vector.Vector, row int32) *pgerr.Error {
	err := pgerr.New(pgerr.UniqueViolation, `duplicate key value violates unique constraint "%s"`, key.index.Name)
	if mayRead(w.eval.Env, w.table, key.columns) {
		err = err.Detail("%s already exists.", key.show(w.eval.Env, values, row))
	}
	return w.naming(err, w.table, key.index.Name)
}
