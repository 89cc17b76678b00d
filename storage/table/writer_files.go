package table

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// bulkBytes is the size of a commit that writes files, however few its rows.
const bulkBytes = 1 << 20

// startWrite moves a memtable that takes no more rows to a file, in the background.
// It waits while all cores are writing, which bounds the memory of a load.
func (w *Writer) startWrite(f *Fragment) {
	s := w.Space
	mem := f.mem.Load()
	bytes := mem.bytes.Load()
	w.writing.RLock()
	w.Buffer.writing.Add(bytes)
	encoders := s.encoders
	if bytes < bulkBytes {
		encoders = s.smallEncoders
	}
	encoders <- struct{}{}
	go func() {
		defer w.writing.RUnlock()
		defer func() {
			if r := recover(); r != nil {
				w.fail(pgerr.Internal("could not write a file: %v", r))
			}
			w.Buffer.writing.Add(-bytes)
			<-encoders
		}()
		file, err := s.writeFile(w.Storage, f.ID, mem)
		if err != nil {
			w.fail(err)
			return
		}
		w.index(f, file)
		// In this order, so that a reader always finds one of the two.
		f.file.Store(file)
		f.mem.Store(nil)
		s.buffered.Add(-bytes)
	}()
}

func (w *Writer) index(f *Fragment, file *File) {
	w.mu.Lock()
	indexer := w.indexer
	w.mu.Unlock()
	if indexer != nil {
		indexer(f, file)
	}
}

func (w *Writer) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failure = err
}

func (w *Writer) takeFailure() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	err := w.failure
	w.failure = nil
	return err
}

// Wait returns once no file is being written, with the error of any that could not be.
func (w *Writer) Wait() error {
	w.writing.Lock()
	defer w.writing.Unlock()
	return w.takeFailure()
}

// TailRows is rows on their way to a tail.
type TailRows struct {
	Columns []datafile.Column
	Batch   *vector.Batch
}

// Finish returns the live rows for a commit to add. Those that are still in memory
// go to files if they are many, and otherwise to the tail. Nothing is appended afterwards.
func (w *Writer) Finish() (files []*Fragment, tail []TailRows, _ error) {
	if err := w.Wait(); err != nil {
		return nil, nil, err
	}
	if w.isBulk() {
		files, err := w.FinishAsFiles()
		return files, nil, err
	}
	for _, f := range w.fragments {
		switch {
		case f.LiveRows() == 0:
		case f.mem.Load() == nil:
			files = append(files, f.copyForCommit())
		default:
			tail = append(tail, f.liveTailRows())
		}
	}
	return files, tail, nil
}

// FinishAsFiles is Finish for rows that must go to files, however few they are.
func (w *Writer) FinishAsFiles() (files []*Fragment, _ error) {
	if err := w.Wait(); err != nil {
		return nil, err
	}
	w.writeAll()
	if err := w.Wait(); err != nil {
		return nil, err
	}
	for _, f := range w.fragments {
		if f.LiveRows() > 0 {
			files = append(files, f.copyForCommit())
		}
	}
	return files, nil
}

// writeAll starts a file for each memtable with a live row. No file may be being written.
func (w *Writer) writeAll() {
	for _, f := range w.fragments {
		if f.mem.Load() != nil && f.LiveRows() > 0 {
			w.startWrite(f)
		}
	}
}

// isBulk reports whether the live rows are too many for the commit log.
func (w *Writer) isBulk() bool {
	rows, bytes := w.liveSize()
	return rows >= int64(w.Space.BulkRows) || bytes >= bulkBytes
}

func (w *Writer) liveSize() (rows, bytes int64) {
	for _, f := range w.fragments {
		if live := int64(f.LiveRows()); live > 0 {
			rows += live
			bytes += f.Bytes() * live / int64(f.Rows())
		}
	}
	return rows, bytes
}

// copyForCommit returns another fragment of a writer's file, to be numbered by commits.
// Open cursors and checks of unique keys may still read f by its statements' numbers.
func (f *Fragment) copyForCommit() *Fragment {
	committed := NewFileFragment(f.ID, f.Placement, f.File(), Past)
	committed.Delete(f.DeletedBy(Future, f.Rows()).Positions(), Past)
	return committed
}

func (f *Fragment) liveTailRows() TailRows {
	mem := f.mem.Load()
	deleted := f.DeletedBy(Future, f.Rows())
	if deleted == nil {
		return TailRows{Columns: mem.columns, Batch: mem.batch}
	}
	live := vector.NewBatch(len(mem.columns))
	live.Gather(mem.batch, deleted.Complement(f.Rows()))
	return TailRows{Columns: mem.columns, Batch: live}
}

// Close frees the memtables, and removes the files that were not committed. One
// without a live row never is.
func (w *Writer) Close(committed bool) {
	w.writing.Lock()
	defer w.writing.Unlock()
	for _, f := range w.fragments {
		if mem := f.mem.Load(); mem != nil {
			w.Space.buffered.Add(-mem.bytes.Load())
		} else if !committed || f.LiveRows() == 0 {
			w.Space.RemoveFile(f.File())
		}
	}
}
