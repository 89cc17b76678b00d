package system

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { rowMakers["gpgo_segment_sizes"] = (*lister).segmentSizes }

// segmentSizes counts the rows of each table that the role may read. Files need
// not end where segments do, so a segment's bytes are its share by rows.
func (l *lister) segmentSizes() {
	snapshot, segments := l.Txn().Latest(), l.segments()
	defer snapshot.Close()
	for _, table := range objects[*catalog.Table](l) {
		if l.scope.Catalog.Require(l.Role(), table, catalog.PrivSelect, nil) != nil {
			continue
		}
		rows, total := make([]int64, segments), int64(0)
		check(snapshot.Scan(table, []catalog.ColumnID{catalog.KeyGroup}, func(batch *vector.Batch) error {
			for _, group := range batch.Columns[0].Words {
				rows[distribution.Group(group).Segment(segments)]++
			}
			total += int64(batch.Rows)
			return l.ctx.Err()
		}))
		skew := float64(slices.Max(rows)*int64(segments)) / float64(max(total, 1))
		if table.Policy.Kind == catalog.Replicated {
			rows, skew = slices.Repeat([]int64{total}, segments), 1
		}
		for segment, count := range rows {
			l.add(row{
				"relid": table.OID, "schemaname": l.nameOf(table.Schema), "relname": table.Name, "segment": segment, "rows": count,
				"bytes": int64(float64(snapshot.Size(table)) * float64(count) / float64(max(total, 1))), "skew": pick(total > 0, &skew, nil),
			})
		}
	}
}
