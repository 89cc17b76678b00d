// Package history answers questions about a keyed table's past: its [Timeline]
// of commits, its rows as they were after one, and what each of them changed.
//
// It keeps no rows of its own. A row version knows the commits that inserted
// and deleted it, and compaction moves a keyed table's deleted rows to history
// files, where they stay until cleaning raises the timeline's floor past them.
//
// Cleaning does not wait for a query of the past. So a query looks at the floor
// after it has found its rows, and fails sooner than answer with some missing.
//
// This package is part of the engine's inside and has no stable API.
package history

import (
	"context"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

// Moment is a point in a keyed table's history: just after a commit.
type Moment uint64

// Earliest is before every commit, even those that have been cleaned away.
const Earliest Moment = 0

// Source is a keyed table as one snapshot sees it.
type Source struct {
	Space    *table.Space
	Table    *catalog.Table
	Manifest *table.Manifest
	Timeline *Timeline
	// Commit is the snapshot's, and Began was the newest when its transaction began.
	Commit, Began uint64
}

// History is a keyed table's past, up to a snapshot. It has only committed rows.
type History struct {
	// Timeline has the commits that are kept, oldest first.
	Timeline []Entry
	// floor is the timeline's when those were read.
	floor  uint64
	source Source
}

// New returns a table's history, which lasts as long as the snapshot.
func New(source Source) *History {
	entries, floor := source.Timeline.read()
	return &History{Timeline: entries[:countUpTo(entries, source.Commit)], floor: floor, source: source}
}

// Newest returns the moment of the snapshot.
func (h *History) Newest() Moment { return Moment(h.source.Commit) }

// Cleaned reports whether the table had commits before those of Timeline.
func (h *History) Cleaned() bool { return h.floor > 0 }

// AtInstant returns the moment of an instant that is neither cleaned away nor yet to come.
func (h *History) AtInstant(instant keyed.Instant) (Moment, error) {
	n := len(h.Timeline)
	if n > 0 && instant <= h.Timeline[n-1].Instant {
		return h.after(countUpTo(h.Timeline, table.CommitOf(instant)), "instant "+instant.String())
	}
	err := pgerr.New(pgerr.InvalidParameterValue, `instant %s is past the newest commit of table "%s"`, instant, h.source.Table.Name)
	if n > 0 {
		err = err.Detail("The newest instant is %s.", h.Timeline[n-1].Instant)
	}
	return 0, err
}

// AtTime returns the moment of the last commit up to a time. If that is not
// before the transaction's start, it has every commit before that, whatever the clock did.
func (h *History) AtTime(t, transactionStart time.Time) (Moment, error) {
	n := len(h.Timeline)
	for n > 0 && h.Timeline[n-1].time().After(t) {
		n--
	}
	if !t.Before(transactionStart) {
		if len(h.Timeline) == 0 {
			return h.Newest(), nil // a rewrite of an empty table has left no instant
		}
		n = max(n, countUpTo(h.Timeline, h.source.Began))
	}
	return h.after(n, "time "+t.UTC().Format("2006-01-02 15:04:05.999999+00"))
}

// after returns the moment after the first n entries. An error names what was asked for.
func (h *History) after(n int, asked string) (Moment, error) {
	if n > 0 {
		return Moment(table.CommitOf(h.Timeline[n-1].Instant)), nil
	}
	// New storage, as an ALTER TABLE may give, starts the history anew.
	wasRewritten := h.source.Table.Storage != h.source.Table.OID
	if h.Cleaned() || wasRewritten {
		return 0, h.errCleaned(asked)
	}
	return Earliest, nil
}

func (h *History) errCleaned(asked string) error {
	entries, _ := h.source.Timeline.read()
	oldest := "no instant is kept"
	if len(entries) > 0 {
		oldest = "the oldest instant kept is " + entries[0].Instant.String()
	}
	return pgerr.New(pgerr.InvalidParameterValue, `%s has been cleaned from table "%s": %s`, asked, h.source.Table.Name, oldest).
		Hint("Raise the table's retain_commits or retain_for to keep more history.")
}

// requireKept fails if cleaning has overtaken a read of the rows that were deleted after a moment.
func (h *History) requireKept(m Moment) error {
	if h.source.Timeline.Floor() > uint64(m) {
		return h.errCleaned("instant " + table.InstantOf(uint64(m)).String())
	}
	return nil
}

func (h *History) readers() (readers []table.Reader) {
	s := h.source
	for _, f := range slices.Concat(s.Manifest.History, s.Manifest.Files, s.Manifest.Tail) {
		readers = append(readers, s.Space.Reader(s.Table, f, s.Commit))
	}
	return readers
}

func between(begin, end Moment) table.Span {
	return table.Span{After: uint64(begin), UpTo: uint64(end)}
}

// Rows is some rows of a table's past. Until their turn comes, a fragment's take a bit each.
type Rows struct {
	readers []table.Reader
	chosen  []table.Bitmap
	current table.Selection
}

// Written returns the rows, as they stood at end, that were written after begin.
// From Earliest that is the table as it then was.
func (h *History) Written(ctx context.Context, begin, end Moment) (*Rows, error) {
	rows := new(Rows)
	for _, r := range h.readers() {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		positions, err := r.InsertedWithin(between(begin, end), uint64(end))
		if err != nil {
			return nil, err
		}
		if len(positions) == 0 {
			continue
		}
		chosen := table.NewBitmap(int(slices.Max(positions)) + 1)
		chosen.Add(positions)
		rows.readers = append(rows.readers, r)
		rows.chosen = append(rows.chosen, chosen)
	}
	if begin == end {
		return rows, nil
	}
	return rows, h.requireKept(end)
}

// Next returns the given columns of up to limit more rows, or nil at the end.
func (r *Rows) Next(limit int, columns []catalog.ColumnID) (*vector.Batch, error) {
	for {
		if front := r.current.Cut(limit); front != nil {
			return front.Read(columns...)
		}
		if len(r.readers) == 0 {
			return nil, nil
		}
		r.current.Add(&r.readers[0], r.chosen[0].Positions())
		r.readers = r.readers[1:]
		r.chosen = r.chosen[1:]
	}
}
