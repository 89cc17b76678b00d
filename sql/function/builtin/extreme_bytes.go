package builtin

import (
	"bytes"
	"context"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// bytesExtreme is extreme for values that are not words.
type bytesExtreme struct {
	t types.T
	// sign is 1 for max and -1 for min. margin is 1 if a later value must be better, and 0 if an equal one will do.
	sign, margin int
	compare      func(a, b []byte) int
	// best is nil for a group without a row.
	best [][]byte
	held int64

	flattened vector.Vector
	warmed    byte // the result of Vector.Warm, which must be kept
}

func newBytesExtreme(t types.T, sign int) *bytesExtreme {
	e := &bytesExtreme{t: t, sign: sign, margin: vector.Bit(t.Is(types.Bpchar)), compare: bytes.Compare}
	if t.Rep == types.RepDecimal {
		e.compare = func(a, b []byte) int { return decimal.Decode(a).Cmp(decimal.Decode(b)) }
	} else if t.Key != nil {
		var left, right []byte
		e.compare = func(a, b []byte) int {
			left, right = t.Key(left[:0], a), t.Key(right[:0], b)
			return bytes.Compare(left, right)
		}
	}
	return e
}

func (e *bytesExtreme) resize(groups int) {
	e.release(min(groups, len(e.best)), len(e.best))
	e.best = kernel.Extend(e.best, groups)
}

func (e *bytesExtreme) release(from, to int) {
	for _, value := range e.best[from:to] {
		e.held -= int64(cap(value))
	}
	clear(e.best[from:to])
}

func (e *bytesExtreme) size() int64 {
	return e.held + int64(cap(e.best))*int64(unsafe.Sizeof([]byte{}))
}

// beats is also true of an equal value, since PostgreSQL keeps the later, unless it is of type character.
func (e *bytesExtreme) beats(later, earlier []byte) bool {
	return e.compare(later, earlier)*e.sign >= e.margin
}

func (e *bytesExtreme) set(g int, value []byte) {
	room := e.best[g][:0]
	if room == nil {
		room = []byte{}
	}
	e.best[g] = append(room, value...)
	e.held += int64(cap(e.best[g]) - cap(room))
}

func (e *bytesExtreme) asBytes(v *vector.Vector) *vector.Vector {
	if v.Kind == vector.Bytes {
		return v
	}
	e.flattened.Slice(v, 0, v.Len())
	e.flattened.Flatten()
	return &e.flattened
}

// longValue is the bytes from which a batch of such values takes long enough to be stopped within.
const longValue = 1 << 10

func (e *bytesExtreme) add(ctx context.Context, groups []int32, v *vector.Vector) error {
	v = e.asBytes(v)
	if v.Dict != nil {
		e.warmed = v.Warm(0, len(groups))
	}
	for i, group := range groups {
		if v.IsNull(i) {
			continue
		}
		g, value := groupAt(group, len(e.best)), v.Bytes(i)
		best := e.best[g]
		if len(value)+len(best) >= longValue && ctx.Err() != nil {
			return pgerr.Interrupted(ctx)
		}
		if best == nil || e.beats(value, best) {
			e.set(g, value)
		}
	}
	return nil
}

func (e *bytesExtreme) read(from, to int, out *vector.Vector) {
	out.Reset(vector.KindOf(e.t), 0)
	for _, value := range e.best[from:to] {
		out.AddMember(value)
	}
}
