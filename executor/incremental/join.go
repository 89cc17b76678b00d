package incremental

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

const left, right = 0, 1

// join keeps the rows of both sides by key. A side whose rows appear by whether
// they have a match, as in an outer or a semi join, keeps each one's count of matches.
type join struct {
	kind logical.JoinKind
	keys [2][]logical.Expr
	// nullsMatch marks the keys that are compared by IS NOT DISTINCT FROM.
	nullsMatch []bool
	residual   logical.Expr // may be nil
	kept       [2][]logical.ColumnID
}

// countsMatches reports whether a side's rows appear on their own.
func (j *join) countsMatches(side int) bool {
	return j.kind == logical.FullJoin || side == left && j.kind != logical.InnerJoin
}

// onlyExists reports whether all that matters of a side is whether a key has a row.
func (j *join) onlyExists(side int) bool {
	return side == right && !j.kind.KeepsRight() && j.residual == nil
}

// joining is a join at work.
type joining struct {
	*join
	rows [2]*handle
	emit func(weight int64, pieces ...[]byte) error

	test  *eval.Expr
	pairs *rowBuffer
}

func (j *join) run(r *run, n *node, emit sink) error {
	out := newRowBuffer(r.typesOf(n.columns), emit)
	w := &joining{join: j, rows: [2]*handle{r.newHandle(), r.newHandle()}, emit: out.add}
	if j.residual != nil {
		both := slices.Concat(j.kept[left], j.kept[right])
		w.test, w.pairs = eval.Compile(r.Eval, j.residual, both), newRowBuffer(r.typesOf(both), nil)
	}
	// A row that loses one match and gains another passes through having none, which must not show.
	netted := r.newShuffle()
	defer netted.close()
	if j.kind != logical.InnerJoin {
		w.emit = func(weight int64, pieces ...[]byte) error { return netted.add(nil, slices.Concat(pieces...), weight) }
	}
	var records [2]*shuffle
	for side := range records {
		records[side] = r.newShuffle()
		defer records[side].close()
		if err := w.collect(r, side, n.inputs[side], records[side]); err != nil {
			return err
		}
	}
	// Rows go before any come, so every pair is one that was or will be.
	for _, sign := range []int64{-1, 1} {
		for side := range records {
			err := records[side].eachKey(sign, func(key []byte, entries []entry, _ bool) error { return w.change(side, key, entries) })
			if err != nil {
				return err
			}
		}
	}
	if err := netted.each(func(_, row []byte, weight int64) error { return out.add(weight, row) }); err != nil {
		return err
	}
	return out.flush()
}

func (w *joining) collect(r *run, side int, input *node, records *shuffle) error {
	keyTypes := make([]types.T, len(w.nullsMatch))
	for i, e := range w.keys[side] {
		keyTypes[i] = e.Type().Underlying().Plain()
	}
	selector, exprs := newKeySelector(keyTypes), eval.CompileAll(r.Eval, w.keys[side], input.columns)
	var body []byte
	return r.pull(input, func(c change) error {
		keys, err := evalAll(exprs, c.Batch)
		if err != nil {
			return err
		}
		selector.load(keys)
		kept := columnsOf(c.Batch, input.columns, w.kept[side])
		for row := 0; row < c.Rows && err == nil; row++ {
			if body = appendExact(body[:0], kept, row); w.canMatch(keys, row) {
				err = records.add(selector.key(row), body, c.weights[row])
			} else {
				err = w.alone(side, body, false, c.weights[row])
			}
		}
		return err
	})
}

func (j *join) canMatch(keys []*vector.Vector, row int) bool {
	for i, v := range keys {
		if v.IsNull(row) && !j.nullsMatch[i] {
			return false
		}
	}
	return true
}

// alone emits what a row yields besides its pairs.
func (w *joining) alone(side int, row []byte, matched bool, weight int64) error {
	switch {
	case !w.countsMatches(side) || matched != (w.kind == logical.SemiJoin):
		return nil
	case !w.kind.KeepsRight():
		return w.emit(weight, row)
	}
	return w.pair(side, row, nullRow(len(w.kept[1-side])), weight)
}

func (w *joining) pair(side int, row, other []byte, weight int64) error {
	if side == right {
		row, other = other, row
	}
	return w.emit(weight, row, other)
}

func matchesOf(payload []byte) int64 {
	matches, _ := binary.Varint(payload)
	return matches
}

// change applies some rows of one side, which share a key and a sign.
func (w *joining) change(side int, key []byte, entries []entry) error {
	own, matches := w.rows[side], make([]int64, len(entries))
	if w.onlyExists(side) {
		before, _, err := own.count(key, nil, nil, entries[0].weight)
		if err != nil || before != 0 && before+entries[0].weight != 0 {
			return err
		}
		entries[0].weight = min(max(entries[0].weight, -1), 1)
	}
	err := w.rows[1-side].eachPage(key, max((vector.BatchRows-1)/len(entries), 64), func(others []storage.StateEntry) (bool, error) {
		return true, w.meet(side, key, entries, others, matches)
	})
	for i := 0; i < len(entries) && err == nil && !w.onlyExists(side); i++ {
		var payload []byte
		if w.countsMatches(side) {
			payload = binary.AppendVarint(nil, matches[i])
		}
		if _, _, err = own.count(key, entries[i].body, payload, entries[i].weight); err == nil {
			err = w.alone(side, entries[i].body, matches[i] > 0, entries[i].weight)
		}
	}
	return err
}

// meet pairs changed rows with stored rows of the other side, and adds to each one's matches.
func (w *joining) meet(side int, key []byte, entries []entry, others []storage.StateEntry, matches []int64) error {
	passes, err := w.passing(side, entries, others)
	for o := 0; o < len(others) && err == nil; o++ {
		other, gained := others[o], int64(0)
		copies, payload := countOf(other.Value)
		if w.onlyExists(1 - side) {
			copies = 1
		}
		for i, e := range entries {
			if passes != nil && !passes[o*len(entries)+i] {
				continue
			}
			if matches[i], gained = matches[i]+copies, gained+e.weight; w.kind.KeepsRight() && err == nil {
				err = w.pair(side, e.body, other.Key, e.weight*copies)
			}
		}
		if err != nil || gained == 0 || !w.countsMatches(1-side) {
			continue
		}
		before := matchesOf(payload)
		err = w.rows[1-side].replace(key, other.Key, other.Value, counted(copies, binary.AppendVarint(nil, before+gained)))
		if had, has := before > 0, before+gained > 0; had != has && err == nil {
			err = cmp.Or(w.alone(1-side, other.Key, had, -copies), w.alone(1-side, other.Key, has, copies))
		}
	}
	return err
}

// passing says of each stored row and each changed one whether they pass the residual condition. It is nil if there is none.
func (w *joining) passing(side int, entries []entry, others []storage.StateEntry) (passes []bool, err error) {
	if w.test == nil {
		return nil, nil
	}
	passes = make([]bool, len(entries)*len(others))
	done := 0
	w.pairs.emit = func(c change) error {
		rows, err := w.test.Select(c.Batch)
		for _, row := range rows {
			passes[done+int(row)] = true
		}
		done += c.Rows
		return err
	}
	for i := 0; i < len(passes) && err == nil; i++ {
		pair := [2][]byte{entries[i%len(entries)].body, others[i/len(entries)].Key}
		err = w.pairs.add(1, pair[side], pair[1-side])
	}
	return passes, cmp.Or(err, w.pairs.flush())
}
