package partition

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/gpgo/gpgo/internal/jenkins"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Rows are hashed as PostgreSQL hashes them, since a dump loads each partition by itself.
// This is part of the data format.

const hashSeed = 0x7A5B22367996DCFD

func (n *Node) hash(values []types.Value) (sum uint64) {
	for k, v := range values {
		if !v.Null {
			sum = Combine(sum, n.Axes[k].Type, v)
		}
	}
	return sum
}

// Combine adds a value that is not NULL to the hash of a row's earlier keys, which starts as zero.
func Combine(sum uint64, t types.T, v types.Value) uint64 {
	return sum ^ (hashValue(t, v) + 0x49a0f4dd15e5a8e3 + sum<<54 + sum>>7)
}

// hashValue gives PostgreSQL's hash for numbers, strings, dates and times, uuids and arrays of those.
// Any other type is hashed by its key, as is character, whose key has no padding and follows a nondeterministic collation.
func hashValue(t types.T, v types.Value) uint64 {
	t = t.Underlying()
	switch {
	case t.IsArray():
		return hashArray(t, v)
	case t.Rep == types.RepFloat:
		return hashFloat(v.Float())
	case t.Rep == types.RepDecimal:
		return hashNumeric(t.Encode(nil, v, types.DefaultFormat()))
	case t.Is(types.Interval):
		days, clock := datetime.DecodeInterval(v.Bytes).Length()
		const microsPerDay = 86_400_000_000
		return hashInteger(days*microsPerDay + clock)
	case t.Rep == types.RepInt:
		return hashInteger(v.Word)
	case t.Key != nil:
		return hashBytes(t.Key(nil, v.Bytes))
	}
	return hashBytes(v.Bytes)
}

func hashBytes(data []byte) uint64 { return uint64(jenkins.Hash(data, hashSeed)) }

// hashInteger folds the upper half in so that an integer hashes alike at any width.
func hashInteger(i int64) uint64 {
	upper := uint32(i >> 32)
	if i < 0 {
		upper = ^upper
	}
	var folded [4]byte
	binary.LittleEndian.PutUint32(folded[:], uint32(i)^upper)
	return hashBytes(folded[:])
}

func hashFloat(f float64) uint64 {
	const quietNaN = 0x7FF8 << 48
	bits := math.Float64bits(f)
	if f == 0 {
		return hashSeed
	}
	if math.IsNaN(f) {
		bits = quietNaN
	}
	return hashBytes(binary.LittleEndian.AppendUint64(nil, bits))
}

// hashNumeric takes the binary form: a count, a weight, a sign, a scale, and digits of base 10,000.
func hashNumeric(encoded []byte) uint64 {
	const header, special = 8, 0xC000
	if binary.BigEndian.Uint16(encoded[4:])&special == special {
		return hashSeed
	}
	var digits []byte
	for at := header; at < len(encoded); at += 2 {
		digits = append(digits, encoded[at+1], encoded[at])
	}
	for bytes.HasSuffix(digits, []byte{0, 0}) {
		digits = digits[:len(digits)-2]
	}
	if len(digits) == 0 {
		return hashSeed - 1
	}
	weight := int16(binary.BigEndian.Uint16(encoded[2:]))
	return hashBytes(digits) ^ uint64(weight)
}

func hashArray(t types.T, v types.Value) uint64 {
	sum := uint64(1)
	for _, element := range types.DecodeArray(v.Bytes, t.Elem).Elems {
		sum *= 31
		if !element.Null {
			sum += hashValue(t.Element(), element)
		}
	}
	return sum
}
