package table

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
)

// Buffer is the open memtables of one transaction or compaction, over all the tables that
// it writes. So a load into many partitions takes no more memory than one into a single table.
type Buffer struct {
	// open and writing are the bytes of the memtables that take rows, and of those on their way to files.
	open, writing atomic.Int64

	mu      sync.Mutex
	buckets []*bucket
}

func (b *Buffer) add(added *bucket) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.buckets = append(b.buckets, added)
}

// writeLargest frees memory by writing a memtable before it is full, unless this
// buffer holds so little that others must be the ones using it.
func (b *Buffer) writeLargest(s *Space) {
	own := b.open.Load()
	others := s.buffered.Load() - own - b.writing.Load()
	limit := s.BufferBytes
	// It may have what the others leave, and a little in any case, so that its files are not tiny.
	allowance := max(limit-others, limit/16)
	if others > 2*limit {
		allowance = limit / 256 // so many write at once that their least allowances add up
	}
	if own <= allowance {
		return
	}
	b.mu.Lock()
	largest := slices.MaxFunc(b.buckets, func(x, y *bucket) int { return cmp.Compare(x.bytes.Load(), y.bytes.Load()) })
	b.mu.Unlock()

	largest.mu.Lock()
	defer largest.mu.Unlock()
	if largest.open != nil {
		largest.writer.startWrite(largest.open)
		largest.open = nil
		largest.lastSizes = nil
	}
	largest.setBytes(0)
}

// maxTailBytes is the most that one commit adds to the tails of all its tables.
const maxTailBytes = 8 * bulkBytes

// StartFiles starts, side by side, the files that some writers of one commit are about to finish.
// If the others' rows are together too many for the commit log, the largest go to files too.
func StartFiles(writers []*Writer) error {
	type candidate struct {
		writer *Writer
		bytes  int64
	}
	var forTails []candidate
	var total int64
	for _, w := range writers {
		if err := w.Wait(); err != nil {
			return err
		}
		if w.isBulk() {
			w.writeAll()
			continue
		}
		_, bytes := w.liveSize()
		forTails = append(forTails, candidate{w, bytes})
		total += bytes
	}
	slices.SortStableFunc(forTails, func(a, b candidate) int { return cmp.Compare(b.bytes, a.bytes) })
	for i := 0; total > maxTailBytes; i++ {
		forTails[i].writer.writeAll()
		total -= forTails[i].bytes
	}
	return nil
}
