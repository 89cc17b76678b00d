package system

import (
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { liveRows["gpgo_segment_sizes"] = (*lister).segmentSizes }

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

// withSizes returns the rows of pg_class with the sizes that tables have now.
func (l *lister) withSizes(classes *vector.Batch) *vector.Batch {
	snapshot := l.Txn().Latest()
	defer snapshot.Close()
	sized := &vector.Batch{Rows: classes.Rows, Columns: slices.Clone(classes.Columns)}
	own := func(name string) []int64 {
		at := slices.IndexFunc(l.columns, func(c catalog.Column) bool { return c.Name == name })
		sized.Columns[at] = new(vector.Vector)
		sized.Columns[at].Slice(classes.Columns[at], 0, classes.Rows)
		return sized.Columns[at].Words
	}
	tuples, pages, kinds := own("reltuples"), own("relpages"), own("relkind")
	for i, oid := range own("oid") {
		if kinds[i] != 'r' && kinds[i] != 'm' {
			continue
		}
		if table := l.scope.Catalog.Table(catalog.OID(oid)); table != nil {
			tuples[i], pages[i] = types.FloatValue(float64(float32(snapshot.Stats(table).Rows))).Word, (snapshot.Size(table)+pageSize-1)/pageSize
		}
	}
	return sized
}
