package incremental

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const left, right = 0, 1

// join keeps the rows of both sides by key. A side whose rows appear by whether
// they have a match, as in an outer or a semi join, keeps each one's count of matches.
type join struct {
	kind logical.JoinKind
	keys [2][]logical.Expr
	// nullsMatch marks the keys that are compared by IS NOT DISTINCT FROM.
	nullsMatch []bool
	isWindow   []bool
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
	rows [2]mapState
	// counts takes the place of the rows of a side of which only their existence matters.
	counts *valueState
	emit   func(weight int64, pieces ...[]byte) error
	// emitting is for the shards of a build, which collect side by side.
	emitting sync.Mutex

	test  *eval.Expr
	pairs *rowBuffer
}

func (j *join) run(r *run, n *node, emit sink) error {
	out := newRowBuffer(r.typesOf(n.columns), emit)
	w := &joining{join: j, rows: [2]mapState{r.newMapState(), r.newMapState()}, counts: r.newValueState(), emit: out.add}
	if j.residual != nil {
		both := slices.Concat(j.kept[left], j.kept[right])
		w.test = eval.Compile(r.Eval, j.residual, both)
		w.pairs = newRowBuffer(r.typesOf(both), nil)
	}
	// A row that loses one match and gains another passes through having none, which must not show.
	netted := r.newShuffle()
	defer netted.close()
	if j.kind != logical.InnerJoin {
		w.emit = func(weight int64, pieces ...[]byte) error {
			return netted.add(address{}, slices.Concat(pieces...), weight)
		}
	}
	var records [2]*shuffle
	for side := range records {
		records[side] = r.newShuffle()
		defer records[side].close()
		collect := func(r *run, records *shuffle) error { return w.collect(r, side, n.inputs[side], records) }
		if err := r.collectInto(records[side], n.inputs[side], collect); err != nil {
			return err
		}
	}
	// Rows go before any come, so every pair is one that was or will be.
	for _, sign := range []int64{-1, 1} {
		for side := range records {
			err := records[side].eachBatch(sign, func(b *keyedBatch) error { return w.change(side, b.addresses, b.changes) })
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
	selector := newKeySelector(keyTypes, w.isWindow)
	exprs := eval.CompileAll(r.Eval, w.keys[side], input.columns)
	var body []byte
	return r.pull(input, func(c change) error {
		keys, err := evalAll(exprs, c.Batch)
		if err != nil {
			return err
		}
		selector.clear()
		numbers := selector.number(keys, c.Rows)
		kept := columnsOf(c.Batch, input.columns, w.kept[side])
		for row := 0; row < c.Rows && err == nil; row++ {
			body = appendExact(body[:0], kept, row)
			if w.canMatch(keys, row) {
				err = records.add(selector.addresses[numbers[row]], body, c.weights[row])
			} else if w.countsMatches(side) {
				err = w.unmatchable(side, body, c.weights[row])
			}
		}
		return err
	})
}

// unmatchable emits what a row with a NULL key yields.
func (w *joining) unmatchable(side int, row []byte, weight int64) error {
	w.emitting.Lock()
	defer w.emitting.Unlock()
	return w.alone(side, row, false, weight)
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
	case !w.countsMatches(side):
		return nil
	case w.kind == logical.MarkJoin:
		return w.emit(weight, row, appendValue(nil, types.BoolValue(matched), true))
	case matched != (w.kind == logical.SemiJoin):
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

func countOf(encoded []byte) int64 {
	count, _ := binary.Varint(encoded)
	return count
}

// change applies some rows of one side, which share a sign.
func (w *joining) change(side int, addresses []address, changes []mapEntry) (err error) {
	const pageSize = 256
	if w.onlyExists(side) {
		if changes, err = w.changeCounts(addresses, changes); err != nil {
			return err
		}
	}
	// The changes of the address at a place are changes[starts[at]:starts[at+1]].
	starts := make([]int, len(addresses)+1)
	matches := make([]int64, len(changes))
	var places []int
	for i, c := range changes {
		if i == 0 || c.at != changes[i-1].at {
			places, starts[c.at] = append(places, c.at), i
		}
		starts[c.at+1] = i + 1
	}
	if w.onlyExists(1 - side) {
		var counts [][]byte
		counts, err = w.counts.load(addresses)
		for i, c := range changes {
			matches[i] = min(countOf(counts[c.at]), 1)
		}
	} else {
		err = w.rows[1-side].scan(addresses, places, pageSize, func(others []mapEntry) (bool, error) {
			at := others[0].at
			return true, w.meet(side, addresses[at], changes[starts[at]:starts[at+1]], others, matches[starts[at]:])
		})
	}
	if err != nil || w.onlyExists(side) {
		return err
	}
	for i := 0; i < len(changes) && w.countsMatches(side); i++ {
		changes[i].payload = binary.AppendVarint(nil, matches[i])
	}
	_, err = w.rows[side].add(addresses, changes)
	for i := 0; i < len(changes) && err == nil; i++ {
		err = cmp.Or(w.allow(side, matches[i]), w.alone(side, changes[i].element, matches[i] > 0, changes[i].count))
	}
	return err
}

// allow fails if a row has more matches than a scalar subquery may yield.
func (j *join) allow(side int, matches int64) error {
	if j.kind == logical.SingleJoin && side == left && matches > 1 {
		return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
	}
	return nil
}

// changeCounts returns a change of one row for each address that gains its first or loses its last.
func (w *joining) changeCounts(addresses []address, changes []mapEntry) (flips []mapEntry, _ error) {
	before, err := w.counts.load(addresses)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(addresses))
	for _, c := range changes {
		counts[c.at] += c.count
	}
	for at := range counts {
		counts[at] += countOf(before[at])
		if counts[at] < 0 {
			return nil, errOutOfStep()
		}
		if flip := vector.Bit(counts[at] > 0) - vector.Bit(before[at] != nil); flip != 0 {
			flips = append(flips, mapEntry{at: at, count: int64(flip)})
		}
	}
	return flips, w.counts.store(addresses, func(dst []byte, at int) []byte {
		if counts[at] == 0 {
			return dst
		}
		return binary.AppendVarint(dst, counts[at])
	})
}

// meet pairs changed rows with stored rows of the other side, and adds to each one's matches.
func (w *joining) meet(side int, a address, changes, others []mapEntry, matches []int64) error {
	passes, err := w.passing(side, changes, others)
	for o := 0; o < len(others) && err == nil; o++ {
		other, gained := others[o], int64(0)
		for i, c := range changes {
			if passes != nil && !passes[o*len(changes)+i] {
				continue
			}
			matches[i] = matches[i] + other.count
			gained = gained + c.count
			if w.kind.KeepsRight() && err == nil {
				err = w.pair(side, c.element, other.element, c.count*other.count)
			}
		}
		if err != nil || gained == 0 || !w.countsMatches(1-side) {
			continue
		}
		before := countOf(other.payload)
		err = cmp.Or(w.allow(1-side, before+gained), w.rows[1-side].setPayload(a, other, binary.AppendVarint(nil, before+gained)))
		if had, has := before > 0, before+gained > 0; had != has && err == nil {
			err = cmp.Or(w.alone(1-side, other.element, had, -other.count), w.alone(1-side, other.element, has, other.count))
		}
	}
	return err
}

// passing says of each stored row and each changed one whether they pass the residual condition. It is nil if there is none.
func (w *joining) passing(side int, changes, others []mapEntry) (passes []bool, err error) {
	if w.test == nil {
		return nil, nil
	}
	passes = make([]bool, len(changes)*len(others))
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
		pair := [2][]byte{changes[i%len(changes)].element, others[i/len(changes)].element}
		err = w.pairs.add(1, pair[side], pair[1-side])
	}
	return passes, cmp.Or(err, w.pairs.flush())
}
