package storage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/vector"
)

// Change is what one commit did to one row.
type Change struct {
	Instant       keyed.Instant
	id            int64
	before, after version
}

// version is a row of a part, unless its reader is nil.
type version struct {
	reader   *reader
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
		from := max(begin, Moment(h.snapshot.txn.store.historyFloor(h.table)))
		changes, err := h.halfChanges(span{uint64(from), uint64(end)})
		switch {
		case err != nil:
			return nil, err
		case begin != Earliest:
			return joinHalves(changes), h.requireKept(begin)
		case h.requireKept(from) == nil:
			return joinHalves(changes), nil
		}
	}
}

// halfChanges returns an insert for each version that was written, and a delete for each that was removed.
func (h *History) halfChanges(s span) (changes []Change, _ error) {
	for _, r := range h.readers() {
		add := func(positions []int32, commits []int64, written bool) error {
			ids, err := r.words(catalog.RowID, positions)
			for i, id := range ids {
				c := Change{Instant: instantOf(uint64(commits[i])), id: id, before: version{&r, positions[i]}}
				if written {
					c.before, c.after = version{}, c.before
				}
				changes = append(changes, c)
			}
			return err
		}
		// A row that was deleted before the span never was committed at all.
		written, err := r.writtenWithin(s, s.after)
		if err != nil {
			return nil, err
		}
		commits, err := r.words(commitColumn, written)
		if err == nil {
			err = add(written, commits, true)
		}
		if err != nil {
			return nil, err
		}
		deleted, commits, err := r.deletedWithin(s)
		if err == nil {
			err = add(deleted, commits, false)
		}
		if err != nil {
			return nil, err
		}
	}
	return changes, nil
}

func joinHalves(halves []Change) []Change {
	slices.SortFunc(halves, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Instant, b.Instant), cmp.Compare(a.id, b.id), cmp.Compare(a.Op(), b.Op()))
	})
	changes := halves[:0]
	for _, half := range halves {
		if n := len(changes); n > 0 && changes[n-1].Instant == half.Instant && changes[n-1].id == half.id {
			changes[n-1].after = half.after
		} else {
			changes = append(changes, half)
		}
	}
	rank := func(c *Change) int { return strings.IndexByte("dui", c.Op()) }
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Instant, b.Instant), rank(&a)-rank(&b)) })
	return changes
}

// ReadChanged returns the given columns of the rows before or after some changes. They are NULL where there was none.
func ReadChanged(changes []Change, after bool, columns []catalog.ColumnID) (*vector.Batch, error) {
	var m Matches
	var members [][]int
	groups := map[*reader]int{}
	for i := range changes {
		v := changes[i].before
		if after {
			v = changes[i].after
		}
		if v.reader == nil {
			continue
		}
		g, known := groups[v.reader]
		if !known {
			g, groups[v.reader] = len(members), len(members)
			m.groups, members = append(m.groups, matchGroup{reader: *v.reader}), append(members, nil)
		}
		m.groups[g].positions, members[g] = append(m.groups[g].positions, v.position), append(members[g], i)
	}
	rows, err := m.Read(columns...)
	if err != nil {
		return nil, err
	}
	from := slices.Repeat([]int32{-1}, len(changes))
	for row, i := range slices.Concat(members...) {
		from[i] = int32(row)
	}
	out := vector.NewBatch(len(columns))
	out.Rows = len(changes)
	for i, v := range out.Columns {
		v.GatherPadded(rows.Columns[i], from)
	}
	return out, nil
}
