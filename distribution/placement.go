// Package distribution decides which segment a row belongs to.
//
// A distribution key hashes to one of 65,536 key groups, and each segment owns
// one range of groups. Tables and motions use the same groups, so another
// segment count only moves the boundaries. The hash is part of the data format.
//
// This package is part of the engine's inside and has no stable API.
package distribution

import (
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Group is a key group.
type Group uint16

// Groups is the number of key groups.
const Groups = 1 << 16

// Segment returns the segment that owns g.
func (g Group) Segment(segments int) int { return int(g) * segments >> 16 }

// Range is the key groups from First to Last, both included.
type Range struct {
	First Group `json:"first"`
	Last  Group `json:"last"`
}

// AllGroups is every key group.
var AllGroups = Range{0, Groups - 1}

// SegmentRange returns the groups that a segment owns.
func SegmentRange(segment, segments int) Range {
	first := func(segment int) int { return (segment<<16 + segments - 1) / segments }
	return Range{Group(first(segment)), Group(first(segment+1) - 1)}
}

// Overlaps reports whether r and s share a group.
func (r Range) Overlaps(s Range) bool { return r.First <= s.Last && s.First <= r.Last }

// Covers reports whether every group of s is in r.
func (r Range) Covers(s Range) bool { return r.First <= s.First && s.Last <= r.Last }

// Family names a set of types whose equal values land in the same group.
func Family(t types.T) TypeFamily { return TypeFamily{familyOID(t), t.KeyCollation()} }

// TypeFamily is what Family returns, to be compared.
type TypeFamily struct{ base, collation types.OID }

func familyOID(t types.T) types.OID {
	switch t = t.Underlying(); t.OID {
	case types.Int2.OID, types.Int4.OID, types.Int8.OID:
		return types.Numeric.OID
	case types.Float4.OID:
		return types.Float8.OID
	case types.Varchar.OID:
		return types.Text.OID
	case types.Date.OID:
		return types.Timestamp.OID
	}
	return t.OID
}

// Placer computes the key groups of rows. It belongs to one goroutine.
type Placer struct {
	keyers []vector.Keyer
	dicts  []vector.DictHashes
	hashes []uint64
	groups []Group
}

// NewPlacer returns a Placer for keys of the given types.
func NewPlacer(keyTypes []types.T) *Placer {
	p := &Placer{keyers: make([]vector.Keyer, len(keyTypes)), dicts: make([]vector.DictHashes, len(keyTypes))}
	for i, t := range keyTypes {
		p.keyers[i].Type = t.Underlying().Plain()
	}
	return p
}

// golden is 2^64 over the golden ratio. Its multiples spread consecutive keys
// more evenly than a random hash would.
const golden = 0x9e3779b97f4a7c15

// Groups returns the group of each row, valid until the next call.
func (p *Placer) Groups(keys []*vector.Vector) []Group {
	p.hashes = vector.Resize(p.hashes, keys[0].Len())
	clear(p.hashes)
	for k, v := range keys {
		if k > 0 {
			for i, h := range p.hashes {
				p.hashes[i] = (h ^ h>>29) * 0xbf58476d1ce4e5b9
			}
		}
		p.add(k, v)
	}
	p.groups = vector.Resize(p.groups, len(p.hashes))
	for i, h := range p.hashes {
		p.groups[i] = Group(h >> 48)
	}
	return p.groups
}

// add folds one key column into the hashes. A NULL adds nothing.
func (p *Placer) add(k int, v *vector.Vector) {
	keyer := &p.keyers[k]
	t := keyer.Type
	if t.Rep != types.RepDecimal {
		v = keyer.Keys(v)
	}
	isDate := t.Is(types.Date)
	if v.Kind == vector.Word && v.Nulls == nil && !isDate {
		for i, w := range v.Words {
			p.hashes[i] += scramble(w)
		}
		return
	}
	byCode := p.dicts[k].Of(v.Dict, v.Len())
	for i, w := range v.Words {
		switch {
		case v.IsNull(i):
			continue
		case isDate:
			w = dateAsTimestamp(w)
		case t.Rep == types.RepDecimal:
			w = numericWord(v, i)
		case byCode != nil:
			w = int64(byCode[w])
		case v.Kind == vector.Bytes:
			w = int64(xxh3.Hash(v.Bytes(i)))
		}
		p.hashes[i] += scramble(w)
	}
}

func scramble(word int64) uint64 {
	w := uint64(word)
	return (w ^ w>>32) * golden
}

func dateAsTimestamp(days int64) int64 {
	switch days {
	case datetime.DateInf:
		return datetime.Inf
	case datetime.DateNegInf:
		return datetime.NegInf
	}
	return days * datetime.Day
}

// numericWord returns a whole number that fits a word as that word, so that it
// lands where the integer does.
func numericWord(v *vector.Vector, i int) int64 {
	if v.Kind == vector.Scaled {
		if whole, ok := decimal.Rescale(v.Words[i], v.Scale, 0); ok {
			return whole
		}
	}
	var value, key [32]byte
	encoded := v.Value(i, value[:0]).Bytes
	if whole, ok := decimal.ExactInt64(encoded); ok {
		return whole
	}
	return int64(xxh3.Hash(types.Numeric.Key(key[:0], encoded)))
}
