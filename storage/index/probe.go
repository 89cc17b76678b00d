package index

import (
	"bytes"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/hashindex"
	"github.com/gpgo/gpgo/storage/indexfile"
	"github.com/gpgo/gpgo/storage/table"
)

// Probe is some values of a key, or of its first parts, ready to be looked up. It lasts as long as they
// do, and belongs to one goroutine.
type Probe struct {
	key    *Key
	values keyRows
	rows   []int32     // those that can match
	hashed []uint32    // nil until hashes is called
	sought *soughtKeys // nil until encoded is called

	// lo and hi enclose the first value, if that is a column that files have bounds for.
	bounded bool
	lo, hi  types.Value

	// The values of an Exclusion's probe are only its buckets. It also keeps those
	// that it was given, all that an index has for them, and such an index of its own rows.
	given   []*vector.Vector
	located keyRows
	own     *entryCursor
}

// NewProbe prepares the given rows of values, or all if rows is nil.
func NewProbe(key *Key, values []*vector.Vector, rows []int32) *Probe {
	first := values[0]
	if rows == nil {
		rows = vector.Sequence(nil, first.Len())
	}
	for _, v := range values[min(key.NullsEqual, len(values)):] {
		if v.HasNulls() {
			rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return v.Nulls[row] })
		}
	}
	p := &Probe{key: key, values: key.normalize(values), rows: rows}
	if key.Exclusion != nil {
		p.given, p.located = values, p.values
		p.values = p.located[:1]
		p.rows = slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return p.values[0].IsNull(int(row)) })
		return p
	}

	isColumn := key.Compute == nil || key.FirstIsRead
	seeksNull := key.NullsEqual > 0 && first.HasNulls() // which bounds leave out
	p.bounded = len(rows) > 0 && isColumn && !seeksNull && vector.IsOwnKey(key.Types[0].Underlying())
	if p.bounded {
		p.lo, p.hi = extremesOf(first, rows)
	}
	return p
}

// Key returns the key that the probe has values of.
func (p *Probe) Key() *Key { return p.key }

// In returns the probe for another table in the same tree of partitions.
func (p *Probe) In(c *catalog.Catalog, def *catalog.Table) *Probe {
	key := p.key.In(c, def)
	if key == p.key {
		return p
	}
	own := *p
	own.key = key
	return &own
}

// Among returns the probe for only some of its rows.
func (p *Probe) Among(rows []int32) *Probe {
	some := *p
	some.rows = slices.Sorted(slices.Values(rows))
	return &some
}

// IDProbe returns a probe of row ids.
func IDProbe(ids []int64) *Probe { return NewProbe(RowIDKey, []*vector.Vector{{Words: ids}}, nil) }

func extremesOf(v *vector.Vector, rows []int32) (lo, hi types.Value) {
	lo = v.Value(int(rows[0]), nil)
	hi = v.Value(int(rows[0]), nil)
	for _, row := range rows {
		if v.Kind == vector.Word {
			lo.Word = min(lo.Word, v.Words[row])
			hi.Word = max(hi.Word, v.Words[row])
			continue
		}
		value := v.Bytes(int(row))
		if bytes.Compare(value, lo.Bytes) < 0 {
			lo.Bytes = value
		} else if bytes.Compare(value, hi.Bytes) > 0 {
			hi.Bytes = value
		}
	}
	return lo, hi
}

func (p *Probe) hashes() []uint32 {
	if p.hashed == nil {
		p.hashed = p.values.hashes()
	}
	return p.hashed
}

// soughtKeys is a probe's values as index files know them.
type soughtKeys struct {
	// bytes has what each row's entries begin with, and ends where that ends.
	bytes []byte
	ends  []int32
	// hashes are for filters.
	hashes []uint64
	// isShortened says that an entry may match although its row does not.
	isShortened bool
}

func (s *soughtKeys) key(row int32) []byte { return s.bytes[s.ends[row]:s.ends[row+1]] }

func (p *Probe) encoded() *soughtKeys {
	if p.sought != nil {
		return p.sought
	}
	values := p.values[:min(len(p.values), p.key.Width())]
	rows := values[0].Len()
	s := &soughtKeys{bytes: make([]byte, 0, 20*rows), ends: make([]int32, rows+1), hashes: make([]uint64, rows)}
	key := make([]byte, 0, 64)
	for row := range rows {
		var leading int
		key, leading = values.encode(key, row)
		s.isShortened = s.isShortened || len(key) > keptBytes
		if len(values) == p.key.Width() {
			key = shorten(key)
			s.hashes[row] = indexfile.Hash(key)
		} else {
			key = kept(key)
			s.hashes[row] = indexfile.Hash(key[:leading])
		}
		s.bytes = append(s.bytes, key...)
		s.ends[row+1] = int32(len(s.bytes))
	}
	p.sought = s
	return s
}

// Misses reports, without a lock or a read, that a file has none of the probe's
// keys. The file is nil for a memtable.
func (p *Probe) Misses(f *table.File) bool {
	if len(p.rows) == 0 {
		return true
	}
	if f == nil || !p.bounded {
		return false
	}
	chunk := f.Chunk(p.key.Reads[0])
	if chunk == nil || !chunk.Bounded {
		return false
	}
	t := p.key.Types[0].Underlying()
	return chunk.Min.Null || t.Compare(p.hi, chunk.Min) < 0 || t.Compare(p.lo, chunk.Max) > 0
}

// Repeats returns, for each row of the probe's values, the nearest earlier row
// with the same key, or -1. It is nil if no key repeats, and for an Exclusion.
func (p *Probe) Repeats() (earlier []int32) {
	if len(p.rows) < 2 || p.key.Exclusion != nil {
		return nil
	}
	allHashes := p.hashes()
	hashes := make([]uint32, len(p.rows))
	for i, row := range p.rows {
		hashes[i] = allHashes[row]
	}
	seen := hashindex.New(len(hashes))
	seen.Add(hashes)
	for i, row := range p.rows {
		for j := range seen.Before(i) {
			other := p.rows[j]
			if !p.values.equal(int(row), p.values, int(other)) {
				continue
			}
			if earlier == nil {
				earlier = slices.Repeat([]int32{-1}, p.values[0].Len())
			}
			earlier[row] = other
			break
		}
	}
	return earlier
}

// Fingerprint returns a test of whether a batch of the returned columns may have
// one of the probe's keys. It keeps only their hashes, so it outlasts the values.
func (p *Probe) Fingerprint() (reads []catalog.ColumnID, mayMatch func(*vector.Batch) (bool, error)) {
	key, width := p.key, len(p.values)
	sought := slices.Sorted(slices.Values(p.hashes()))
	isSought := func(hash uint32) bool {
		_, found := slices.BinarySearch(sought, hash)
		return found
	}
	return key.Reads, func(b *vector.Batch) (bool, error) {
		keys, err := key.evaluate(b)
		if err != nil {
			return false, err
		}
		return slices.ContainsFunc(keys[:width].hashes(), isSought), nil
	}
}
