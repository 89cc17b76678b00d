// Package batchcodec turns batches into bytes and back, for the commit log and
// for spill files. The encoding is part of the data format, and has no checksum
// of its own.
//
// All numbers are little-endian. A batch is its counts of rows and columns (4
// bytes each), then each column: its kind (1), whether it has NULLs (1), its
// scale (2), a byte for each row if it has NULLs, and then either 8 bytes a row,
// or a 4-byte length for each row followed by the rows' bytes.
//
// This package is part of the engine's inside and has no stable API.
package batchcodec

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/vector"
)

var (
	le           = binary.LittleEndian
	errMalformed = errors.New("malformed batch")
)

// Append appends b's encoding to dst.
func Append(dst []byte, b *vector.Batch) []byte {
	dst = le.AppendUint32(dst, uint32(b.Rows))
	dst = le.AppendUint32(dst, uint32(len(b.Columns)))
	for _, v := range b.Columns {
		dst = append(dst, byte(v.Kind), byte(vector.Bit(v.Nulls != nil)))
		dst = le.AppendUint16(dst, uint16(v.Scale))
		for _, null := range v.Nulls {
			dst = append(dst, byte(vector.Bit(null)))
		}
		if v.Kind == vector.Bytes {
			dst = appendStrings(dst, v)
			continue
		}
		dst = slices.Grow(dst, 8*v.Len())
		for _, w := range v.Words {
			dst = le.AppendUint64(dst, uint64(w))
		}
	}
	return dst
}

func appendStrings(dst []byte, v *vector.Vector) []byte {
	lengths := len(dst)
	dst = append(dst, make([]byte, 4*v.Len())...)
	for i := range v.Words {
		if !v.IsNull(i) {
			b := v.Bytes(i)
			le.PutUint32(dst[lengths+4*i:], uint32(len(b)))
			dst = append(dst, b...)
		}
	}
	return dst
}

// Decode makes b the batch that src holds. Its byte strings point into src.
func Decode(b *vector.Batch, src []byte) error {
	if len(src) < 8 {
		return errMalformed
	}
	rows, columns := int(le.Uint32(src)), int(le.Uint32(src[4:]))
	src = src[8:]
	if 4*columns > len(src) {
		return errMalformed
	}
	if len(b.Columns) != columns {
		*b = *vector.NewBatch(columns)
	}
	b.Rows = rows
	for _, v := range b.Columns {
		var ok bool
		src, ok = decodeColumn(v, src, rows)
		if !ok {
			return errMalformed
		}
	}
	return nil
}

func decodeColumn(v *vector.Vector, src []byte, rows int) (rest []byte, ok bool) {
	if len(src) < 4 || src[0] > byte(vector.Bytes) || src[1] > 1 {
		return nil, false
	}
	kind := vector.Kind(src[0])
	nullBytes := int(src[1]) * rows
	scale := int(le.Uint16(src[2:]))
	src = src[4:]
	width := 8
	if kind == vector.Bytes {
		width = 4
	}
	if len(src) < nullBytes+width*rows {
		return nil, false
	}
	v.Reset(kind, rows)
	v.Scale = scale
	if nullBytes > 0 {
		nulls := v.NullMask()
		for i := range nulls {
			nulls[i] = src[i] != 0
		}
	}
	words := src[nullBytes:]
	rest = words[width*rows:]
	if kind != vector.Bytes {
		for i := range v.Words {
			v.Words[i] = int64(le.Uint64(words[8*i:]))
		}
		return rest, true
	}
	offset := 0
	for i := range v.Words {
		length := int(le.Uint32(words[4*i:]))
		v.Words[i] = vector.Ref(offset, length)
		offset += length
	}
	if offset > len(rest) {
		return nil, false
	}
	v.Borrow(rest[:offset:offset])
	return rest[offset:], true
}
