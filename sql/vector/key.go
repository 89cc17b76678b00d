package vector

import (
	"math"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// Keyer converts vectors to key form, where SQL's equality and order are those
// of the words or of the bytes. The form depends on Type alone, so keys from
// different batches can be compared. A Keyer belongs to one goroutine.
type Keyer struct {
	Type types.T
	out  Vector
	buf  []byte
	// keyDict has the keys of dict's entries, once rowsSeen of its rows have paid for them.
	dict, keyDict *Vector
	rowsSeen      int
	// rangeKeys has the keys of the numerics of one scale whose coefficients count up from least.
	rangeKeys *Vector
	least     int64
	scale     int
}

// IsOwnKey reports whether values of type t are already in key form.
func IsOwnKey(t types.T) bool {
	return t.Rep == types.RepInt || t.Rep == types.RepBytes && t.Key == nil
}

// HasOneSpelling reports whether nothing tells a type's equal values apart, as
// their text tells 1.0 from 1.00.
func HasOneSpelling(t types.T) bool {
	t = t.Underlying()
	return !t.Incomparable && (IsOwnKey(t) || t.Mod != types.NoMod && (t.Is(types.Numeric) || t.Is(types.Bpchar) && t.KeyCollation() == 0))
}

// HasWordKey reports whether the key form of type t is words.
func HasWordKey(t types.T) bool {
	if precision, scale, ok := t.Precision(); ok {
		return precision <= decimal.MaxWordDigits && scale >= 0
	}
	return t.Rep == types.RepInt || t.Rep == types.RepFloat
}

// Keys returns v in key form: v itself, or a vector that lasts until the next call.
func (k *Keyer) Keys(v *Vector) *Vector {
	switch {
	case IsOwnKey(k.Type):
		return v
	case k.Type.Rep == types.RepFloat:
		k.reset(Word, v)
		for i, bits := range v.Words {
			k.out.Words[i] = types.FloatKey(bits)
		}
	case HasWordKey(k.Type):
		_, scale, _ := k.Type.Precision()
		if v.Kind == Scaled && v.Scale == scale {
			return v
		}
		k.rescale(v, scale)
	case k.encodesRange(v):
		k.reset(Bytes, v)
		k.out.SetDict(k.rangeKeys)
		for i, word := range v.Words {
			k.out.Words[i] = (word - k.least) * int64(Bit(!v.IsNull(i)))
		}
	case k.encodesDict(v):
		k.reset(Bytes, v)
		k.out.SetDict(k.keyDict)
		copy(k.out.Words, v.Words)
	default:
		k.encode(v)
	}
	return &k.out
}

// encodesRange serves numerics with few values and no declared precision, such as the fields of dates.
func (k *Keyer) encodesRange(v *Vector) bool {
	const rowsPerKey = 4
	if v.Kind != Scaled {
		return false
	}
	lo, hi := v.WordRange()
	if k.rangeKeys != nil && v.Scale == k.scale && lo >= k.least && uint64(hi-k.least) < uint64(k.rangeKeys.Len()) {
		return true
	}
	if uint64(hi-lo) >= uint64(min(v.Len(), BatchRows)/rowsPerKey) {
		return false
	}
	values := Vector{Kind: Scaled, Scale: v.Scale}
	for offset := range hi - lo + 1 {
		values.Words = append(values.Words, lo+offset)
	}
	entries := &Keyer{Type: k.Type}
	entries.encode(&values)
	k.rangeKeys, k.least, k.scale = &entries.out, lo, v.Scale
	return true
}

func (k *Keyer) encodesDict(v *Vector) bool {
	if v.Dict != k.dict {
		k.dict = v.Dict
		k.keyDict = nil
		k.rowsSeen = 0
	}
	k.rowsSeen += v.Len()
	if k.dict != nil && k.keyDict == nil && k.rowsSeen >= k.dict.Len() {
		entries := &Keyer{Type: k.Type}
		entries.encode(k.dict)
		k.keyDict = &entries.out
	}
	return k.keyDict != nil
}

func (k *Keyer) reset(kind Kind, v *Vector) {
	k.out.Reset(kind, v.Len())
	if v.Nulls != nil {
		copy(k.out.NullMask(), v.Nulls)
	}
}

func (k *Keyer) rescale(v *Vector, to int) {
	k.reset(Scaled, v)
	k.out.Scale = to
	for i, coef := range v.Words {
		from, finite := v.Scale, true
		if v.Kind == Bytes && !v.IsNull(i) {
			coef, from, finite = decimal.Scaled(v.Bytes(i))
		}
		k.out.Words[i] = math.MaxInt64 // NaN: the declared precision admits nothing else
		if finite {
			k.out.Words[i], _ = decimal.Rescale(coef, from, to)
		}
	}
}

func (k *Keyer) encode(v *Vector) {
	k.reset(Bytes, v)
	if k.buf == nil {
		k.buf = make([]byte, 0, 16)
	}
	for i := range v.Words {
		if v.IsNull(i) {
			k.out.Words[i] = 0
		} else {
			k.out.SetAppended(i, k.Type.Key(k.out.heap, v.Value(i, k.buf).Bytes))
		}
	}
}
