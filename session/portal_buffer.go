package session

import (
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

const (
	// maxBufferBytes is the most that a buffer keeps in memory. It is little, as a cursor may lie idle for hours.
	maxBufferBytes = 1 << 20
	// bufferBatchBytes is the size from which a batch takes no more rows.
	bufferBatchBytes = 64 << 10
)

// bufferSpace is where a buffer keeps its rows.
type bufferSpace struct {
	memory *memory.Budget
	spill  *spill.Dir
	// interrupted returns why the command that is running should stop, if it should.
	interrupted func() error
}

// buffer is a stream of rows that are kept, and so can be read again. Its first
// batches are in memory, and the rest in a temporary file.
type buffer struct {
	space bufferSpace
	// source, if set, has more rows, which are added as they are asked for.
	source *frame.Execution

	inMemory []*vector.Batch
	reserved int64
	file     *spill.File
	onDisk   *spill.Reader
	// ends has, for each of all those batches, the number of rows up to its end.
	ends []int64
	// open collects rows for one more.
	open *vector.Batch
	// next is the index of the first unread batch.
	next int
}

func (b *buffer) exhausted() bool { return b.next == len(b.ends) && b.open == nil }

// add is an emitFunc that keeps a copy.
func (b *buffer) add(batch *vector.Batch, from, to int) error {
	if b.open == nil {
		b.open = vector.NewBatch(len(batch.Columns))
	}
	slice := vector.NewBatch(len(batch.Columns))
	slice.Slice(batch, from, to)
	b.open.Append(slice, nil)
	if b.open.Rows < vector.BatchRows && b.open.Size() < bufferBatchBytes {
		return nil
	}
	return b.seal()
}

// seal makes the open batch readable.
func (b *buffer) seal() error {
	batch := b.open
	if batch == nil {
		return nil
	}
	b.open = nil
	size := batch.Size()
	if b.file == nil && b.reserved+size <= maxBufferBytes && b.space.memory.Lend(size) {
		b.reserved += size
		b.inMemory = append(b.inMemory, batch)
	} else if err := b.write(batch); err != nil {
		return err
	}
	b.ends = append(b.ends, b.rowsBefore(len(b.ends))+int64(batch.Rows))
	return nil
}

func (b *buffer) write(batch *vector.Batch) (err error) {
	if b.file == nil {
		if b.file, err = b.space.spill.Create(); err != nil {
			return err
		}
		b.onDisk = b.file.Reader()
	}
	return b.file.Write(batch)
}

func (b *buffer) rowsBefore(batch int) int64 {
	if batch == 0 {
		return 0
	}
	return b.ends[batch-1]
}

// fetch adds the source's next batch, or drops the source at its end.
func (b *buffer) fetch() error {
	batch, err := b.source.Next()
	if batch != nil {
		return b.add(batch, 0, batch.Rows)
	}
	b.source.Close()
	b.source = nil
	return err
}

func (b *buffer) fetchAll() error {
	for b.source != nil {
		if err := b.fetch(); err != nil {
			return err
		}
	}
	return b.seal()
}

// rewind goes back to the start of the batch that has the row with the given number, and returns how many rows lie before it.
func (b *buffer) rewind(number int64) (before int64) {
	b.next, _ = slices.BinarySearch(b.ends, number)
	return b.rowsBefore(b.next)
}

// Next implements frame.Stream.
func (b *buffer) Next() (*vector.Batch, error) {
	if err := b.space.interrupted(); err != nil {
		return nil, err
	}
	if b.exhausted() && b.source != nil {
		if err := b.fetch(); err != nil {
			return nil, err
		}
	}
	if b.next == len(b.ends) {
		if err := b.seal(); err != nil || b.exhausted() {
			return nil, err
		}
	}
	number := b.next
	b.next++
	if number < len(b.inMemory) {
		return b.inMemory[number], nil
	}
	return b.onDisk.Batch(number - len(b.inMemory))
}

// Close implements frame.Stream. It leaves the buffer empty, and fit to be filled again.
func (b *buffer) Close() {
	if b.source != nil {
		b.source.Close()
	}
	if b.file != nil {
		_ = b.file.Close() // start-up removes what this cannot
	}
	b.space.memory.Repay(b.reserved)
	*b = buffer{space: b.space}
}
