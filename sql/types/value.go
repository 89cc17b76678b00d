package types

import (
	"bytes"
	"cmp"
	"math"
)

// Value is one datum, for constants, parameters and statistics. Data paths use
// vectors. Its type's Rep says whether Word or Bytes holds it.
type Value struct {
	Word  int64  `json:"word,omitzero"`
	Bytes []byte `json:"bytes,omitzero"`
	Null  bool   `json:"null,omitzero"`
}

// Null is the NULL of every type.
var Null = Value{Null: true}

// IntValue returns a value of a RepInt type.
func IntValue(i int64) Value { return Value{Word: i} }

// FloatValue returns a value of a RepFloat type.
func FloatValue(f float64) Value { return Value{Word: int64(math.Float64bits(f))} }

// TextValue returns a value of a string type.
func TextValue(s string) Value { return Value{Bytes: []byte(s)} }

// BoolValue returns a boolean.
func BoolValue(b bool) Value {
	if b {
		return Value{Word: 1}
	}
	return Value{}
}

// Float returns the value of a RepFloat type.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Word)) }

// IsTrue reports whether a boolean is neither false nor NULL.
func (v Value) IsTrue() bool { return !v.Null && v.Word != 0 }

// Clone returns a value that shares no memory with v.
func (v Value) Clone() Value {
	v.Bytes = bytes.Clone(v.Bytes)
	return v
}

// Identical reports whether v and w have the same representation, which is
// stricter than SQL's equality: 1.0 is not identical to 1.00.
func (v Value) Identical(w Value) bool {
	return v.Null == w.Null && (v.Null || v.Word == w.Word && bytes.Equal(v.Bytes, w.Bytes))
}

// FloatKey maps a float's bits to a word that orders as PostgreSQL orders
// floats: the two zeros are equal, and NaN equals itself and follows the rest.
func FloatKey(bits int64) int64 {
	magnitude := bits & math.MaxInt64
	switch {
	case magnitude > 0x7ff<<52:
		return math.MaxInt64
	case bits < 0:
		return -magnitude
	}
	return magnitude
}

// Compare orders two non-NULL values of the type.
func (d *Def) Compare(a, b Value) int {
	switch {
	case d.Rep == RepInt:
		return cmp.Compare(a.Word, b.Word)
	case d.Rep == RepFloat:
		return cmp.Compare(FloatKey(a.Word), FloatKey(b.Word))
	case d.Key != nil:
		return bytes.Compare(d.Key(nil, a.Bytes), d.Key(nil, b.Bytes))
	}
	return bytes.Compare(a.Bytes, b.Bytes)
}
