package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

// Change is what one commit did to one row.
type Change struct {
	Instant       keyed.Instant
	rowID         int64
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

// Changes returns every kept change after begin and up to end, by instant.
// Within one, deletes come first and inserts last.
func (h *History) Changes(begin, end Moment) ([]Change, error) {
	for {
		from := max(begin, Moment(h.source.Timeline.Floor()))
		halves, err := h.insertsAndDeletes(between(from, end))
		switch {
		case err != nil:
			return nil, err
		case begin != Earliest:
			return pairUpdates(halves), h.requireKept(begin)
		case h.requireKept(from) == nil:
			return pairUpdates(halves), nil
		}
		// Cleaning overtook a read of all that is kept, which now begins later.
	}
}

// insertsAndDeletes returns an insert for each version that was written, and a delete for each that was removed.
func (h *History) insertsAndDeletes(span table.Span) (changes []Change, _ error) {
	for _, r := range h.readers() {
		// A row of the span that counts as deleted before it never was committed at all.
		inserted, err := r.InsertedWithin(span, span.After)
		if err != nil {
			return nil, err
		}
		commits, err := r.Words(table.InsertSeq, inserted)
		if err != nil {
			return nil, err
		}
		changes, err = appendChanges(changes, 'i', &r, inserted, commits)
		if err != nil {
			return nil, err
		}

		deleted, commits, err := r.DeletedWithin(span)
		if err != nil {
			return nil, err
		}
		changes, err = appendChanges(changes, 'd', &r, deleted, commits)
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// appendChanges adds an insert or a delete for each position, at the matching commit.
func appendChanges(changes []Change, op byte, r *table.Reader, positions []int32, commits []int64) ([]Change, error) {
	ids, err := r.Words(catalog.RowID, positions)
	for i, id := range ids {
		c := Change{Instant: table.InstantOf(uint64(commits[i])), rowID: id}
		if op == 'i' {
			c.after = version{reader: r, position: positions[i]}
		} else {
			c.before = version{reader: r, position: positions[i]}
		}
		changes = append(changes, c)
	}
	return changes, err
}

// pairUpdates makes an update of a delete and an insert of one row id by one commit.
func pairUpdates(halves []Change) []Change {
	slices.SortFunc(halves, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Instant, b.Instant), cmp.Compare(a.rowID, b.rowID), cmp.Compare(a.Op(), b.Op()))
	})
	changes := halves[:0]
	for _, half := range halves {
		last := len(changes) - 1
		if last >= 0 && changes[last].Instant == half.Instant && changes[last].rowID == half.rowID {
			changes[last].after = half.after
		} else {
			changes = append(changes, half)
		}
	}
	rank := func(c *Change) int { return strings.IndexByte("dui", c.Op()) }
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Instant, b.Instant), rank(&a)-rank(&b))
	})
	return changes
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
