package index

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/indexfile"
	"github.com/gpgo/gpgo/storage/table"
)

// Exclusion makes a Key find the rows that conflict with a probe's, in place of those that equal it.
//
// Its index lists each row by a bucket, which is the hash of the values that must be equal, and then by
// the span of one that must overlap: its level, its start and its end. Spans of one level have about the
// same length, so those that reach a given one start just before it or within it.
type Exclusion struct {
	// Equal has the places of the values that conflicting rows share.
	Equal []int
	// Span, if set, encloses the value at Spanned. Rows whose spans are apart, or that have none, do not conflict.
	Span    func(value []byte) (lo, hi int64, ok bool)
	Spanned int
	// Conflicts returns the rows of a batch in which the key's values conflict with a second set, which follows them.
	Conflicts func(pairs *vector.Batch) ([]int32, error)
}

// The values by which the index of an Exclusion is sorted.
const (
	bucketValue = iota
	levelValue
	startValue
	endValue
	locationWidth
)

// enoughConflicts is how many a search of one fragment yields for each row, since one may be the row itself.
const enoughConflicts = 2

// levelOf returns the least level whose reach, 4^level - 1, is at least a span's length.
func levelOf(lo, hi int64) int64 { return int64(bits.Len64(uint64(hi-lo))+1) / 2 }

// earliestStart returns the least start of a span of some level that ends at or after lo.
func earliestStart(level, lo int64) int64 {
	reach := uint64(1)<<(2*level) - 1
	if reach > uint64(lo-math.MinInt64) {
		return math.MinInt64
	}
	return lo - int64(reach)
}

// locate returns what the index has for rows of values in key form, and last a mark that is NULL if a row can conflict with none.
func (x *Exclusion) locate(values, keys keyRows) keyRows {
	rows := values[0].Len()
	located := make(keyRows, locationWidth)
	for i := range located {
		located[i] = &vector.Vector{Words: make([]int64, rows)}
	}
	bucket := located[bucketValue]
	var encoded []byte
	for row := range rows {
		if slices.ContainsFunc(values, func(v *vector.Vector) bool { return v.IsNull(row) }) {
			bucket.SetNull(row)
			continue
		}
		encoded = encoded[:0]
		for _, at := range x.Equal {
			encoded = appendValue(encoded, keys[at], row)
		}
		bucket.Words[row] = int64(xxh3.Hash(encoded))
		if x.Span == nil {
			continue
		}
		lo, hi, ok := x.Span(values[x.Spanned].Bytes(row))
		if !ok {
			bucket.SetNull(row)
		}
		located[levelValue].Words[row] = levelOf(lo, hi)
		located[startValue].Words[row] = lo
		located[endValue].Words[row] = hi
	}
	return append(located, bucket)
}

// wordOf returns one of the values of an Exclusion's index entry.
func wordOf(entry []byte, value int) int64 {
	const tagAndWord = 9
	return int64(binary.BigEndian.Uint64(entry[value*tagAndWord+1:]) ^ 1<<63)
}

// entryCursor goes forward through an index, and keeps its block from one seek to the next.
type entryCursor struct {
	index  *table.IndexReader
	block  indexfile.Block
	loaded int // the block's number plus one
	at     int
	entry  []byte
	err    error
}

// seek moves to the first entry that is not below a key, and reports whether there is one.
func (c *entryCursor) seek(key []byte) bool {
	if !c.load(c.index.Head.Seek(key)) {
		return false
	}
	c.at = c.block.Seek(key) - 1
	return c.next()
}

func (c *entryCursor) next() bool {
	c.at++
	if c.at == c.block.Entries {
		if !c.load(c.loaded) {
			return false
		}
		c.at = 0
	}
	c.entry = c.block.AppendKey(c.entry[:0], c.at)
	return true
}

func (c *entryCursor) load(block int) bool {
	if block >= c.index.Head.Blocks {
		return false
	}
	if c.loaded != block+1 {
		c.block, c.err = c.index.Block(block)
		c.loaded = block + 1
	}
	return c.err == nil
}

// overlapping yields the positions in an index whose bucket is that of a probe's row, and whose spans meet its own.
func (p *Probe) overlapping(c *entryCursor, row int32) iter.Seq[int32] {
	bucket := p.located[bucketValue].Words[row]
	lo := p.located[startValue].Words[row]
	hi := p.located[endValue].Words[row]
	return func(yield func(int32) bool) {
		var key [32]byte
		seekLevel := func(level int64) bool {
			sought := appendWord(key[:0], bucket)
			sought = appendWord(sought, level)
			sought = appendWord(sought, earliestStart(level, lo))
			return c.seek(sought)
		}
		more := seekLevel(0)
		for more && wordOf(c.entry, bucketValue) == bucket {
			level, start := wordOf(c.entry, levelValue), wordOf(c.entry, startValue)
			switch {
			case start < earliestStart(level, lo):
				more = seekLevel(level)
			case start > hi:
				more = seekLevel(level + 1)
			default:
				overlaps := wordOf(c.entry, endValue) >= lo
				if overlaps && !yield(c.block.Position(c.at)) {
					return
				}
				more = c.next()
			}
		}
	}
}

