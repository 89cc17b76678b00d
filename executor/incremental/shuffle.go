package incremental

import (
	"bytes"
	"container/heap"
	"context"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

const (
	// A shuffle spills at its share of the budget, or at maxRunBytes. Under
	// minRunBytes it does not ask.
	budgetShare              = 12
	minRunBytes, maxRunBytes = 256 << 10, 64 << 20
	// runBatchRows is small, since a merge holds a batch of every run.
	runBatchRows = 256
)

// shuffle sorts records by their bytes, which begin with an address, and adds up the
// weights of those that are the same. It spills sorted runs.
type shuffle struct {
	ctx    context.Context
	dir    *spill.Dir
	memory memory.Reservation
	// runBytes is the most that it holds in memory.
	runBytes int64
	// shards are shuffles that were filled side by side, and whose records count as this one's.
	shards []*shuffle

	records, weights vector.Vector
	order            []int32
	recent           []recentRecord
	record           []byte // the one being added
	runs             []*spill.File
	// signs says whether any weight was negative, and any positive.
	signs [2]bool
}

func (r *run) shuffleBytes() int64 { return r.Memory.Limit() / budgetShare }

func (r *run) newShuffle() *shuffle { return r.newShuffleOf(r.shuffleBytes()) }

func (r *run) newShuffleOf(bytes int64) *shuffle {
	return &shuffle{
		ctx:      r.Eval.Ctx,
		dir:      r.Txn.SpillDir(),
		memory:   memory.Reservation{Budget: r.Memory},
		runBytes: min(bytes, maxRunBytes),
		records:  vector.Vector{Kind: vector.Bytes},
	}
}

func (s *shuffle) close() {
	s.memory.Release()
	for _, f := range s.runs {
		_ = f.Close() // start-up removes what this cannot
	}
	for _, shard := range s.shards {
		shard.close()
	}
}

func (s *shuffle) add(a address, body []byte, weight int64) error {
	placed := markSplit(append(append(s.record[:0], a.key...), a.namespace...), len(a.key))
	s.record = markSplit(append(placed, body...), len(placed))
	s.signs[vector.Bit(weight > 0)] = true
	if same := s.findRecent(s.record); same >= 0 {
		s.weights.Words[same] += weight
		return nil
	}
	s.records.Words = append(s.records.Words, 0)
	s.weights.Words = append(s.weights.Words, weight)
	s.records.SetBytes(s.records.Len()-1, s.record)
	size := int64(len(s.records.Heap()) + (16+sorter.BytesPerRow)*s.records.Len())
	if size < s.memory.Bytes()+minRunBytes || size < s.runBytes && s.memory.Resize(size) {
		return nil
	}
	return s.spill()
}

// findRecent returns the number of a record that is the same, if it remembers one. Else it
// returns -1, and remembers this one as the next. So repeated records are seldom sorted.
func (s *shuffle) findRecent(record []byte) int {
	const slots = 1 << 15
	if s.recent == nil {
		if s.records.Len() < vector.BatchRows {
			return -1
		}
		s.recent = make([]recentRecord, slots)
	}
	hash := xxh3.Hash(record)
	slot, check := &s.recent[hash%slots], uint32(hash>>32)
	if n := int(slot.number); slot.check == check && n < s.records.Len() && bytes.Equal(s.records.Bytes(n), record) {
		return n
	}
	*slot = recentRecord{check, uint32(s.records.Len())}
	return -1
}

// recentRecord has a part of a record's hash, and its number until the next spill.
type recentRecord struct{ check, number uint32 }

func (s *shuffle) sort() (err error) {
	if len(s.order) != s.records.Len() {
		s.order, err = sorter.Order(s.ctx, []*vector.Vector{&s.records}, []types.T{types.Bytea}, make([]logical.SortKey, 1))
	}
	return err
}

func (s *shuffle) inMemory() func() (*vector.Batch, error) {
	all := &vector.Batch{Columns: []*vector.Vector{&s.records, &s.weights}}
	rest := s.order
	b := vector.NewBatch(2)
	return func() (*vector.Batch, error) {
		if len(rest) == 0 {
			return nil, nil
		}
		b.Gather(all, rest[:min(len(rest), runBatchRows)])
		rest = rest[b.Rows:]
		return b, nil
	}
}

func (s *shuffle) spill() error {
	if err := s.sort(); err != nil {
		return err
	}
	f, err := s.dir.Create()
	if err != nil {
		return err
	}
	s.runs = append(s.runs, f)
	for next := s.inMemory(); err == nil; {
		b, _ := next()
		if b == nil {
			break
		}
		err = f.Write(b)
	}
	s.records.Reset(vector.Bytes, 0)
	s.weights.Reset(vector.Word, 0)
	s.order = nil
	return err
}

// cursor is a place in a sorted run.
type cursor struct {
	next   func() (*vector.Batch, error)
	batch  *vector.Batch
	row    int
	record []byte
}

func (c *cursor) advance() (more bool, err error) {
	c.row++
	if c.batch == nil || c.row == c.batch.Rows {
		if c.batch, err = c.next(); c.batch == nil || err != nil {
			return false, err
		}
		c.row = 0
	}
	c.record = c.batch.Columns[0].Bytes(c.row)
	return true, nil
}

// cursors is a heap.Interface.
type cursors []*cursor

func (h cursors) Len() int           { return len(h) }
func (h cursors) Less(i, j int) bool { return bytes.Compare(h[i].record, h[j].record) < 0 }
func (h cursors) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)        { *h = append(*h, c.(*cursor)) }

