package table

import (
	"fmt"
	"iter"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
)

// newPlacer returns what finds the key groups of a table's rows, and the columns
// that it needs: the distribution key, or else the row id.
func newPlacer(def *catalog.Table) (*distribution.Placer, []catalog.ColumnID) {
	keys := RowIDColumn
	if def.Distribution.Kind == catalog.Hashed {
		keys = def.Distribution.Keys
	}
	return distribution.NewPlacer(ColumnTypes(def, keys)), keys
}

// keyGroups returns the column catalog.KeyGroup.
func (r *Reader) keyGroups() (*vector.Packed, error) {
	if r.file == nil {
		return r.computeKeyGroups()
	}
	// A table keeps its files through one change of distribution only: to random.
	key := cache.Key{Kind: cachedKeyGroups, Number: int32(r.Table.Distribution.Kind)}
	onHeap := *r // so that r itself can stay on its caller's stack
	return cache.Get(r.space.Cache, &r.file.cached, key, onHeap.computeKeyGroups)
}

func (r *Reader) computeKeyGroups() (*vector.Packed, error) {
	placer, keys := newPlacer(r.Table)
	isRandom := r.Table.Distribution.Kind == catalog.Random
	first, last := r.Fragment.Groups.First, r.Fragment.Groups.Last
	groups := &vector.Vector{Words: make([]int64, 0, r.Rows())}
	err := r.EachInRange(keys, 0, r.Rows(), func(b *vector.Batch) error {
		for _, group := range placer.Groups(b.Columns) {
			if isRandom && (group < first || group > last) {
				// The row was placed by a key, before the table became random.
				group = first + distribution.Group(int(group)%(int(last-first)+1))
			}
			groups.Words = append(groups.Words, int64(group))
		}
		return nil
	})
	return vector.Pack(groups), err
}

// CheckPlacement fails if a file has a row outside the key groups that it claims.
func (r *Reader) CheckPlacement() error {
	claimed := r.Fragment.Groups
	return r.EachInRange([]catalog.ColumnID{catalog.KeyGroup}, 0, r.Rows(), func(b *vector.Batch) error {
		lo, hi := b.Columns[0].WordRange()
		if lo < int64(claimed.First) || hi > int64(claimed.Last) {
			return fmt.Errorf(`file "%s" has rows outside its key groups`, r.file.path)
		}
		return nil
	})
}

// bySegment splits some rows, or all if that is nil, and yields each segment that has any with its rows, in order.
// With one segment it needs no groups, and yields the rows as they came.
func bySegment(groups []distribution.Group, rows []int32, segments int) iter.Seq2[int, []int32] {
	return func(yield func(int, []int32) bool) {
		if segments == 1 {
			yield(0, rows)
			return
		}
		if len(groups) == 1 {
			yield(groups[0].Segment(segments), rows)
			return
		}
		if rows == nil {
			rows = vector.Sequence(nil, len(groups))
		}
		// A counting sort: next has where each segment's next row goes, and in the end where its rows end.
		next := make([]int, segments+1)
		for _, row := range rows {
			next[groups[row].Segment(segments)+1]++
		}
		for segment := range segments {
			next[segment+1] += next[segment]
		}
		sorted := make([]int32, len(rows))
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

// byValue splits a vector's rows into lists with one value each.
func byValue(v *vector.Vector) (lists [][]int32) {
	listOf := map[string]int{}
	for row := range v.Len() {
		list, known := listOf[v.Text(row)]
		if !known {
			list = len(lists)
			lists = append(lists, nil)
			listOf[v.Text(row)] = list
		}
		lists[list] = append(lists[list], int32(row))
	}
	return lists
}
