package storage

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// clusterer orders rows by a keyed table's cluster_by on their way to files. It
// sorts as many as fit its memory at a time: the order only helps scans skip files.
type clusterer struct {
	table *catalog.Table
	rows  *vector.Batch
	limit int64
	write func(*vector.Batch) error
}

func newClusterer(table *catalog.Table, columns int, limit int64, write func(*vector.Batch) error) *clusterer {
	return &clusterer{table, vector.NewBatch(columns), limit, write}
}

func (c *clusterer) add(b *vector.Batch) error {
	if c.rows.Append(b, nil); c.rows.Size() < c.limit {
		return nil
	}
	return c.flush()
}

func (c *clusterer) flush() error {
	all, by := c.rows, c.table.Keyed.ClusterBy
	c.rows = vector.NewBatch(len(all.Columns))
	if all.Rows == 0 {
		return nil
	}
	keys, order := ColumnKey(c.table, by...).normalize(columnsOf(c.table, all, by)), vector.Sequence(nil, all.Rows)
	slices.SortFunc(order, func(i, j int32) int { return cmp.Or(keys.compare(int(i), int(j)), int(i-j)) })
	sorted := vector.NewBatch(len(all.Columns))
	for rows := range slices.Chunk(order, vector.BatchRows) {
		sorted.Gather(all, rows)
		if err := c.write(sorted); err != nil {
			return err
		}
	}
	return nil
}

// compare orders two rows, with NULLs last.
func (k keyRows) compare(i, j int) (order int) {
	for _, v := range k {
		switch {
		case v.IsNull(i) || v.IsNull(j):
			order = vector.Bit(v.IsNull(i)) - vector.Bit(v.IsNull(j))
		case v.Kind == vector.Bytes:
			order = bytes.Compare(v.Bytes(i), v.Bytes(j))
		default:
			order = cmp.Compare(v.Words[i], v.Words[j])
		}
		if order != 0 {
			break
		}
	}
	return order
}
