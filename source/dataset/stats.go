package dataset

import (
	"fmt"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Stats describes a column, from the footers that were kept, the folders and a table's metadata.
func (l *Layout) Stats(column int) logical.ColumnEstimate {
	t := l.Columns[column].Type.Underlying()
	all := logical.ColumnEstimate{Min: types.Null, Max: types.Null}
	var rows, nulls, counted, distinctInGroups float64
	bounded := !t.Incomparable
	partitions := map[string]bool{}
	add := func(s parquet.Stats, n int64) {
		rows += float64(n)
		nulls += float64(s.Nulls)
		if s.Distinct > 0 {
			counted += float64(n)
			distinctInGroups += float64(s.Distinct)
			all.Distinct = max(all.Distinct, float64(s.Distinct))
		}
		bounded = bounded && (!s.Min.Null || s.Nulls == n)
		if bounded && !s.Min.Null && (all.Min.Null || t.Compare(s.Min, all.Min) < 0) {
			all.Min = s.Min
		}
		if bounded && !s.Max.Null && (all.Max.Null || t.Compare(s.Max, all.Max) > 0) {
			all.Max = s.Max
		}
	}
	for _, f := range l.Files {
		if value, ok := f.Partition[column]; ok {
			partitions[fmt.Sprint(value)] = true
		}
		if f.listed != nil {
			add(l.listedStats(f, column), f.listed.Rows)
		}
		c, ok := l.parquetColumn(f, f.footer, column)
		for group := 0; ok && isRelabel(c.Type, t) && group < f.footer.RowGroups(); group++ {
			add(f.footer.Stats(group, c), f.footer.Rows(group))
		}
	}
	if !bounded {
		all.Min, all.Max = types.Null, types.Null
	}
	all.NullFraction = min(nulls/max(rows, 1), 1)
	// Only values that repeat much within each group are likely to be the same in all.
	if counted < rows/2 || distinctInGroups > counted/16 {
		all.Distinct = 0
	}
	if t.Rep == types.RepInt && !all.Min.Null && all.Distinct == 0 {
		all.Distinct = float64(all.Max.Word) - float64(all.Min.Word) + 1
	}
	all.Distinct = max(all.Distinct, float64(len(partitions)))
	return all
}
