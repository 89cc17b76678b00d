package compact

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// clusterer orders rows by a keyed table's cluster_by on their way to files. It
// sorts as many as fit its memory at a time: the order only helps scans skip files.
type clusterer struct {
	def      *catalog.Table
	rows     *vector.Batch
	maxBytes int64
	write    func(*vector.Batch) error
}

func newClusterer(def *catalog.Table, columns int, maxBytes int64, write func(*vector.Batch) error) *clusterer {
	return &clusterer{def: def, rows: vector.NewBatch(columns), maxBytes: maxBytes, write: write}
}

func (c *clusterer) add(b *vector.Batch) error {
	c.rows.Append(b, nil)
	if c.rows.Size() < c.maxBytes {
		return nil
	}
	return c.flush()
}

func (c *clusterer) flush() error {
	all := c.rows
	if all.Rows == 0 {
		return nil
	}
	c.rows = vector.NewBatch(len(all.Columns))

	by := c.def.Keyed.ClusterBy
	order := index.ColumnKey(c.def, by...).Order(table.Project(c.def, all, by))
	sorted := vector.NewBatch(len(all.Columns))
	for rows := range slices.Chunk(order, vector.BatchRows) {
		sorted.Gather(all, rows)
		if err := c.write(sorted); err != nil {
			return err
		}
	}
	return nil
}
