package lake

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// maxFilesPerFragment bounds the files that one fragment's rows are split into. Rows that would need
	// more, as those of a default partition may, are written under the spec that has no partitions.
	maxFilesPerFragment = 64
	unpartitionedSpec   = 0
)

// partitionFields returns those that come nearest to the table's partitions, as far as Iceberg can say the same.
func (c *icebergChange) partitionFields() (fields []iceberg.PartitionField) {
	add := func(name string, transform iceberg.Transform) {
		o := c.columns[c.table.Position(c.table.ColumnNamed(name).ID)].output
		isTaken := slices.ContainsFunc(fields, func(f iceberg.PartitionField) bool { return f.SourceID == o.ID })
		if transform != "" && !isTaken && iceberg.CanPartition(transform, iceberg.TypeOf(o.Stored(), 0)) {
			fields = append(fields, iceberg.PartitionField{SourceID: o.ID, Transform: transform})
		}
	}
	if k := c.table.Keyed; k != nil {
		for _, f := range k.Partition {
			add(c.table.Column(f.Column).Name, keyedTransform(k, f))
		}
	}
	for level := c.table; level != nil && level.IsPartitioned(); {
		children := catalog.Partitions[*catalog.Table](c.committed.Catalog(), level.OID)
		if key := level.Partitioning.Keys[0]; key.Expr == nil {
			column := level.Column(key.Column)
			add(column.Name, transformOf(level.Partitioning.Strategy, column.Type.Underlying(), children))
		}
		level = nil
		if at := slices.IndexFunc(children, (*catalog.Table).IsPartitioned); at >= 0 {
			level = children[at]
		}
	}
	return fields
}

func keyedTransform(k *catalog.Keyed, f catalog.PartitionField) iceberg.Transform {
	switch {
	case !f.Timestamp:
		return iceberg.Identity
	case strings.Contains(k.PartitionFormat, "HH"):
		return iceberg.Hour
	case strings.Contains(k.PartitionFormat, "dd"):
		return iceberg.Day
	case strings.Contains(k.PartitionFormat, "MM"):
		return iceberg.Month
	}
	return iceberg.Year
}

// transformOf returns one for a key of type t, or "".
func transformOf(strategy catalog.Strategy, t types.T, partitions []*catalog.Table) iceberg.Transform {
	switch {
	case strategy == catalog.ByList:
		return iceberg.Identity
	case strategy == catalog.ByHash && len(partitions) > 1 && len(partitions) <= maxFilesPerFragment:
		return iceberg.Bucket(len(partitions))
	case strategy == catalog.ByHash || t.Rep != types.RepInt:
		return ""
	}
	width := narrowestRange(partitions)
	if t.Category == types.CategoryNumeric {
		if width > math.MaxInt32 {
			return ""
		}
		return iceberg.Truncate(width)
	}
	days := width
	if !t.Is(types.Date) {
		days = width / (23 * datetime.Hour) // which is a day when the clocks go forward
	}
	switch {
	case days >= 365:
		return iceberg.Year
	case days >= 28:
		return iceberg.Month
	case days >= 1:
		return iceberg.Day
	}
	return iceberg.Hour
}

// narrowestRange returns the least width of some partitions' first keys, or the greatest number if none has two ends.
func narrowestRange(partitions []*catalog.Table) int64 {
	least := int64(math.MaxInt64)
	for _, p := range partitions {
		b := &p.Partition.Bound
		if len(b.From) == 0 || len(b.To) == 0 || b.From[0].Infinite != 0 || b.To[0].Infinite != 0 {
			continue
		}
		width := b.To[0].Value.Word - b.From[0].Value.Word
		width += int64(vector.Bit(b.ToInclusive) - vector.Bit(b.FromExclusive))
		if width > 0 {
			least = min(least, width)
		}
	}
	return least
}

// partitionRows is some of a fragment's rows that are in one partition.
type partitionRows struct {
	spec   int
	values []types.Value
	rows   []int32
}

var errTooScattered = errors.New("the rows are in too many partitions")

// partition divides some of a fragment's rows by the default spec.
func (c *icebergChange) partition(ctx context.Context, f *fragment, rows []int32) (parts []*partitionRows, _ error) {
	spec := c.metadata.Spec(c.metadata.SpecID)
	whole := []*partitionRows{{spec: unpartitionedSpec, rows: rows}}
	if len(rows) == 0 {
		return nil, nil
	}
	if spec.ID == unpartitionedSpec {
		return whole, nil
	}
	sources := sliceutil.Map(spec.Fields, func(field iceberg.PartitionField) *column {
		return c.columns[slices.IndexFunc(c.columns, func(column *column) bool { return column.output.ID == field.SourceID })]
	})
	sourceTypes := sliceutil.Map(sources, func(source *column) types.T { return source.output.Stored() })
	byKey := map[string]*partitionRows{}
	values := make([]types.Value, len(sources))
	var key []byte
	unread := rows
	err := f.readPublished(ctx, sources, rows, func(b *vector.Batch) error {
		for row, position := range unread[:b.Rows] {
			for i, field := range spec.Fields {
				var fits bool
				if values[i], fits = field.Transform.Apply(sourceTypes[i], b.Columns[i].Value(row, nil)); !fits {
					return errTooScattered
				}
			}
			key = iceberg.AppendPartitionKey(key[:0], values)
			p := byKey[string(key)]
			if p == nil {
				if len(parts) == maxFilesPerFragment {
					return errTooScattered
				}
				p = &partitionRows{spec: spec.ID, values: sliceutil.Map(values, types.Value.Clone)}
				byKey[string(key)] = p
				parts = append(parts, p)
			}
			p.rows = append(p.rows, position)
		}
		unread = unread[b.Rows:]
		return nil
	})
	if errors.Is(err, errTooScattered) {
		return whole, nil
	}
	return parts, err
}
