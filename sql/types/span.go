package types

import (
	"encoding/binary"
	"math"

	"github.com/gpgo/gpgo/sql/types/network"
)

// SpanOf returns a function that encloses a value of t between two numbers, so that the spans of values
// which overlap or adjoin meet, or nil if t has none. An empty value has no span.
// Index files hold spans, so they are part of the data format.
func SpanOf(t T) func(value []byte) (lo, hi int64, ok bool) {
	switch t = t.Underlying(); {
	case t.IsRange() || t.IsMultirange():
		return t.rangeSpan
	case t.Is(Inet) || t.Is(Cidr):
		return networkSpan
	case t.Is(Box):
		return boxSpan
	}
	return nil
}

// leadingWord returns a number that never falls as bytes rise.
func leadingWord(key []byte) int64 {
	var first [8]byte
	copy(first[:], key)
	return int64(binary.BigEndian.Uint64(first[:]) ^ 1<<63)
}

func (d *Def) rangeSpan(encoded []byte) (lo, hi int64, ok bool) {
	var one [1]Range
	ranges := d.Ranges(one[:0], encoded)
	if len(ranges) == 0 {
		return 0, 0, false
	}
	place := func(b Bound, missing int64) int64 {
		if b.Null {
			return missing
		}
		var key [32]byte
		return leadingWord(appendMemberKey(key[:0], d.Subtype.Def, b.Value)[1:])
	}
	return place(ranges[0].Lower, math.MinInt64), place(ranges[len(ranges)-1].Upper, math.MaxInt64), true
}

func networkSpan(encoded []byte) (lo, hi int64, ok bool) {
	prefix := network.Decode(encoded).Masked()
	lo = leadingWord(prefix.Addr().AsSlice())
	return lo, int64(uint64(lo) + math.MaxUint64>>prefix.Bits()), true
}

// boxSpan is a box's width, and the margin within which geometry takes coordinates as equal.
func boxSpan(encoded []byte) (lo, hi int64, ok bool) {
	const margin = CoordinateTolerance
	box := DecodeBox(encoded)
	return FloatKey(FloatValue(box.Low.X - margin).Word), FloatKey(FloatValue(box.High.X + margin).Word), true
}