// conflicting returns the places in rows of those of the probe's rows that conflict with the same row of others.
func (p *Probe) conflicting(rows []int32, others []*vector.Vector) ([]int32, error) {
	own := vector.NewBatch(len(p.given))
	own.Gather(&vector.Batch{Rows: p.given[0].Len(), Columns: p.given}, rows)
	return p.key.Exclusion.Conflicts(&vector.Batch{Rows: len(rows), Columns: slices.Concat(own.Columns, others)})
}

// conflictSearch tests its candidates a batch at a time.
type conflictSearch struct {
	reader     *table.Reader
	probe      *Probe
	seq        uint64
	visible    Filter
	candidates []table.Hit
	hits       []table.Hit
	found      map[int32]int // by the probe's row
}

// FindConflicts is Find for an Exclusion, among the rows that a filter leaves. It stops at a few for each of the probe's.
func FindConflicts(r table.Reader, p *Probe, seq uint64, visible Filter) ([]table.Hit, error) {
	s := &conflictSearch{reader: &r, probe: p, seq: seq, visible: visible}
	indexes, err := openAll(s.reader, s.probe.key)
	if err != nil {
		return nil, err
	}
	for _, x := range indexes {
		c := &entryCursor{index: x}
		for _, row := range s.probe.rows {
			if err := s.searchRow(c, row); err != nil {
				return nil, err
			}
		}
	}
	err = s.test()
	slices.SortFunc(s.hits, byPosition)
	return s.hits, err
}

func (s *conflictSearch) searchRow(c *entryCursor, row int32) error {
	for position := range s.probe.overlapping(c, row) {
		if s.found[row] >= enoughConflicts {
			break
		}
		if int(position) < s.reader.Inserted {
			s.candidates = append(s.candidates, table.Hit{Position: position, Key: row})
		}
		if len(s.candidates) == vector.BatchRows {
			if err := s.test(); err != nil {
				return err
			}
		}
	}
	return c.err
}

// test moves the candidates that are there and do conflict to the hits, and drops the rest.
func (s *conflictSearch) test() error {
	slices.SortFunc(s.candidates, byPosition)
	untested, err := s.visible(s.reader, s.reader.Fragment.DropDeleted(s.candidates, s.seq))
	s.candidates = s.candidates[:0]
	if err != nil || len(untested) == 0 {
		return err
	}
	return s.reader.Each(s.probe.key.Reads, Positions(untested), func(reads *vector.Batch) error {
		stored, err := s.probe.key.Compute(reads)
		if err != nil {
			return err
		}
		hits := untested[:reads.Rows]
		untested = untested[reads.Rows:]
		conflicts, err := s.probe.conflicting(sliceutil.Map(hits, func(hit table.Hit) int32 { return hit.Key }), stored)
		for _, i := range conflicts {
			if row := hits[i].Key; s.found[row] < enoughConflicts {
				lazymap.Set(&s.found, row, s.found[row]+1)
				s.hits = append(s.hits, hits[i])
			}
		}
		return err
	})
}

// EarlierConflict returns a row of an Exclusion's probe that comes before the given one, counts, and conflicts with it, or else -1.
func (p *Probe) EarlierConflict(row int32, counts func(row int32) bool) (int32, error) {
	if len(p.rows) < 2 || p.located[bucketValue].IsNull(int(row)) {
		return -1, nil
	}
	if p.own == nil {
		image, err := p.indexOwnRows()
		if err != nil {
			return -1, err
		}
		p.own = &entryCursor{index: table.ImageReader(image)}
	}
	// Most candidates do conflict, so the first few are tested before more are sought.
	var candidates []int32
	enough := 4
	for other := range p.overlapping(p.own, row) {
		if other >= row || !counts(other) {
			continue
		}
		candidates = append(candidates, other)
		if len(candidates) == enough {
			if other, err := p.conflictAmong(row, candidates); other >= 0 || err != nil {
				return other, err
			}
			candidates = candidates[:0]
			enough = min(4*enough, vector.BatchRows)
		}
	}
	return p.conflictAmong(row, candidates)
}

// indexOwnRows builds the index of an Exclusion for the probe's own rows.
func (p *Probe) indexOwnRows() (*indexfile.Image, error) {
	builder := indexfile.NewBuilder(len(p.rows))
	var entry []byte
	for _, row := range p.rows {
		var leading int
		entry, leading = p.located[:locationWidth].encode(entry, int(row))
		builder.Add(entry, leading, row)
	}
	return builder.Finish(0)
}

func (p *Probe) conflictAmong(row int32, candidates []int32) (int32, error) {
	if len(candidates) == 0 {
		return -1, nil
	}
	others := vector.NewBatch(len(p.given))
	others.Gather(&vector.Batch{Rows: p.given[0].Len(), Columns: p.given}, candidates)
	conflicts, err := p.conflicting(slices.Repeat([]int32{row}, len(candidates)), others.Columns)
	if len(conflicts) == 0 {
		return -1, err
	}
	return candidates[conflicts[0]], err
}
