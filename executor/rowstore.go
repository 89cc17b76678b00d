package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

// rowStore keeps rows in order, in memory while its reservation allows and then in a
// file. Once it is sealed, any number of goroutines may read it.
type rowStore struct {
	reservation *reservation
	batches     []*vector.Batch
	file        *spill.File
	// open is the batch being filled.
	open                  *vector.Batch
	batchRows, batchBytes int
	rows                  int
	// bytes is what the sealed batches take, or would take, in memory.
	bytes  int64
	onDisk bool
}

func (w *worker) newRowStore(n plan.Node) *rowStore {
	return &rowStore{reservation: w.spillable(n), batchRows: vector.BatchRows, batchBytes: vector.BatchBytes}
}

// spillBatchBytes is small, since an operator writes to many files at once, or merges many.
const spillBatchBytes = 32 << 10

// newSpillFile returns a store that holds only one small batch in memory.
func (w *worker) newSpillFile(n plan.Node) *rowStore {
	return &rowStore{reservation: w.spillable(n), batchRows: vector.BatchRows / 4, batchBytes: spillBatchBytes, onDisk: true}
}

// newRowStores returns stores that together hold no more in memory than one.
func (w *worker) newRowStores(n plan.Node, count int) (stores []*rowStore) {
	budget := w.run.spillMemory.Child(w.spillable(n).limit)
	for range count {
		store := w.newRowStore(n)
		store.reservation.Budget = budget
		stores = append(stores, store)
	}
	return stores
}

func (w *worker) newSpillFiles(n plan.Node) (files []*rowStore) {
	for range fanOut {
		files = append(files, w.newSpillFile(n))
	}
	return files
}

// add appends some rows of b, or all if rows is nil.
func (s *rowStore) add(b *vector.Batch, rows []int32) error {
	adding := b.Rows
	if rows != nil {
		adding = len(rows)
	}
	fitting := max(s.batchBytes/b.RowBytes(), 1)
	if adding <= fitting {
		return s.addPiece(b, rows, adding, min(fitting, s.batchRows))
	}
	if rows == nil {
		rows = vector.Sequence(nil, b.Rows)
	}
	for piece := range slices.Chunk(rows, fitting) {
		if err := s.addPiece(b, piece, len(piece), fitting); err != nil {
			return err
		}
	}
	return nil
}

// addPiece is add for a number of rows that fit a batch, which is full at the given number.
func (s *rowStore) addPiece(b *vector.Batch, rows []int32, adding, full int) error {
	if s.open != nil && (s.open.Rows+adding > full || s.open.StringBytes() >= s.batchBytes) {
		if err := s.seal(); err != nil {
			return err
		}
	}
	if s.open == nil {
		s.open = vector.NewBatch(len(b.Columns))
		if s.rows > 0 {
			for _, v := range s.open.Columns {
				v.Reserve(full, 0)
			}
		}
	}
	s.open.Append(b, rows)
	s.rows += adding
	return nil
}

// fill adds all of an operator's rows, and seals the store.
func (s *rowStore) fill(input operator) error {
	if err := drain(input, func(b *vector.Batch) error { return s.add(b, nil) }); err != nil {
		return err
	}
	return s.seal()
}

// seal makes everything added so far readable.
func (s *rowStore) seal() error {
	if s.open == nil || s.open.Rows == 0 {
		return nil
	}
	s.bytes += s.open.Size()
	s.batches = append(s.batches, s.open)
	if !s.onDisk && s.reservation.tryResize(s.bytes) {
		s.open = nil
		return nil
	}
	return s.spill()
}

// spill moves the sealed batches to the file, where later ones go too.
func (s *rowStore) spill() error {
	s.onDisk = true
	for _, b := range s.batches {
		if err := s.writeBatch(b); err != nil {
			return err
		}
	}
	if s.open != nil {
		s.open.Clear()
	}
	s.batches = nil
	s.reservation.Release()
	return nil
}

