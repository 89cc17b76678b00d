package modify

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
)

// An exclusion constraint is enforced as a unique key whose probes find the rows that conflict. Conflict
// is not transitive, and a row need not conflict with itself, so here rows are told apart by their ids.

// exclusionOf returns how storage finds the rows that an exclusion constraint's index forbids.
func exclusionOf(c *eval.Context, bound *logical.IndexKey) *index.Exclusion {
	x := new(index.Exclusion)
	for i, key := range bound.Index.Keys {
		switch {
		case key.Operator == "=":
			x.Equal = append(x.Equal, i)
		case key.Operator != "<>" && x.Span == nil:
			x.Span = types.SpanOf(bound.Exprs[i].Type())
			x.Spanned = i
		}
	}
	conflict := eval.Compile(c, bound.Conflict, bound.Pair)
	x.Conflicts = func(pairs *vector.Batch) ([]int32, error) {
		// Each side ends in the mark of a partial index.
		width := len(bound.Exprs)
		left, right := pairs.Columns[:width], pairs.Columns[width+1:][:width]
		return conflict.Select(&vector.Batch{Rows: pairs.Rows, Columns: slices.Concat(left, right)})
	}
	return x
}

// conflict is a row of a batch, and the key's values in a row that it conflicts with.
type conflict struct {
	row      int32
	existing []*vector.Vector
}

// storedConflict returns the conflict that is one of a lookup's matches.
func storedConflict(key *uniqueKey, matches *index.Matches, match int) (*conflict, error) {
	// Matches in other partitions are read by the columns of the table above them all.
	reads, err := matches.Read(catalog.MapColumns(key.table, cmp.Or(key.Across, key.table)).All(key.Reads)...)
	if err != nil {
		return nil, err
	}
	values, err := key.Compute(gather(reads, []int32{int32(match)}))
	return &conflict{matches.Probes[match], values}, err
}

// conflicts returns the chosen rows that exclusion k forbids, or only the first, with that one's conflict.
func (c *claim) conflicts(k int, existing *index.Matches, chosen []bool, all bool) (rows []int32, first *conflict, err error) {
	counts := func(row int32) bool { return chosen == nil || chosen[row] }
	matchOf := map[int32]int{}
	for match, row := range existing.Probes {
		matchOf[row] = match
	}
	for row := range int32(c.values[k][0].Len()) {
		if !counts(row) {
			continue
		}
		match, isStored := matchOf[row]
		earlier := int32(-1)
		if !isStored {
			if earlier, err = c.probes[k].EarlierConflict(row, counts); err != nil {
				return nil, nil, err
			}
		}
		switch {
		case !isStored && earlier < 0:
		case all:
			rows = append(rows, row)
		case isStored:
			first, err = storedConflict(c.keys[k], existing, match)
			return nil, first, err
		default:
			return nil, &conflict{row, copyOf(c.values[k], []int32{earlier}).Columns}, nil
		}
	}
	return rows, nil, nil
}

// recheckLater checks a claim's suspects again when the statement ends. The chosen rows were stored under ids.
func (w *writer) recheckLater(c *claim, chosen []int32, ids []int64) {
	for k, rows := range c.suspects {
		if rows == nil {
			continue
		}
		key := c.keys[k]
		suspects := sliceutil.Map(rows, func(row int32) int64 {
			if chosen == nil {
				return ids[row]
			}
			place, _ := slices.BinarySearch(chosen, row)
			return ids[place]
		})
		w.later(task{deferrable: key.constraint, run: func(ctx context.Context) error { return w.recheck(ctx, key, suspects) }})
	}
}

