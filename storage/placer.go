package storage

import (
	"iter"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
)

// keyGroups computes each row's group from its distribution key.
func (r *reader) keyGroups() (*vector.Packed, error) {
	compute := func() (*vector.Packed, error) {
		placer := newPlacer(r.table)
		groups := &vector.Vector{Words: make([]int64, 0, r.Rows())}
		within := r.part.Groups
		err := r.each(placer.reads, 0, r.Rows(), func(keys *vector.Batch) error {
			for _, g := range placer.groups(keys.Columns) {
				if r.table.Distribution.Kind == catalog.Random && (g < within.First || g > within.Last) {
					// The row was placed by a key, before the table became random.
					g = within.First + distribution.Group(int(g)%(int(within.Last-within.First)+1))
				}
				groups.Words = append(groups.Words, int64(g))
			}
			return nil
		})
		return vector.Pack(groups), err
	}
	if r.file == nil {
		return compute()
	}
	// A table keeps its files through one change of policy only: to random.
	return cache.Get(r.store.cache, &r.file.cached, cache.Key{Kind: cachedKeyGroups, Number: int32(r.table.Distribution.Kind)}, compute)
}

// placer finds the key groups of a table's rows.
type placer struct {
	reads  []catalog.ColumnID
	placer *distribution.Placer
}

// newPlacer places by row id unless the table has a distribution key.
func newPlacer(table *catalog.Table) placer {
	reads := []catalog.ColumnID{catalog.RowID}
	if table.Distribution.Kind == catalog.Hashed {
		reads = table.Distribution.Keys
	}
	return placer{reads, distribution.NewPlacer(columnTypes(table, reads))}
}

func (p placer) groups(keys []*vector.Vector) []distribution.Group { return p.placer.Groups(keys) }

// segmentsOf returns how many ways a table's files are split.
func (s *Store) segmentsOf(table *catalog.Table) int {
	if table.Distribution.Kind == catalog.Replicated {
		return 1
	}
	return s.Segments
}

// bySegment splits some rows, or all if that is nil, and yields each segment that has any with its rows, in order.
// With one segment it needs no groups, and yields the rows as they came.
func bySegment(groups []distribution.Group, rows []int32, segments int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		if segments == 1 {
			yield(0, rows)
			return
		}
		if rows == nil {
			rows = vector.Sequence(nil, len(groups))
		}
		// A counting sort: next has where each segment's next row goes, and in the end where its rows end.
		next, sorted := make([]int, segments+1), make([]int32, len(rows))
		for _, row := range rows {
			next[groups[row].Segment(segments)+1]++
		}
		for segment := range segments {
			next[segment+1] += next[segment]
		}
		for _, row := range rows {
			at := &next[groups[row].Segment(segments)]
			sorted[*at] = row
			*at++
		}
		start := 0
		for segment, end := range next[:segments] {
			if end > start && !yield(segment, sorted[start:end]) {
				return
			}
			start = end
		}
	}
}
