package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

var protocol = new(thrift.CompactProtocol)

// decodeThrift decodes the structure that data starts with, and returns its length, or zero if data ends within it.
// What it makes points into data.
func decodeThrift(data []byte, structure any) (length int) {
	// The library allocates as much, and recurses as deep, as the input asks. So the input is first walked.
	w := thriftWalk{rest: data}
	if !w.value(thriftStruct, 0) {
		return 0
	}
	length = len(data) - len(w.rest)
	check(thrift.NewDecoder(protocol.NewReaderFromBytes(data[:length])).Decode(structure))
	return length
}

// The types of Thrift's compact protocol.
const (
	thriftTrue = iota + 1
	thriftFalse
	thriftByte
	thriftI16
	thriftI32
	thriftI64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

type thriftWalk struct {
	rest []byte
	// listed counts the structures in lists.
	listed uint64
}

func (w *thriftWalk) skip(n uint64) bool {
	if n > uint64(len(w.rest)) {
		return false
	}
	w.rest = w.rest[n:]
	return true
}

func (w *thriftWalk) varint() (_ uint64, ok bool) {
	n, length := binary.Uvarint(w.rest)
	if length < 0 {
		malformed("a number is too long")
	}
	w.rest = w.rest[length:]
	return n, length > 0
}

// value passes over a value, and reports whether all of it was there.
func (w *thriftWalk) value(kind byte, depth int) bool {
	const maxDepth = 32
	if depth > maxDepth {
		malformed("its metadata nests too deeply")
	}
	switch kind {
	case thriftTrue, thriftFalse, thriftByte:
		return w.skip(1)
	case thriftI16, thriftI32, thriftI64:
		_, ok := w.varint()
		return ok
	case thriftDouble:
		return w.skip(8)
	case thriftBinary:
		n, ok := w.varint()
		return ok && w.skip(n)
	case thriftList, thriftSet:
		return w.list(depth)
	case thriftStruct:
		return w.fields(depth)
	}
	malformed("its metadata has a value of type %d", kind)
	return false
}

func (w *thriftWalk) list(depth int) bool {
	if len(w.rest) == 0 {
		return false
	}
	size, kind := uint64(w.rest[0]>>4), w.rest[0]&15
	ok := w.skip(1)
	if size == 15 {
		size, ok = w.varint()
	}
	const maxListed = 2 << 20
	if kind == thriftStruct {
		w.listed += min(size, maxListed+1)
	}
	if w.listed > maxListed {
		malformed("its metadata has more than %d entries", maxListed)
	}
	for ; size > 0 && ok; size-- {
		ok = w.value(kind, depth+1)
	}
	return ok
}

func (w *thriftWalk) fields(depth int) bool {
	for len(w.rest) > 0 {
		header := w.rest[0]
		w.skip(1)
		if header == 0 {
			return true
		}
		hasOwnID, kind := header>>4 == 0, header&15
		if hasOwnID && !w.value(thriftI16, depth) {
			return false
		}
		// A boolean field's value is its type.
		isBoolean := kind == thriftTrue || kind == thriftFalse
		if !isBoolean && !w.value(kind, depth+1) {
			return false
		}
	}
	return false
}
