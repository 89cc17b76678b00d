package history

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

// Change is what one commit did to one row.
type Change struct {
	Instant       keyed.Instant
	before, after version
}

// version is a row of a fragment, unless its reader is nil.
type version struct {
	reader   *table.Reader
	position int32
}

// Op returns 'i', 'u' or 'd'.
func (c *Change) Op() byte {
	switch {
	case c.before.reader == nil:
		return 'i'
	case c.after.reader == nil:
		return 'd'
	}
	return 'u'
}

// record is a change as it is sorted: by its instant, and then by key.
type record struct {
	instant, key int64
	// A version is its fragment's number above its position, or noVersion.
	before, after int64
}

const (
	recordColumns, recordKeys = 4, 2
	noVersion                 = -1
)

// rank puts deletes first and inserts last.
func (r record) rank() int64 {
	return int64(vector.Bit(r.after != noVersion) + vector.Bit(r.before == noVersion))
}

// recordSort is a sort that takes and yields one record at a time.
type recordSort struct {
	sorter function.RowStore
	// added has yet to go to the sorter. sorted is its latest batch, whose rows before row have been yielded.
	added, sorted *vector.Batch
	row           int
}

func newRecordSort(newSorter func(columns, keys int) function.RowStore) *recordSort {
	return &recordSort{sorter: newSorter(recordColumns, recordKeys), added: vector.NewBatch(recordColumns)}
}

func (s *recordSort) add(r record) error {
	for i, word := range [recordColumns]int64{r.instant, r.key, r.before, r.after} {
		s.added.Columns[i].Words = append(s.added.Columns[i].Words, word)
	}
	s.added.Rows++
	if s.added.Rows < vector.BatchRows {
		return nil
	}
	return s.flush()
}

func (s *recordSort) flush() error {
	if s.added.Rows == 0 {
		return nil
	}
	defer s.added.Clear()
	return s.sorter.Add(s.added)
}

func (s *recordSort) next() (_ record, ok bool, err error) {
	if s.sorted == nil || s.row == s.sorted.Rows {
		if err := s.flush(); err != nil {
			return record{}, false, err
		}
		if s.sorted, err = s.sorter.Next(); s.sorted == nil {
			return record{}, false, err
		}
		s.row = 0
	}
	columns, row := s.sorted.Columns, s.row
	s.row++
	return record{columns[0].Words[row], columns[1].Words[row], columns[2].Words[row], columns[3].Words[row]}, true, nil
}

// Feed yields changes by instant. Within one, deletes come first and inserts last.
type Feed struct {
	readers []table.Reader
	records *recordSort
}

// Changes returns every kept change after begin and up to end. It lists them in
// sorters, so they need not fit in memory.
func (h *History) Changes(begin, end Moment, newSorter func(columns, keys int) function.RowStore) (*Feed, error) {
	for {
		from := max(begin, Moment(h.source.Timeline.Floor()))
		readers := h.readers()
		halves := newRecordSort(newSorter)
		for i := range readers {
			if err := addInsertsAndDeletes(halves, &readers[i], i, between(from, end)); err != nil {
				return nil, err
			}
		}
		if begin != Earliest {
			from = begin
		}
		switch err := h.requireKept(from); {
		case err == nil:
			feed := &Feed{readers: readers, records: newRecordSort(newSorter)}
			return feed, pairUpdates(feed.records, halves)
		case begin != Earliest:
			return nil, err
		}
		// Cleaning overtook a read of all that is kept, which now begins later.
	}
}

// addInsertsAndDeletes adds an insert for each version that was written to a
// fragment, and a delete for each that was removed. Their keys are their row ids.
func addInsertsAndDeletes(halves *recordSort, r *table.Reader, fragment int, span table.Span) error {
	add := func(isInsert bool, positions []int32, commits []int64) error {
		ids, err := r.Words(catalog.RowID, positions)
		if err != nil {
			return err
		}
		for i, id := range ids {
			half := record{instant: int64(table.InstantOf(uint64(commits[i]))), key: id, before: noVersion, after: noVersion}
			if v := int64(fragment)<<32 | int64(positions[i]); isInsert {
				half.after = v
			} else {
				half.before = v
			}
			if err := halves.add(half); err != nil {
				return err
			}
		}
		return nil
	}
	// A row of the span that counts as deleted before it never was committed at all.
	inserted, err := r.InsertedWithin(span, span.After)
	if err != nil {
		return err
	}
	commits, err := r.Words(table.InsertSeq, inserted)
	if err != nil {
		return err
	}
	if err := add(true, inserted, commits); err != nil {
		return err
	}
	deleted, commits, err := r.DeletedWithin(span)
	if err != nil {
		return err
	}
	return add(false, deleted, commits)
}

// pairUpdates makes an update of a delete and an insert of one row id by one commit. The changes' keys are their ranks.
func pairUpdates(changes, halves *recordSort) error {
	change, more, err := halves.next()
	for more {
		var next record
		next, more, err = halves.next()
		if more && next.instant == change.instant && next.key == change.key {
			change.before = max(change.before, next.before)
			change.after = max(change.after, next.after)
			continue
		}
		change.key = change.rank()
		if err := changes.add(change); err != nil {
			return err
		}
		change = next
	}
	return err
}

// Next returns up to limit more changes, and none at the end.
func (f *Feed) Next(limit int) (changes []Change, _ error) {
	for len(changes) < limit {
		r, ok, err := f.records.next()
		if !ok {
			return changes, err
		}
		changes = append(changes, Change{Instant: keyed.Instant(r.instant), before: f.version(r.before), after: f.version(r.after)})
	}
	return changes, nil
}

func (f *Feed) version(v int64) version {
	if v == noVersion {
		return version{}
	}
	return version{reader: &f.readers[v>>32], position: int32(v)}
}

// fragmentVersions is the versions to read from one fragment, and the change that each is for.
type fragmentVersions struct {
	reader    *table.Reader
	positions []int32
	changes   []int
}

// groupByFragment finds the versions before or after some changes.
func groupByFragment(changes []Change, after bool) (groups []*fragmentVersions) {
	groupOf := map[*table.Reader]*fragmentVersions{}
	for i := range changes {
		v := changes[i].before
		if after {
			v = changes[i].after
		}
		if v.reader == nil {
			continue
		}
		group := groupOf[v.reader]
		if group == nil {
			group = &fragmentVersions{reader: v.reader}
			groupOf[v.reader] = group
			groups = append(groups, group)
		}
		group.positions = append(group.positions, v.position)
		group.changes = append(group.changes, i)
	}
	return groups
}

// ReadChanged returns the given columns of the rows before or after some changes. They are NULL where there was none.
func ReadChanged(changes []Change, after bool, columns []catalog.ColumnID) (*vector.Batch, error) {
	// The versions are read fragment by fragment, and rowOf puts them back in the changes' order.
	var versions table.Selection
	rowOf := slices.Repeat([]int32{-1}, len(changes))
	row := int32(0)
	for _, group := range groupByFragment(changes, after) {
		versions.Add(group.reader, group.positions)
		for _, change := range group.changes {
			rowOf[change] = row
			row++
		}
	}
	rows, err := versions.Read(columns...)
	if err != nil {
		return nil, err
	}
	out := vector.NewBatch(len(columns))
	out.Rows = len(changes)
	for i, v := range out.Columns {
		v.GatherPadded(rows.Columns[i], rowOf)
	}
	return out, nil
}
