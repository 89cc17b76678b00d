// Package deletion reads deletion vectors, in which Delta Lake and Iceberg both list the deleted rows of a file.
//
// This package is part of the engine's inside and has no stable API.
package deletion

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const magic = 1681511377

// ErrFarRow refuses a deleted row that no bitmap of 32 bits has room for.
func ErrFarRow() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "a deleted row must be among the first %d of its file", uint64(math.MaxUint32))
}

func errDamaged() error { return codec.Damaged(errors.New("a deletion vector is not valid")) }

// Framing is the bytes that a stored vector has around it: its length and its checksum.
const Framing = 8

// ParseStored reads a vector of some number of rows as a file has it.
func ParseStored(framed []byte, rows int64) (*roaring.Bitmap, error) {
	if len(framed) < Framing {
		return nil, errDamaged()
	}
	length, vector, sum := framed[:4], framed[4:len(framed)-4], framed[len(framed)-4:]
	if int(binary.BigEndian.Uint32(length)) != len(vector) || binary.BigEndian.Uint32(sum) != crc32.ChecksumIEEE(vector) {
		return nil, errDamaged()
	}
	return Parse(vector, rows)
}

// Parse reads a vector of some number of rows: a magic number, and a portable Roaring bitmap of 64 bits.
func Parse(vector []byte, rows int64) (*roaring.Bitmap, error) {
	const header = 4 + 8
	if len(vector) < header || binary.LittleEndian.Uint32(vector) != magic {
		return nil, errDamaged()
	}
	deleted := roaring.New()
	rest := bytes.NewReader(vector[header:])
	for range binary.LittleEndian.Uint64(vector[4:]) {
		var high uint32
		part := roaring.New()
		if binary.Read(rest, binary.LittleEndian, &high) != nil {
			return nil, errDamaged()
		}
		if _, err := part.ReadFrom(rest); err != nil || part.Validate() != nil {
			return nil, errDamaged()
		}
		if high > 0 && !part.IsEmpty() {
			return nil, ErrFarRow()
		}
		deleted.Or(part)
	}
	if int64(deleted.GetCardinality()) != rows {
		return nil, errDamaged()
	}
	return deleted, nil
}