func (h *cursors) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

// cursors returns one for each sorted run.
func (s *shuffle) cursors() cursors {
	all := cursors{{next: s.inMemory()}}
	for _, f := range s.runs {
		all = append(all, &cursor{next: f.Reader().Next})
	}
	for _, shard := range s.shards {
		all = append(all, shard.cursors()...)
	}
	return all
}

// hasSign reports whether any weight was positive or, for a negative sign, negative.
func (s *shuffle) hasSign(sign int64) bool {
	return s.signs[vector.Bit(sign > 0)] || slices.ContainsFunc(s.shards, func(shard *shuffle) bool { return shard.hasSign(sign) })
}

// each shows visit every record whose weights do not cancel, in order, with its address
// still to be split. It may be called again.
func (s *shuffle) each(visit func(place, body []byte, weight int64) error) error {
	if err := s.sort(); err != nil {
		return err
	}
	var open cursors
	for _, c := range s.cursors() {
		if more, err := c.advance(); err != nil {
			return err
		} else if more {
			heap.Push(&open, c)
		}
	}
	var record []byte
	for n := 0; len(open) > 0; n++ {
		weight := int64(0)
		for record = append(record[:0], open[0].record...); len(open) > 0 && bytes.Equal(open[0].record, record); {
			weight += open[0].batch.Columns[1].Words[open[0].row]
			if more, err := open[0].advance(); err != nil {
				return err
			} else if more {
				heap.Fix(&open, 0)
			} else {
				heap.Pop(&open)
			}
		}
		if n%vector.BatchRows == 0 && s.ctx.Err() != nil {
			return context.Cause(s.ctx)
		}
		if place, body := split(record); weight != 0 {
			if err := visit(place, body, weight); err != nil {
				return err
			}
		}
	}
	return nil
}

// keyedBatch is distinct addresses, in rising order, with their changes.
//
// An address with very many comes in several pieces, which all have the same addresses.
type keyedBatch struct {
	addresses []address
	// changes have the records' bodies as their elements.
	changes     []mapEntry
	first, last bool
}

// places returns the place of every address.
func (b *keyedBatch) places() []int {
	places := make([]int, len(b.addresses))
	for i := range places {
		places[i] = i
	}
	return places
}

// eachBatch is each for many addresses at a time. With a sign other than zero, it has only the records of that sign.
func (s *shuffle) eachBatch(sign int64, visit func(*keyedBatch) error) error {
	const batchBytes = 1 << 20
	if sign != 0 && !s.hasSign(sign) {
		return nil
	}
	b := &keyedBatch{first: true}
	var current, keys, bodies []byte
	hold := func(held *[]byte, data []byte) []byte {
		*held = append(*held, data...)
		return slices.Clip((*held)[len(*held)-len(data):])
	}
	flush := func(last bool) error {
		b.last = last
		err := visit(b)
		b.changes = b.changes[:0]
		b.first = last
		bodies = bodies[:0]
		if last {
			b.addresses, keys = b.addresses[:0], keys[:0]
		}
		return err
	}
	err := s.each(func(place, body []byte, weight int64) error {
		if sign*weight < 0 {
			return nil
		}
		other := len(b.addresses) == 0 || !bytes.Equal(place, current)
		if len(b.changes) == vector.BatchRows || len(keys)+len(bodies) > batchBytes && len(b.changes) > 0 || other && !b.first {
			if err := flush(other); err != nil {
				return err
			}
		}
		if other {
			current = hold(&keys, place)
			key, namespace := split(current)
			b.addresses = append(b.addresses, address{key, namespace})
		}
		b.changes = append(b.changes, mapEntry{at: len(b.addresses) - 1, element: hold(&bodies, body), count: weight})
		return nil
	})
	if err != nil || len(b.changes) == 0 {
		return err
	}
	return flush(true)
}
