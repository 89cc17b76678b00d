package vector

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// AppendText appends the text of a row that is not NULL.
func (v *Vector) AppendText(dst []byte, row int, t types.T, f *types.Format) []byte {
	switch v.Kind {
	case Scaled:
		return decimal.New(v.Words[row], v.Scale).AppendText(dst)
	case Word:
		return t.Print(dst, types.Value{Word: v.Words[row]}, f)
	default:
		return t.Print(dst, types.Value{Bytes: v.Bytes(row)}, f)
	}
}

// AppendBinary is AppendText for the protocol's binary format.
func (v *Vector) AppendBinary(dst []byte, row int, t types.T, f *types.Format) []byte {
	switch v.Kind {
	case Scaled:
		return decimal.New(v.Words[row], v.Scale).AppendWire(dst)
	case Word:
		return t.Encode(dst, types.Value{Word: v.Words[row]}, f)
	default:
		return t.Encode(dst, types.Value{Bytes: v.Bytes(row)}, f)
	}
}

// Extent returns the part of the heap that holds all rows, if they lie there in order and close
// together. One pass over it is then quicker than a pass over each row. Anything may lie between them.
func (v *Vector) Extent() (from, to int, ok bool) {
	const sparsest = 4
	if v.Dict != nil || v.Len() == 0 {
		return 0, 0, false
	}
	from, _ = Span(v.Words[0])
	total := 0
	for _, ref := range v.Words {
		offset, length := Span(ref)
		if offset < to {
			return 0, 0, false
		}
		to = offset + length
		total += length
	}
	return from, to, to-from <= min(sparsest*total, MaxBytes)
}
