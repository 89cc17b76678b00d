package file

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/objstore"
	"github.com/gpgo/gpgo/storage/spill"
)

// Sink writes rows to files.
type Sink struct {
	Fields   []types.Field
	Encoding Encoding
	Format   *types.Format
	// PartitionBy names the columns that become Hive's folders, and are left out of the files.
	PartitionBy []string
	// Create starts a file in a folder of the destination. That is empty, or ends in a slash.
	Create func(ctx context.Context, folder string) (objstore.Writer, error)
	// Committed, if set, is called once all files are.
	Committed func(ctx context.Context) error
	// ToClient writes only on the caller's goroutine, and each row of text on its own, as COPY's protocol wants.
	ToClient bool

	Memory *memory.Budget
	Spill  *spill.Dir
	Notify func(*pgerr.Error)
}

// memoryShare is the part of the budget that a row group, or the rows that wait for their partitions, may take.
const memoryShare = 16

// writer is a Sink that is open. It writes one file at a time: if it cannot know
// which, or how, before it has seen all rows, they wait in a spool.
type writer struct {
	*Sink
	ctx context.Context
	// kept are the columns of the files, and fields describes them.
	kept   []int
	fields []types.Field
	// outputs are those of Parquet. If surveys is set, they must see all values first.
	outputs []*parquet.Output
	surveys bool

	spool    *spool
	files    []objstore.Writer
	encoder  encoder
	reserved memory.Reservation
}

// Open implements logical.RowSink.
func (s *Sink) Open(ctx context.Context) (logical.RowWriter, error) {
	w := &writer{Sink: s, ctx: ctx, reserved: memory.Reservation{Budget: s.Memory}}
	if err := w.start(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// start opens the one file or, if all rows must be seen first, the spool.
func (w *writer) start() error {
	keys, err := w.chooseColumns()
	if err != nil {
		return err
	}
	if w.surveys || keys != nil {
		w.spool = newSpool(w.Sink, keys)
		return nil
	}
	w.settle()
	return w.startFile("")
}

// chooseColumns divides the columns into those of the files and the keys of the folders.
func (w *writer) chooseColumns() (keys []int, _ error) {
	for _, name := range w.PartitionBy {
		at := slices.IndexFunc(w.Fields, func(f types.Field) bool { return f.Name == name })
		if at < 0 || slices.Contains(keys, at) {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `PARTITION_BY column "%s" is not referenced by COPY, or comes twice`, name)
		}
		keys = append(keys, at)
	}
	hasNames := w.Encoding.Format != ""
	for i, f := range w.Fields {
		if hasNames && slices.ContainsFunc(w.Fields[:i], func(other types.Field) bool { return other.Name == f.Name }) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, f.Name).Hint("Give each column a name of its own.")
		}
		if !slices.Contains(keys, i) {
			w.kept = append(w.kept, i)
			w.fields = append(w.fields, f)
		}
	}
	if w.kept == nil && (hasNames || keys != nil) {
		return nil, pgerr.New(pgerr.InvalidColumnReference, "the files would have no columns")
	}
	if !hasNames {
		_, err := w.newCopyWriter(nil) // which checks the options' columns before a file is made
		return keys, err
	}
	if w.Encoding.Format == tabular.Parquet {
		for _, f := range w.fields {
			w.outputs = append(w.outputs, parquet.NewOutput(f.Name, f.Type.Underlying()))
		}
		w.surveys = slices.ContainsFunc(w.outputs, (*parquet.Output).RequiresSurvey)
	}
	return keys, nil
}

func (w *writer) settle() {
	for _, o := range w.outputs {
		o.Settle()
		if o.Misfit != "" {
			w.Notify(pgerr.New(pgerr.SuccessfulCompletion, `column "%s" is written as text, since Parquet's type cannot hold %.50s`, o.Name, o.Misfit))
		}
	}
}

func (w *writer) startFile(folder string) error {
	file, err := w.Create(w.ctx, folder)
	if err != nil {
		return err
	}
	w.files = append(w.files, file)
	w.encoder, err = w.newEncoder(io.MultiWriter(file, progress.Of(w.ctx)))
	return err
}

func (w *writer) finishFile() error {
	if err := w.encoder.Close(); err != nil {
		return err
	}
	return w.files[len(w.files)-1].Finish()
}

func (w *writer) Write(b *vector.Batch) error {
	if w.spool == nil {
		return w.encode(b)
	}
	kept := logical.Request{Positions: w.kept}.Pick(b)
	for i, o := range w.outputs {
		if w.surveys && o.NeedsSurvey() {
			o.Survey(kept.Columns[i])
		}
	}
	if err := w.spool.add(b, kept); err != nil {
		return err
	}
	return w.reserve(w.spool.waitingBytes)
}

func (w *writer) encode(b *vector.Batch) error {
	if w.ctx.Err() != nil {
		return context.Cause(w.ctx)
	}
	if err := w.encoder.Write(b); err != nil {
		return err
	}
	held := w.encoder.Memory()
	if w.spool != nil {
		held += w.spool.waitingBytes
	}
	return w.reserve(held)
}

func (w *writer) reserve(bytes int64) error {
	err := w.reserved.Require(w.ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, "writing a file")
	}
	return err
}

func (w *writer) writeSpool() error {
	w.settle()
	for _, p := range w.spool.partitions {
		if err := w.startFile(p.folder); err != nil {
			return err
		}
		if err := w.spool.each(p, w.encode); err != nil {
			return err
		}
		if err := w.finishFile(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) Commit() error {
	finish := w.finishFile
	if w.spool != nil {
		finish = w.writeSpool
	}
	if err := finish(); err != nil {
		return err
	}
	for _, file := range w.files {
		if err := file.Commit(); err != nil {
			return err
		}
	}
	w.files = nil
	if w.Committed == nil {
		return nil
	}
	return w.Committed(w.ctx)
}

func (w *writer) Close() {
	if w.encoder != nil {
		w.encoder.Abandon()
	}
	for _, file := range slices.Backward(w.files) {
		file.Abort()
	}
	w.files = nil
	if w.spool != nil {
		w.spool.close()
	}
	w.reserved.Release()
}
