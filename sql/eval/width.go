package eval

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
)

// A batch of narrow rows may give very wide values, as in length(repeat(s, 100000)).
// A call whose results grow too large gives up, and its expression starts again on
// fewer rows at a time. Only expressions that can be evaluated twice do that.

// FittingRows returns how many rows to try at a time after an error, or zero if that would not help.
func FittingRows(err error) int {
	if err == nil {
		return 0
	}
	if tooWide, ok := errors.AsType[*function.TooWideError](err); ok {
		return tooWide.Rows
	}
	return 0
}

// EvalWhole is Eval for a caller that would keep fewer wide results itself. It passes on an error that has FittingRows.
func (e *Expr) EvalWhole(b *vector.Batch) (*vector.Vector, error) { return e.root.eval(b, nil) }

// inPieces calls step for at most size of the rows at a time, or for fewer where those are too wide.
func inPieces(b *vector.Batch, rows []int32, size int, step func(piece []int32) error) error {
	if rows == nil {
		rows = vector.Sequence(nil, b.Rows)
	}
	for piece := range slices.Chunk(rows, max(min(size, len(rows)/2), 1)) {
		err := step(piece)
		if fitting := FittingRows(err); fitting > 0 && len(piece) > 1 {
			err = inPieces(b, piece, fitting, step)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Expr) evalInPieces(b *vector.Batch, rows []int32, size int) (*vector.Vector, error) {
	all := &vector.Vector{}
	return all, inPieces(b, rows, size, func(piece []int32) error {
		v, err := e.root.eval(b, piece)
		if err == nil {
			all.Append(v, nil)
		}
		return err
	})
}

func (e *Expr) selectInPieces(b *vector.Batch, rows []int32, size int) ([]int32, error) {
	all := []int32{}
	err := inPieces(b, rows, size, func(piece []int32) error {
		selected, err := e.selector.selectRows(b, piece)
		all = append(all, selected...)
		return err
	})
	return all, err
}
