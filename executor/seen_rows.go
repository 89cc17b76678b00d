package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// seenRows tells new rows from those that it has been shown. The latest are in
// memory, and move to a keyFile when that is full.
type seenRows struct {
	w           *worker
	node        plan.Node
	types       []types.T
	reservation *reservation
	latest      *hashtable.Groups
	// Each of files has at least fileRatio times the rows of the next, so they are few.
	files []*keyFile

	keyers         *hashtable.Keyers
	search         keySearch
	found          []bool
	rows           []int32
	notOnDisk, out *vector.Batch
}

const fileRatio = 4

func (w *worker) newSeenRows(n plan.Node, columnTypes []types.T) *seenRows {
	return &seenRows{
		w:           w,
		node:        n,
		types:       columnTypes,
		reservation: w.spillable(n),
		latest:      hashtable.NewGroups(columnTypes),
		keyers:      hashtable.NewKeyers(columnTypes),
		notOnDisk:   vector.NewBatch(len(columnTypes)),
		out:         vector.NewBatch(len(columnTypes)),
	}
}

// add returns those of b's rows that are new, or nil.
func (s *seenRows) add(b *vector.Batch) (_ *vector.Batch, err error) {
	if len(s.files) > 0 {
		if b, err = s.withoutSpilled(b); err != nil || b.Rows == 0 {
			return nil, err
		}
	}
	s.out.Gather(b, s.latest.Add(b.Columns))
	if s.out.Rows == 0 {
		return nil, nil
	}
	// Twice, since the table doubles when it grows.
	if s.reservation.tryResize(2 * s.latest.Size()) {
		return s.out, nil
	}
	return s.out, s.spill()
}

func (s *seenRows) withoutSpilled(b *vector.Batch) (*vector.Batch, error) {
	s.found = vector.Resize(s.found, b.Rows)
	clear(s.found)
	if err := s.search.mark(s.found, s.keyers.Keys(b.Columns), s.files...); err != nil {
		return nil, err
	}
	s.rows = s.rows[:0]
	for row, found := range s.found {
		if !found {
			s.rows = append(s.rows, int32(row))
		}
	}
	s.notOnDisk.Gather(b, s.rows)
	return s.notOnDisk, nil
}

// spill moves the latest rows to a new file, and merges that with the files of a like size.
func (s *seenRows) spill() error {
	rows := &vector.Batch{Rows: s.latest.Len(), Columns: s.latest.Values()}
	s.latest = hashtable.NewGroups(s.types)
	file, err := s.w.newKeyFile(s.node, slicing(rows), s.types)
	s.reservation.Release()
	for err == nil && len(s.files) > 0 {
		previous := s.files[len(s.files)-1]
		if previous.store.rows >= fileRatio*file.store.rows {
			break
		}
		s.files = s.files[:len(s.files)-1]
		both := []operator{previous.store.consumer(s.w), file.store.consumer(s.w)}
		file, err = s.w.writeKeyFile(s.node, s.w.newMerger(both, byHash(len(s.types))))
	}
	if err != nil {
		return err
	}
	s.files = append(s.files, file)
	return nil
}

func (s *seenRows) close() {
	if s == nil {
		return
	}
	for _, file := range s.files {
		file.close()
	}
	s.files = nil
	s.latest = nil
	s.reservation.close()
}
