package incremental

import (
	"bytes"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// The ranking functions, as places in a ranks.
const (
	rowNumber = iota
	rank
	denseRank
)

var rankings = map[string]int{"row_number": rowNumber, "rank": rank, "dense_rank": denseRank}

type ranks [denseRank + 1]int64

// topN ranks the first rows of each partition. It keeps all its rows in order,
// so that the next moves up when one goes, and reads only as far as the bound.
type topN struct {
	partition []logical.ColumnID
	order     []logical.SortKey
	kept      []logical.ColumnID
	calls     []int
	// No row is wanted whose ranking number bounded is above bound.
	bounded int
	bound   int64
}

func (t topN) run(r *run, n *node, emit sink) error {
	rows, records, netted := r.newHandle(), r.newShuffle(), r.newShuffle()
	defer records.close()
	defer netted.close()
	if err := t.collect(r, n.inputs[0], records); err != nil {
		return err
	}
	first := true
	err := records.eachKey(0, func(key []byte, entries []entry, last bool) (err error) {
		if first {
			err = t.top(rows, key, netted, -1)
		}
		for i := 0; i < len(entries) && err == nil; i++ {
			_, _, err = rows.count(key, entries[i].body, nil, entries[i].weight)
		}
		if first = last; last && err == nil {
			err = t.top(rows, key, netted, 1)
		}
		return err
	})
	out := newRowBuffer(r.typesOf(n.columns), emit)
	if err == nil {
		err = netted.each(func(_, row []byte, weight int64) error { return out.add(weight, row) })
	}
	if err != nil {
		return err
	}
	return out.flush()
}

func (t topN) collect(r *run, input *node, records *shuffle) error {
	var sorted []logical.ColumnID
	for _, key := range t.order {
		sorted = append(sorted, key.Column)
	}
	selector, orderer := newKeySelector(r.typesOf(t.partition)), newOrderer(r.typesOf(sorted), t.order)
	var body []byte
	return r.pull(input, func(c change) (err error) {
		selector.load(columnsOf(c.Batch, input.columns, t.partition))
		orderer.load(columnsOf(c.Batch, input.columns, sorted))
		kept := columnsOf(c.Batch, input.columns, t.kept)
		for row := 0; row < c.Rows && err == nil; row++ {
			body = orderer.append(body[:0], row)
			ordered := len(body)
			body = markSplit(appendExact(body, kept, row), ordered)
			err = records.add(selector.key(row), body, c.weights[row])
		}
		return err
	})
}

// top adds a partition's first rows, with their ranks, to a shuffle.
func (t topN) top(rows *handle, key []byte, out *shuffle, weight int64) error {
	var at ranks
	var previous, ranked []byte
	return rows.eachPage(key, int(min(max(t.bound, 0), vector.BatchRows))+1, func(page []storage.StateEntry) (bool, error) {
		for _, e := range page {
			ordered, row := split(e.Key)
			if at[rowNumber] == 0 || !bytes.Equal(ordered, previous) {
				at[rank], at[denseRank], previous = at[rowNumber]+1, at[denseRank]+1, ordered
			}
			for copies, _ := countOf(e.Value); copies > 0; copies-- {
				if at[rowNumber]++; at[t.bounded] > t.bound {
					return false, nil
				}
				ranked = append(ranked[:0], row...)
				for _, call := range t.calls {
					ranked = appendValue(ranked, types.IntValue(at[call]), true)
				}
				if err := out.add(nil, ranked, weight); err != nil {
					return false, err
				}
			}
		}
		return true, nil
	})
}
