package types

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Int4Range is the type int4range.
var Int4Range = defineRange(3904, 3905, 4451, 6150, "int4", Int4, successor(math.MaxInt32, "integer"))

// RangeTypes are the built-in ranges. Each line gives the OIDs of one and its array, and then those of its multirange.
var RangeTypes = []T{
	Int4Range,
	defineRange(3926, 3927, 4536, 6157, "int8", Int8, successor(math.MaxInt64, "bigint")),
	defineRange(3906, 3907, 4532, 6151, "num", Numeric, nil),
	defineRange(3908, 3909, 4533, 6152, "ts", Timestamp, nil),
	defineRange(3910, 3911, 4534, 6153, "tstz", Timestamptz, nil),
	defineRange(3912, 3913, 4535, 6155, "date", Date, nextDate),
}

func defineRange(oid, arrayOID, multiOID, multiArrayOID OID, prefix string, subtype T, next func(int64) (int64, bool)) T {
	t := NewRange(oid, arrayOID, prefix+"range", subtype)
	t.next = next
	t.Multirange = register(NewMultirange(multiOID, multiArrayOID, prefix+"multirange", t)).Def
	return register(t)
}

func successor(greatest int64, name string) func(int64) (int64, bool) {
	return func(n int64) (int64, bool) {
		if n == greatest {
			panic(pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", name))
		}
		return n + 1, true
	}
}

func nextDate(date int64) (int64, bool) {
	if datetime.IsInfDate(date) {
		return date, false
	}
	if !datetime.ValidDate(date + 1) {
		panic(datetime.OutOfRange("date"))
	}
	return date + 1, true
}

// NewRange returns a range over a subtype. The caller sets its Multirange.
func NewRange(oid, arrayOID OID, name string, subtype T) T {
	t := New(Def{OID: oid, Name: name, Class: ClassRange, Category: CategoryRange, Len: -1, Rep: RepBytes, Subtype: subtype.Plain()}, arrayOID)
	t.Codec = rangeCodec(t.Def)
	t.Key = t.appendRangeKeys
	return t
}

// NewMultirange returns the type of sets of a type's ranges.
func NewMultirange(oid, arrayOID OID, name string, of T) T {
	return New(Def{
		OID: oid, Name: name, Class: ClassMultirange, Category: CategoryRange, Len: -1, Rep: RepBytes,
		Subtype: of.Subtype, Range: of.Def, Codec: multirangeCodec(of.Def), Key: of.Key,
	}, arrayOID)
}

// IsRange reports whether t's values are ranges.
func (t T) IsRange() bool { return t.Multirange != nil }

// IsMultirange reports whether t's values are multiranges.
func (t T) IsMultirange() bool { return t.Range != nil }

// Bound is an end of a range. Its value is NULL if the range has no such end.
type Bound struct {
	Value
	Inclusive, IsUpper bool
}

// Opposite returns the bound of the range that ends where b starts, or starts where b ends.
func (b Bound) Opposite() Bound { return Bound{b.Value, !b.Inclusive, !b.IsUpper} }

// side is -1 if a bound lies just before its value, 0 if on it, and 1 if just after.
func (b Bound) side() int {
	switch {
	case b.Inclusive:
		return 0
	case b.IsUpper:
		return -1
	}
	return 1
}

// infinity is -1 or 1 for a missing lower or upper bound, and otherwise 0.
func (b Bound) infinity() int {
	switch {
	case !b.Null:
		return 0
	case b.IsUpper:
		return 1
	}
	return -1
}

// Range is a decoded range.
//
// Its encoding is part of the data format: a byte of flags and then, unless it is empty, the bounds as members of a row.
// A multirange is its ranges one after another: none empty, in order, and no two touching.
type Range struct {
	Lower, Upper Bound
	Empty        bool
}

// The flags, which are also those of the binary form.
const (
	rangeEmpty = 1 << iota
	rangeLowerInclusive
	rangeUpperInclusive
	rangeNoLower
	rangeNoUpper
)

func (r Range) flags() (flags byte) {
	if r.Empty {
		return rangeEmpty
	}
	for i, set := range [...]bool{r.Lower.Inclusive, r.Upper.Inclusive, r.Lower.Null, r.Upper.Null} {
		if set {
			flags |= rangeLowerInclusive << i
		}
	}
	return flags
}

// The methods below are of a range type. Those that only read serve its multirange too.

// CompareBounds orders two bounds by where they lie among the subtype's values.
func (d *Def) CompareBounds(a, b Bound) int {
	if a.Null || b.Null {
		return cmp.Compare(a.infinity(), b.infinity())
	}
	return cmp.Or(d.Subtype.Compare(a.Value, b.Value), cmp.Compare(a.side(), b.side()))
}

// MakeRange returns the canonical range between two bounds, and panics with a *pgerr.Error if there is none.
func (d *Def) MakeRange(lower, upper Bound) Range {
	lower.IsUpper, upper.IsUpper = false, true
	lower.Inclusive = lower.Inclusive && !lower.Null
	upper.Inclusive = upper.Inclusive && !upper.Null
	if !lower.Null && !upper.Null && d.Subtype.Compare(lower.Value, upper.Value) > 0 {
		panic(pgerr.New(pgerr.DataException, "range lower bound must be less than or equal to range upper bound"))
	}
	if d.next != nil && d.CompareBounds(lower, upper) <= 0 {
		var moved bool
		if !lower.Null && !lower.Inclusive {
			lower.Word, lower.Inclusive = d.next(lower.Word)
		}
		if upper.Inclusive {
			upper.Word, moved = d.next(upper.Word)
			upper.Inclusive = !moved
		}
	}
	return Range{lower, upper, d.CompareBounds(lower, upper) > 0}
}

// Adjoins reports whether one range ends just where another starts.
func (d *Def) Adjoins(upper, lower Bound) bool {
	return !upper.Null && !lower.Null && upper.Inclusive != lower.Inclusive && d.Subtype.Compare(upper.Value, lower.Value) == 0
}

// AppendRange appends a range's encoding.
func (d *Def) AppendRange(dst []byte, r Range) []byte {
	dst = append(dst, r.flags())
	if r.Empty {
		return dst
	}
	return AppendMember(AppendMember(dst, d.Subtype.Def, r.Lower.Value), d.Subtype.Def, r.Upper.Value)
}

// NextRange decodes the range that encoded starts with, whose bounds alias it.
func (d *Def) NextRange(encoded []byte) (r Range, rest []byte) {
	flags, rest := encoded[0], encoded[1:]
	if flags == rangeEmpty {
		return Range{Empty: true}, rest
	}
	r.Lower.Inclusive = flags&rangeLowerInclusive != 0
	r.Upper = Bound{Inclusive: flags&rangeUpperInclusive != 0, IsUpper: true}
	r.Lower.Value, rest = NextMember(rest, d.Subtype.Def)
	r.Upper.Value, rest = NextMember(rest, d.Subtype.Def)
	return r, rest
}

// Ranges appends those of a multirange, or a range unless it is empty.
func (d *Def) Ranges(dst []Range, encoded []byte) []Range {
	for len(encoded) > 0 {
		var r Range
		r, encoded = d.NextRange(encoded)
		if !r.Empty {
			dst = append(dst, r)
		}
	}
	return dst
}

// MergeRanges turns any ranges into those of their multirange, in place.
func (d *Def) MergeRanges(ranges []Range) []Range {
	ranges = slices.DeleteFunc(ranges, func(r Range) bool { return r.Empty })
	slices.SortStableFunc(ranges, func(a, b Range) int { return d.CompareBounds(a.Lower, b.Lower) })
	merged := ranges[:0]
	for _, r := range ranges {
		last := len(merged) - 1
		switch {
		case last < 0 || d.CompareBounds(merged[last].Upper, r.Lower) < 0 && !d.Adjoins(merged[last].Upper, r.Lower):
			merged = append(merged, r)
		case d.CompareBounds(merged[last].Upper, r.Upper) < 0:
			merged[last].Upper = r.Upper
		}
	}
	return merged
}

// AppendRanges appends the encoding of a multirange, whose ranges are merged.
func (d *Def) AppendRanges(dst []byte, ranges []Range) []byte {
	for _, r := range ranges {
		dst = d.AppendRange(dst, r)
	}
	return dst
}

// AppendBoundKey appends bytes that order as CompareBounds does, and are the prefix of no other bound's.
func (d *Def) AppendBoundKey(dst []byte, b Bound) []byte {
	if b.Null {
		return append(dst, byte(1+b.infinity()))
	}
	return append(appendMemberKey(dst, d.Subtype.Def, b.Value), byte(1+b.side()))
}

// appendRangeKeys puts the empty range first, and orders the others by their lower and then their upper bounds.
func (d *Def) appendRangeKeys(dst, encoded []byte) []byte {
	for len(encoded) > 0 {
		var r Range
		r, encoded = d.NextRange(encoded)
		if !r.Empty {
			dst = d.AppendBoundKey(d.AppendBoundKey(dst, r.Lower), r.Upper)
		}
	}
	return dst
}
