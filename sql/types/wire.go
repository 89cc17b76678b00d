package types

import (
	"encoding/binary"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func appendInt32s(dst []byte, ns ...int) []byte {
	for _, n := range ns {
		dst = binary.BigEndian.AppendUint32(dst, uint32(n))
	}
	return dst
}

// appendSized appends a value's binary form after its length, which is -1 for NULL.
func appendSized(dst []byte, t *Def, v Value, f *Format) []byte {
	dst = appendInt32s(dst, -1)
	if start := len(dst); !v.Null {
		dst = t.Encode(dst, v, f)
		binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	}
	return dst
}

// wireReader reads a binary form, and panics with a *pgerr.Error if it is malformed.
type wireReader []byte

func (r *wireReader) take(n int) []byte {
	if n < 0 || n > len(*r) {
		panic(pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message"))
	}
	taken := (*r)[:n]
	*r = (*r)[n:]
	return taken
}

func (r *wireReader) int32() int { return int(int32(binary.BigEndian.Uint32(r.take(4)))) }

func (r *wireReader) expectType(t *Def) {
	if oid := OID(r.int32()); oid != t.OID {
		panic(pgerr.New(pgerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s)", oid, t.OID, t.SQLName))
	}
}

func (r *wireReader) sized(t *Def, f *Format) Value {
	size := r.int32()
	if size == -1 {
		return Null
	}
	return pgerr.Must(t.Decode(nil, r.take(size), f))
}