// write is add for a spill file whose batches must stay as they are given. It needs no seal.
func (s *rowStore) write(b *vector.Batch) error {
	s.rows += b.Rows
	return s.writeBatch(b)
}

func (s *rowStore) writeBatch(b *vector.Batch) (err error) {
	w := s.reservation.w
	if s.file == nil {
		if s.file, err = w.run.options.Spill.Create(); err != nil {
			return err
		}
	}
	before := s.file.Size()
	if err := s.file.Write(b); err != nil {
		return err
	}
	w.record(s.reservation.node, plan.Usage{Spilled: s.file.Size() - before})
	return nil
}

// rebatched yields an input's rows in batches of about the given bytes.
func rebatched(input operator, bytes int) operator {
	var current, out *vector.Batch
	var rows []int32
	row := 0
	batches := generator(func() (_ *vector.Batch, err error) {
		if out != nil {
			out.Clear()
		}
		for room := bytes; room > 0 && (out == nil || out.Rows < vector.BatchRows); {
			if current == nil || row == current.Rows {
				if current, err = input.next(); current == nil {
					input.close()
					input = done{}
					break
				}
				row = 0
			}
			if out == nil {
				out = vector.NewBatch(len(current.Columns))
			}
			for rows = rows[:0]; room > 0 && row < current.Rows && out.Rows+len(rows) < vector.BatchRows; row++ {
				room -= storedBytes(current, row)
				rows = append(rows, int32(row))
			}
			out.Append(current, rows)
		}
		if out == nil || out.Rows == 0 {
			return nil, err
		}
		return out, err
	})
	return deferred(func() (operator, error) { return batches, nil }, input.close)
}

// storedBytes is about what a row takes in a file.
func storedBytes(b *vector.Batch, row int) int {
	bytes := 8 * len(b.Columns)
	for _, v := range b.Columns {
		if v.Kind == vector.Bytes && !v.IsNull(row) {
			bytes += len(v.Bytes(row))
		}
	}
	return bytes
}

func (s *rowStore) reader(w *worker) operator {
	batches := s.batches
	next := func() (b *vector.Batch, _ error) {
		if len(batches) > 0 {
			b, batches = batches[0], batches[1:]
		}
		return b, nil
	}
	if s.file != nil {
		next = s.file.Reader().Next
	}
	return generator(func() (*vector.Batch, error) {
		if err := w.interrupted(); err != nil {
			return nil, err
		}
		return next()
	})
}

// consumer is a reader that frees the store when it is closed.
func (s *rowStore) consumer(w *worker) operator {
	return deferred(func() (operator, error) { return s.reader(w), nil }, s.close)
}

func (s *rowStore) close() {
	if s == nil {
		return
	}
	if s.file != nil {
		_ = s.file.Close() // start-up removes what this cannot
	}
	s.batches = nil
	s.open = nil
	s.file = nil
	s.reservation.close()
}

func readAll(w *worker, stores []*rowStore) operator {
	readers := make([]operator, len(stores))
	for i, s := range stores {
		readers[i] = s.reader(w)
	}
	return concatenated(readers)
}

func closeStores(stores []*rowStore) {
	for _, s := range stores {
		s.close()
	}
}

// concatenate returns batches as one, with no room to spare.
func concatenate(batches []*vector.Batch, columns int) *vector.Batch {
	if len(batches) == 1 {
		return batches[0]
	}
	all := vector.NewBatch(columns)
	for _, b := range batches {
		all.Rows += b.Rows
	}
	parallel.For(columns, columns*all.Rows, func(i int) {
		v := all.Columns[i]
		parts := make([]*vector.Vector, len(batches))
		heap := 0
		for j, b := range batches {
			if parts[j] = b.Columns[i]; parts[j].Dict == nil {
				heap += len(parts[j].Heap())
			}
		}
		if hashtable.MergeDictionaries(v, parts) {
			return
		}
		v.Reserve(all.Rows, heap)
		for _, part := range parts {
			v.Append(part, nil)
		}
	})
	return all
}
