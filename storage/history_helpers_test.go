package storage

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/history"
)

func rowsAt(h *history.History, moment history.Moment, columns []catalog.ColumnID) (*vector.Batch, error) {
	rows, err := h.Written(ctx, history.Earliest, moment)
	if err != nil {
		return nil, err
	}
	all := vector.NewBatch(len(columns))
	for {
		b, err := rows.Next(vector.BatchRows, columns)
		if b == nil || err != nil {
			return all, err
		}
		all.Append(b, nil)
	}
}

func changesBetween(h *history.History, begin, end history.Moment) ([]history.Change, error) {
	feed, err := h.Changes(begin, end, func(columns, keys int) function.RowStore {
		return &memorySorter{rows: vector.NewBatch(columns), keys: keys}
	})
	if err != nil {
		return nil, err
	}
	return feed.Next(math.MaxInt)
}

// memorySorter stands in for the executor's.
type memorySorter struct {
	rows *vector.Batch
	keys int
}

func (s *memorySorter) Add(b *vector.Batch) error {
	s.rows.Append(b, nil)
	return nil
}

func (s *memorySorter) Next() (*vector.Batch, error) {
	if s.rows.Rows == 0 {
		return nil, nil
	}
	keysOf := func(row int32) (keys []int64) {
		for _, v := range s.rows.Columns[:s.keys] {
			keys = append(keys, v.Words[row])
		}
		return keys
	}
	order := vector.Sequence(nil, s.rows.Rows)
	slices.SortStableFunc(order, func(a, b int32) int { return slices.Compare(keysOf(a), keysOf(b)) })
	sorted := vector.NewBatch(len(s.rows.Columns))
	sorted.Append(s.rows, order)
	s.rows.Clear()
	return sorted, nil
}
