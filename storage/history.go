package storage

import (
	"cmp"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// Moment is a point in a keyed table's history: just after a commit.
type Moment uint64

// Earliest is before every commit, even those that have been cleaned away.
const Earliest Moment = 0

// History is a keyed table's past, up to a snapshot. It has only committed rows.
type History struct {
	snapshot *Snapshot
	table    *catalog.Table
	// Timeline has the commits that are kept, oldest first.
	Timeline []TimelineEntry
	floor    uint64
}

// History returns a keyed table's past.
func (s *Snapshot) History(table *catalog.Table) *History {
	s.noteRead(table, nil)
	entries, floor := s.txn.store.sharedTable(table.Storage).timeline.read()
	return &History{s, table, entries[:upTo(entries, s.commit)], floor}
}

func (s *Snapshot) history(table *catalog.Table) []*part {
	return cmp.Or(s.layouts[table.Storage], &emptyLayout).history
}

// Newest returns the moment of the snapshot.
func (h *History) Newest() Moment { return Moment(h.snapshot.commit) }

// AtInstant returns the moment of an instant that is neither cleaned away nor yet to come.
func (h *History) AtInstant(instant keyed.Instant) (Moment, error) {
	if n := len(h.Timeline); n == 0 || instant > h.Timeline[n-1].Instant {
		err := pgerr.New(pgerr.InvalidParameterValue, `instant %s is past the newest commit of table "%s"`, instant, h.table.Name)
		if n > 0 {
			err = err.Detail("The newest instant is %s.", h.Timeline[n-1].Instant)
		}
		return 0, err
	}
	return h.after(upTo(h.Timeline, commitOf(instant)), "instant "+instant.String())
}

// AtTime returns the moment of the last commit up to a time. If that is not
// before the transaction's start, it has every commit before that, whatever the clock did.
func (h *History) AtTime(t, transactionStart time.Time) (Moment, error) {
	n := len(h.Timeline)
	for n > 0 && time.UnixMicro(h.Timeline[n-1].clock).After(t) {
		n--
	}
	if !t.Before(transactionStart) {
		n = max(n, upTo(h.Timeline, h.snapshot.txn.began))
	}
	if len(h.Timeline) == 0 && !t.Before(transactionStart) {
		return h.Newest(), nil // a rewrite of an empty table has left no instant
	}
	return h.after(n, "time "+t.UTC().Format("2006-01-02 15:04:05.999999+00"))
}

// after returns the moment after the first n entries.
func (h *History) after(n int, asked string) (Moment, error) {
	switch {
	case n > 0:
		return Moment(commitOf(h.Timeline[n-1].Instant)), nil
	case h.floor == 0 && h.table.Storage == h.table.OID: // a rewrite starts the history anew
		return Earliest, nil
	}
	return 0, h.errCleaned(asked)
}

func (h *History) errCleaned(asked string) error {
	entries, _ := h.snapshot.txn.store.sharedTable(h.table.Storage).timeline.read()
	oldest := "no instant is kept"
	if len(entries) > 0 {
		oldest = "the oldest instant kept is " + entries[0].Instant.String()
	}
	return pgerr.New(pgerr.InvalidParameterValue, `%s has been cleaned from table "%s": %s`, asked, h.table.Name, oldest).
		Hint("Raise the table's retain_commits or retain_for to keep more history.")
}

// requireKept fails if cleaning has overtaken a read of the rows that were deleted after a moment.
func (h *History) requireKept(m Moment) error {
	if h.snapshot.txn.store.historyFloor(h.table) > uint64(m) {
		return h.errCleaned("instant " + instantOf(uint64(m)).String())
	}
	return nil
}

// span is the commits in (after, upTo].
type span struct{ after, upTo uint64 }

func (s span) has(commit uint64) bool { return s.after < commit && commit <= s.upTo }

// rowsWithin returns the rows of a file whose value in a column of commits is within a span.
func (r *reader) rowsWithin(column catalog.ColumnID, s span) (positions []int32, _ error) {
	chunk := r.file.Chunk(column)
	switch least, greatest := uint64(chunk.Min.Word), uint64(chunk.Max.Word); {
	case greatest <= s.after || least > s.upTo:
		return nil, nil
	case s.has(least) && s.has(greatest):
		return positionRange(0, r.Rows()), nil
	}
	commits, err := r.Column(column)
	if err != nil {
		return nil, err
	}
	mask := slices.Repeat([]uint64{^uint64(0)}, (r.Rows()+63)/64)
	commits.KeepRange(mask, 0, r.Rows(), int64(s.after+1), int64(min(s.upTo, future>>1)))
	return slices.DeleteFunc(setBits(mask), func(position int32) bool { return int(position) >= r.Rows() }), nil
}

// writtenWithin returns the rows that the commits of a span wrote, but for those that were deleted up to a commit.
func (r *reader) writtenWithin(s span, deletedBy uint64) (positions []int32, err error) {
	if r.computes(commitColumn) {
		positions = positionRange(r.part.bornBy(s.after), r.part.bornBy(s.upTo))
	} else if positions, err = r.rowsWithin(commitColumn, s); err != nil {
		return nil, err
	}
	if len(positions) == 0 {
		return nil, nil
	}
	dead := r.part.deadBy(deletedBy, r.Rows())
	if r.part.History {
		gone, err := r.rowsWithin(deathColumn, span{0, deletedBy})
		if err != nil {
			return nil, err
		}
		dead = newBitmap(r.Rows())
		for _, position := range gone {
			setBit(dead, position)
		}
	}
	return slices.DeleteFunc(positions, func(position int32) bool { return hasBit(dead, position) }), nil
}

// deletedWithin returns the rows that the commits of a span deleted, and the commit for each.
func (r *reader) deletedWithin(s span) (positions []int32, commits []int64, err error) {
	if r.part.History {
		if positions, err = r.rowsWithin(deathColumn, s); err == nil {
			commits, err = r.words(deathColumn, positions)
		}
		return positions, commits, err
	}
	for _, d := range r.part.deathsAfter(s.after) {
		if s.has(d.stamp) {
			positions, commits = append(positions, d.positions...), append(commits, slices.Repeat([]int64{int64(d.stamp)}, len(d.positions))...)
		}
	}
	return positions, commits, nil
}

// words returns the given rows of an integer column.
func (r *reader) words(column catalog.ColumnID, positions []int32) (words []int64, _ error) {
	err := r.eachOf([]catalog.ColumnID{column}, positions, func(b *vector.Batch) error {
		words = append(words, b.Columns[0].Words...)
		return nil
	})
	return words, err
}

func (h *History) readers() (readers []reader) {
	s := h.snapshot
	l := cmp.Or(s.layouts[h.table.Storage], &emptyLayout)
	for _, p := range slices.Concat(l.history, l.files, l.tail) {
		readers = append(readers, s.txn.store.reader(h.table, p, s.commit))
	}
	return readers
}

// Written returns the rows, as they stood at end, that were written after begin.
// From Earliest that is the table as it then was.
func (h *History) Written(begin, end Moment) (*Matches, error) {
	m := new(Matches)
	for _, r := range h.readers() {
		positions, err := r.writtenWithin(span{uint64(begin), uint64(end)}, uint64(end))
		if err != nil {
			return nil, err
		}
		m.groups = append(m.groups, matchGroup{r, positions})
	}
	if begin == end {
		return m, nil
	}
	return m, h.requireKept(end)
}
