package iceberg

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Iceberg counts time from 1970, and gpgo from 2000. These are the latter in the former's terms.
const (
	epochMicros = datetime.UnixEpoch * datetime.Second
	epochDays   = epochMicros / datetime.Day
)

// epochOf returns what a type's words lack of Iceberg's.
func epochOf(t types.T) int64 {
	switch {
	case t.Is(types.Date):
		return epochDays
	case t.Is(types.Timestamp) || t.Is(types.Timestamptz):
		return epochMicros
	}
	return 0
}

// encode returns the single-value serialization of a value of a primitive's Scalar.
func encode(t types.T, v types.Value) []byte {
	switch {
	case t.Is(types.Bool):
		return []byte{byte(v.Word)}
	case t.Is(types.Int4) || t.Is(types.Date):
		return binary.LittleEndian.AppendUint32(nil, uint32(v.Word+epochOf(t)))
	case t.Is(types.Float4):
		return binary.LittleEndian.AppendUint32(nil, math.Float32bits(float32(v.Float())))
	case t.Is(types.Numeric):
		_, scale, _ := t.Precision()
		return twosComplement(decimal.Decode(v.Bytes).Big(scale))
	case t.Rep == types.RepBytes:
		return append([]byte{}, v.Bytes...)
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(v.Word+epochOf(t)))
}

// twosComplement returns a number's fewest big-endian bytes.
func twosComplement(n *big.Int) []byte {
	magnitude := n
	if n.Sign() < 0 {
		magnitude = new(big.Int).Not(n)
	}
	size := magnitude.BitLen()/8 + 1
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	return modulus.Mod(n, modulus).FillBytes(make([]byte, size))
}

// Decode reads a bound. It may have been written for a narrower type.
func (t Type) Decode(encoded []byte) (_ types.Value, ok bool) {
	s, isScalar := t.Scalar()
	switch {
	case !isScalar || encoded == nil || strings.HasSuffix(t.Name, "_ns"):
	case s.Is(types.Bool) && len(encoded) == 1:
		return types.BoolValue(encoded[0] != 0), true
	case s.Is(types.Numeric) && len(encoded) > 0 && len(encoded) <= 16:
		_, scale, _ := s.Precision()
		return types.NumericValue(decimal.FromBig(parquet.FromTwosComplement(encoded), scale)), true
	case s.Rep == types.RepBytes:
		return types.Value{Bytes: encoded}, !s.Is(types.UUID) || len(encoded) == 16
	case s.Rep == types.RepFloat && len(encoded) == 4:
		return types.FloatValue(float64(math.Float32frombits(binary.LittleEndian.Uint32(encoded)))), true
	case s.Rep == types.RepFloat && len(encoded) == 8:
		return types.Value{Word: int64(binary.LittleEndian.Uint64(encoded))}, true
	case len(encoded) == 4 && (s.Is(types.Int4) || s.Is(types.Int8) || s.Is(types.Date)):
		return fromWord(s, int64(int32(binary.LittleEndian.Uint32(encoded))))
	case len(encoded) == 8 && s.Rep == types.RepInt:
		return fromWord(s, int64(binary.LittleEndian.Uint64(encoded)))
	}
	return types.Null, false
}

func fromWord(t types.T, word int64) (_ types.Value, ok bool) {
	own := word - epochOf(t)
	switch epochOf(t) {
	case epochDays:
		return types.IntValue(own), datetime.ValidDate(own)
	case epochMicros:
		return types.IntValue(own), own < word && datetime.ValidTimestamp(own)
	}
	return types.IntValue(own), true
}

// Metrics is what a manifest says of one column in one file.
type Metrics struct {
	// The counts are Unknown if it does not tell.
	Values, Nulls, NaNs int64
	// Lower and Upper bound the values that are neither NULL nor NaN, unless they are nil.
	Lower, Upper []byte
}

// Unknown stands for a count that a manifest lacks.
const Unknown = -1

// Bounds returns values that enclose all of a column's that are not NULL, in gpgo's order.
func (m Metrics) Bounds(t Type) (lower, upper types.Value, ok bool) {
	lower, hasLower := t.Decode(m.Lower)
	upper, hasUpper := t.Decode(m.Upper)
	s, _ := t.Scalar()
	// Some writers have compared UUIDs as signed numbers.
	ok = hasLower && hasUpper && !s.Is(types.UUID) && (s.Rep != types.RepFloat || m.NaNs == 0) && s.Compare(lower, upper) <= 0
	return lower, upper, ok
}

// Summary gathers the Metrics of a column of a primitive's Scalar.
type Summary struct {
	t                   types.T
	values, nulls, nans int64
	least, greatest     types.Value
}

// NewSummary returns that of no rows.
func NewSummary(t types.T) *Summary { return &Summary{t: t, least: types.Null, greatest: types.Null} }

// Add takes some rows in.
func (s *Summary) Add(v *vector.Vector) {
	s.values += int64(v.Len())
	nulls := 0
	for _, null := range v.Nulls {
		nulls += vector.Bit(null)
	}
	s.nulls += int64(nulls)
	switch {
	case nulls == v.Len():
	case v.Kind != vector.Bytes && s.t.Rep != types.RepFloat:
		lo, hi := v.WordRange()
		extremes := vector.Vector{Kind: v.Kind, Scale: v.Scale, Words: []int64{lo, hi}}
		s.include(extremes.Value(0, nil))
		s.include(extremes.Value(1, nil))
	default:
		for row := range v.Len() {
			if !v.IsNull(row) {
				s.include(v.Value(row, nil))
			}
		}
	}
}

func (s *Summary) include(v types.Value) {
	if s.t.Rep == types.RepFloat && math.IsNaN(v.Float()) {
		s.nans++
		return
	}
	if s.least.Null || s.t.Compare(v, s.least) < 0 {
		s.least = v.Clone()
	}
	if s.greatest.Null || s.t.Compare(v, s.greatest) > 0 {
		s.greatest = v.Clone()
	}
}

// longestBound is where the bounds of text and bytes are cut.
const longestBound = 64

// Metrics returns what has been gathered.
func (s *Summary) Metrics() Metrics {
	m := Metrics{Values: s.values, Nulls: s.nulls, NaNs: Unknown}
	least, greatest := s.least, s.greatest
	if s.t.Rep == types.RepFloat {
		m.NaNs = s.nans
		// To Iceberg the two zeros differ.
		if !least.Null && least.Float() == 0 {
			least = types.FloatValue(math.Copysign(0, -1))
		}
		if !greatest.Null && greatest.Float() == 0 {
			greatest = types.FloatValue(0)
		}
	}
	if !least.Null {
		m.Lower, m.Upper = encode(s.t, least), encode(s.t, greatest)
	}
	if len(m.Lower) > longestBound {
		m.Lower = []byte(types.Clip(string(m.Lower), longestBound))
	}
	if len(m.Upper) > longestBound {
		m.Upper = shortUpperBound(m.Upper)
	}
	return m
}

// shortUpperBound raises the last ASCII character that it keeps, so that text stays text. It is nil if there is none.
func shortUpperBound(value []byte) []byte {
	for end := longestBound; end > 0; end-- {
		if value[end-1] < utf8.RuneSelf-1 {
			value[end-1]++
			return value[:end]
		}
	}
	return nil
}
