package replication

import (
	"context"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
)

// changeSource is the logical.RowSource of a target's inserts, updates or deletes, with the columns that bind.Apply asks for.
type changeSource struct {
	*target
	command logical.Command
	list    []netChange
	// given are the places in the table of the source's first columns.
	given []int
}

func (s *changeSource) Name() string { return s.table.Name }

func (s *changeSource) Estimate() logical.SourceEstimate {
	return logical.SourceEstimate{Rows: float64(len(s.list))}
}

// Splits finds the stored rows in the statement's own snapshot, so that it starts again if a local writer gets between.
func (s *changeSource) Splits(_ context.Context, request logical.Request) (_ []logical.Split, err error) {
	split := &changeSplit{changeSource: s, request: request, snapshot: request.Env.(*frame.Env).Snapshot(), unread: s.list}
	if s.command != logical.Insert {
		split.unread, split.stored, err = s.locate(split.snapshot, s.list)
	}
	return []logical.Split{split}, err
}

type changeSplit struct {
	*changeSource
	request  logical.Request
	snapshot *storage.Snapshot
	// unread are the changes that are yet to be yielded, and stored the rows that they change.
	unread []netChange
	stored []storedRow
}

func (*changeSplit) Memory() int64 { return 0 }

func (*changeSplit) Close() {}

func (s *changeSplit) Next(context.Context) (*vector.Batch, error) {
	rows := s.takeRows()
	if len(rows) == 0 {
		return nil, nil
	}
	var stored []storedRow
	if s.command != logical.Insert {
		stored = s.stored[:len(rows)]
		s.stored = s.stored[len(rows):]
	}
	ids := &vector.Vector{Words: sliceutil.Map(stored, func(r storedRow) int64 { return r.id })}
	leaves := &vector.Vector{Words: sliceutil.Map(stored, func(r storedRow) int64 { return r.leaf })}
	// The stored rows are found only if some value must come from them.
	found := sync.OnceValues(func() (*index.Matches, error) { return s.snapshot.Find(s.table, ids.Words) })
	b := &vector.Batch{Rows: len(rows)}
	for _, position := range s.given {
		v, err := s.newValues(rows, position, found)
		if err != nil {
			return nil, err
		}
		b.Columns = append(b.Columns, v)
	}
	b.Columns = append(b.Columns, ids, leaves)
	return s.request.Pick(b), nil
}

// takeRows returns the new rows of the next changes. It takes few of those whose large values it must read.
func (s *changeSplit) takeRows() (rows []int32) {
	const maxUnchanged = 64
	unchanged := 0
	for len(s.unread) > 0 && len(rows) < vector.BatchRows && unchanged < maxUnchanged {
		now := s.unread[0].now
		s.unread = s.unread[1:]
		rows = append(rows, now)
		if now != none && slices.Contains(s.changes.row(now), publisher.Unchanged) {
			unchanged++
		}
	}
	return rows
}

// newValues returns a column of the table for some new rows. Where the source has sent no value, the stored one stays.
func (s *changeSplit) newValues(rows []int32, position int, found func() (*index.Matches, error)) (*vector.Vector, error) {
	column := slices.Index(s.positions, position)
	sent := vector.New(s.table.Columns[position].Type.Underlying())
	refs := slices.Repeat([]int64{publisher.Unchanged}, len(rows))
	if column >= 0 {
		var err error
		refs = s.changes.column(rows, column)
		if sent, err = s.values(rows, column); err != nil || !slices.Contains(refs, publisher.Unchanged) {
			return sent, err
		}
	}
	matches, err := found()
	if err != nil {
		return nil, err
	}
	stored, err := matches.Read(s.table.Columns[position].ID)
	if err != nil {
		return nil, err
	}
	both := stored.Columns[0]
	choice := make([]int32, len(rows))
	for i := range rows {
		choice[i] = int32(stored.Rows + i)
	}
	for at, row := range matches.Probes {
		if refs[row] == publisher.Unchanged {
			choice[row] = int32(at)
		}
	}
	if sent.Len() > 0 {
		both.Append(sent, nil)
	}
	chosen := new(vector.Vector)
	chosen.Gather(both, choice)
	return chosen, nil
}
