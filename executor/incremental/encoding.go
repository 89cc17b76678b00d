package incremental

import (
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Values have two encodings here, and both are part of the data format. The
// exact one gives a row back as it was. The ordered one is the same for equal
// values, such as 1.0 and 1.00, and sorts as they do. Neither is ever a prefix of another.

// appendExact appends a row of some columns.
func appendExact(dst []byte, columns []*vector.Vector, row int) []byte {
	var buf [16]byte
	for _, v := range columns {
		dst = appendValue(dst, v.Value(row, buf[:0]), v.Kind == vector.Word)
	}
	return dst
}

func appendValue(dst []byte, value types.Value, isWord bool) []byte {
	switch {
	case value.Null:
		return append(dst, 0)
	case isWord:
		return binary.AppendVarint(append(dst, 1), value.Word)
	}
	return appendMember(dst, value.Bytes)
}

func appendMember(dst, member []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(member))+1), member...)
}

func nextMember(src []byte) (member, rest []byte) {
	length, n := binary.Uvarint(src)
	return src[n : n+int(length)-1], src[n+int(length)-1:]
}

func isWord(t types.T) bool { return vector.KindOf(t) == vector.Word }

func nextValue(src []byte, t types.T) (value types.Value, rest []byte) {
	switch {
	case src[0] == 0:
		return types.Null, src[1:]
	case isWord(t):
		word, n := binary.Varint(src[1:])
		return types.IntValue(word), src[1+n:]
	}
	value.Bytes, rest = nextMember(src)
	return value, rest
}

// nullRow is the exact encoding of n NULLs.
func nullRow(n int) []byte { return make([]byte, n) }

// orderer writes the ordered encoding of some columns.
type orderer struct {
	keyers []vector.Keyer
	order  []logical.SortKey
	keys   []*vector.Vector
}

// newOrderer sorts ascending if order is nil.
func newOrderer(ts []types.T, order []logical.SortKey) *orderer {
	o := &orderer{keyers: make([]vector.Keyer, len(ts)), order: make([]logical.SortKey, len(ts)), keys: make([]*vector.Vector, len(ts))}
	copy(o.order, order)
	for i, t := range ts {
		o.keyers[i].Type = t.Underlying().Plain()
	}
	return o
}

// load sets the columns whose rows append writes.
func (o *orderer) load(columns []*vector.Vector) {
	for i, v := range columns {
		o.keys[i] = o.keyers[i].Keys(v)
	}
}

func (o *orderer) append(dst []byte, row int) []byte {
	for i, v := range o.keys {
		if v.IsNull(row) {
			dst = append(dst, byte(2-2*vector.Bit(o.order[i].NullsFirst)))
			continue
		}
		dst = append(dst, 1)
		start := len(dst)
		if v.Kind == vector.Word {
			dst = binary.BigEndian.AppendUint64(dst, uint64(v.Words[row])^1<<63)
		} else {
			for _, b := range v.Bytes(row) {
				dst = append(dst, b)
				if b == 0 {
					dst = append(dst, 0xff)
				}
			}
			dst = append(dst, 0, 0)
		}
		for at := start; o.order[i].Desc && at < len(dst); at++ {
			dst[at] = ^dst[at]
		}
	}
	return dst
}

// markSplit ends bytes with the place at which split cuts them in two.
func markSplit(b []byte, at int) []byte { return binary.BigEndian.AppendUint32(b, uint32(at)) }

func split(b []byte) (head, tail []byte) {
	end := len(b) - 4
	at := binary.BigEndian.Uint32(b[end:])
	return b[:at], b[at:end]
}

// rowBuffer turns exactly encoded rows into batches for a sink.
type rowBuffer struct {
	change
	types []types.T
	emit  sink
}

func newRowBuffer(ts []types.T, emit sink) *rowBuffer {
	b := &rowBuffer{change{Batch: vector.NewBatch(len(ts))}, ts, emit}
	b.clear()
	return b
}

func (b *rowBuffer) clear() {
	for i, v := range b.Columns {
		v.Reset(vector.KindOf(b.types[i]), 0)
	}
	b.Rows, b.weights = 0, b.weights[:0]
}

// add takes a row whose columns may come in several pieces.
func (b *rowBuffer) add(weight int64, pieces ...[]byte) error {
	column := 0
	for _, rest := range pieces {
		for ; len(rest) > 0; column++ {
			var value types.Value
			value, rest = nextValue(rest, b.types[column])
			b.Columns[column].AppendValue(value)
		}
	}
	b.Rows = b.Rows + 1
	b.weights = append(b.weights, weight)
	if b.Rows < vector.BatchRows {
		return nil
	}
	return b.flush()
}

func (b *rowBuffer) flush() error {
	if b.Rows == 0 {
		return nil
	}
	defer b.clear()
	return b.emit(b.change)
}

// columnsOf picks the wanted columns from a batch that holds the given ones.
func columnsOf(b *vector.Batch, held, wanted []logical.ColumnID) []*vector.Vector {
	columns := make([]*vector.Vector, len(wanted))
	for i, id := range wanted {
		columns[i] = b.Columns[slices.Index(held, id)]
	}
	return columns
}
