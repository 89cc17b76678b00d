package incremental

import (
	"bytes"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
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
	isWindow  []bool
	order     []logical.SortKey
	kept      []logical.ColumnID
	calls     []int
	// No row is wanted whose ranking number bounded is above bound.
	bounded int
	bound   int64
}

func (t topN) run(r *run, n *node, emit sink) error {
	rows := r.newMapState()
	records := r.newShuffle()
	netted := r.newShuffle()
	defer records.close()
	defer netted.close()
	collect := func(r *run, records *shuffle) error { return t.collect(r, n.inputs[0], records) }
	if err := r.collectInto(records, n.inputs[0], collect); err != nil {
		return err
	}
	err := records.eachBatch(0, func(b *keyedBatch) (err error) {
		if b.first {
			err = t.top(rows, b, netted, -1)
		}
		if err == nil {
			_, err = rows.add(b.addresses, b.changes)
		}
		if b.last && err == nil {
			err = t.top(rows, b, netted, 1)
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
	selector := newKeySelector(r.typesOf(t.partition), t.isWindow)
	orderer := newOrderer(r.typesOf(sorted), t.order)
	var body []byte
	return r.pull(input, func(c change) (err error) {
		selector.clear()
		numbers := selector.number(columnsOf(c.Batch, input.columns, t.partition), c.Rows)
		orderer.load(columnsOf(c.Batch, input.columns, sorted))
		kept := columnsOf(c.Batch, input.columns, t.kept)
		for row := 0; row < c.Rows && err == nil; row++ {
			body = orderer.append(body[:0], row)
			ordered := len(body)
			body = markSplit(appendExact(body, kept, row), ordered)
			err = records.add(selector.addresses[numbers[row]], body, c.weights[row])
		}
		return err
	})
}

// top adds the partitions' first rows, with their ranks, to a shuffle.
func (t topN) top(rows mapState, b *keyedBatch, out *shuffle, weight int64) error {
	var at ranks
	var previous, ranked []byte
	partition := -1
	return rows.scan(b.addresses, b.places(), int(min(max(t.bound, 0), vector.BatchRows))+1, func(page []mapEntry) (bool, error) {
		if page[0].at != partition {
			partition, at = page[0].at, ranks{}
		}
		for _, e := range page {
			ordered, row := split(e.element)
			if at[rowNumber] == 0 || !bytes.Equal(ordered, previous) {
				at[rank] = at[rowNumber] + 1
				at[denseRank]++
				previous = ordered
			}
			for range e.count {
				at[rowNumber]++
				if at[t.bounded] > t.bound {
					return false, nil
				}
				ranked = append(ranked[:0], row...)
				for _, call := range t.calls {
					ranked = appendValue(ranked, types.IntValue(at[call]), true)
				}
				if err := out.add(address{}, ranked, weight); err != nil {
					return false, err
				}
			}
		}
		return true, nil
	})
}
