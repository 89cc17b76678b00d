package table

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Span is the commits in (After, UpTo].
type Span struct{ After, UpTo uint64 }

func (s Span) has(commit uint64) bool { return s.After < commit && commit <= s.UpTo }

// InsertedWithin returns the rows that the commits of a span inserted, but for
// those that were deleted up to the commit liveAt.
func (r *Reader) InsertedWithin(s Span, liveAt uint64) (positions []int32, err error) {
	if r.isComputed(InsertSeq) {
		positions = PositionRange(r.Fragment.InsertedBy(s.After), r.Fragment.InsertedBy(s.UpTo))
	} else {
		positions, err = r.rowsWithin(InsertSeq, s)
	}
	if err != nil || len(positions) == 0 {
		return nil, err
	}
	deleted, err := r.deletedBy(liveAt)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(positions, deleted.Has), nil
}

// deletedBy is Fragment.DeletedBy for a history file too, which has its deletes in a column.
func (r *Reader) deletedBy(commit uint64) (Bitmap, error) {
	if !r.Fragment.History {
		return r.Fragment.DeletedBy(commit, r.Rows()), nil
	}
	positions, err := r.rowsWithin(DeleteSeq, Span{After: Past, UpTo: commit})
	deleted := NewBitmap(r.Rows())
	deleted.Add(positions)
	return deleted, err
}

// DeletedWithin returns the rows that the commits of a span deleted, and the commit for each.
func (r *Reader) DeletedWithin(s Span) (positions []int32, commits []int64, err error) {
	if r.Fragment.History {
		positions, err = r.rowsWithin(DeleteSeq, s)
		if err != nil {
			return nil, nil, err
		}
		commits, err = r.Words(DeleteSeq, positions)
		return positions, commits, err
	}
	for _, d := range r.Fragment.deletesAfter(s.After) {
		if s.has(d.Seq) {
			positions = append(positions, d.Positions...)
			commits = append(commits, slices.Repeat([]int64{int64(d.Seq)}, len(d.Positions))...)
		}
	}
	return positions, commits, nil
}

// rowsWithin returns the rows of a file whose value in a stored column of commits is within a span.
func (r *Reader) rowsWithin(column catalog.ColumnID, s Span) ([]int32, error) {
	chunk := r.file.Chunk(column)
	least, greatest := uint64(chunk.Min.Word), uint64(chunk.Max.Word)
	if greatest <= s.After || least > s.UpTo {
		return nil, nil
	}
	rows := r.Rows()
	if s.has(least) && s.has(greatest) {
		return PositionRange(0, rows), nil
	}
	commits, err := r.Column(column)
	if err != nil {
		return nil, err
	}
	kept := slices.Repeat(Bitmap{math.MaxUint64}, (rows+63)/64)
	commits.KeepRange(kept, 0, rows, int64(s.After+1), int64(min(s.UpTo, math.MaxInt64)))
	isPadding := func(position int32) bool { return int(position) >= rows }
	return slices.DeleteFunc(kept.Positions(), isPadding), nil
}