// recheck fails if one of some rows is still there, and conflicts with another.
func (w *writer) recheck(ctx context.Context, key *uniqueKey, ids []int64) error {
	rows, found, err := w.fetch(ids, w.allColumns())
	if err != nil || len(found) == 0 {
		return err
	}
	// The key is compiled again, since that of a statement that has ended counts as cancelled.
	ws := newWriters(Env{Statement: w.Statement, Eval: &eval.Context{Ctx: ctx, Env: w.eval.Env}})
	key = newUniqueKey(ws.keyEval, w.target, &w.target.Keys[slices.Index(w.keys, key)])
	values, err := key.of(rows)
	if err != nil {
		return err
	}
	probes := []*index.Probe{index.NewProbe(key.Key, values, nil)}
	return ws.txn.ClaimKeys(ctx, w.table, probes, func(existing []*index.Matches) error {
		met, err := conflictWithOther(key, existing[0], pick(ids, found))
		if met == nil || err != nil {
			return err
		}
		return w.exclusionError(key, values, met)
	})
}

// conflictWithOther returns the first conflict of some stored rows with any but themselves, or nil.
func conflictWithOther(key *uniqueKey, matches *index.Matches, ids []int64) (*conflict, error) {
	matched, err := rowIDs(matches)
	if err != nil {
		return nil, err
	}
	first := -1
	for i, row := range matches.Probes {
		if matched[i] != ids[row] && (first < 0 || row < matches.Probes[first]) {
			first = i
		}
	}
	if first < 0 {
		return nil, nil
	}
	return storedConflict(key, matches, first)
}

// showConflict prints the two keys of a conflict, for the start of a sentence and for its middle.
func (w *writer) showConflict(key *uniqueKey, values []*vector.Vector, met *conflict) (own, other string) {
	own = key.show(w.eval.Env, values, met.row)
	other = key.show(w.eval.Env, met.existing, 0)
	return own, strings.Replace(other, "Key", "key", 1)
}

func (w *writer) exclusionError(key *uniqueKey, values []*vector.Vector, met *conflict) *pgerr.Error {
	own, other := w.showConflict(key, values, met)
	err := pgerr.New(pgerr.ExclusionViolation, `conflicting key value violates exclusion constraint "%s"`, key.index.Name).
		Detail("%s conflicts with existing %s.", own, other)
	return w.naming(err, w.table, key.index.Name)
}

func (w *writer) validateExclusion(key *uniqueKey) error {
	return w.scan(append(slices.Clip(key.Reads), catalog.RowID), func(b *vector.Batch) error {
		last := len(key.Reads)
		values, err := key.Compute(&vector.Batch{Rows: b.Rows, Columns: b.Columns[:last]})
		if err != nil {
			return err
		}
		matches, err := w.snapshot.Lookup(cmp.Or(key.Across, w.table), index.NewProbe(key.Key, values, nil))
		if err != nil {
			return err
		}
		met, err := conflictWithOther(key, matches, b.Columns[last].Words)
		if met == nil || err != nil {
			return err
		}
		own, other := w.showConflict(key, values, met)
		failure := pgerr.New(pgerr.ExclusionViolation, `could not create exclusion constraint "%s"`, key.index.Name).
			Detail("%s conflicts with %s.", own, other)
		return w.naming(failure, w.table, key.index.Name)
	})
}

// judgeConflicts gives each row that is to be inserted the fate of the arbiter, if any, under which it conflicts with
// an earlier row that is. It waits for the next round if the earlier one does.
func (u *upsert) judgeConflicts(c *claim, fates []int) error {
	mayBeInserted := func(row int32) bool { return fates[row] == inserted || fates[row] == postponed }
	for row := range int32(len(fates)) {
		for _, k := range u.node.OnConflict.Arbiters {
			if c.keys[k].Exclusion == nil || fates[row] != inserted {
				continue
			}
			earlier, err := c.probes[k].EarlierConflict(row, mayBeInserted)
			switch {
			case err != nil:
				return err
			case earlier < 0:
			case fates[earlier] == inserted:
				fates[row] = k
			default:
				fates[row] = postponed
			}
		}
	}
	return nil
}
