// Package dataset reads some files as one table. It is what gpgo load, the table
// functions and COPY's newer formats have in common.
//
// A survey matches the files' columns by name, adds those that Hive's folders stand for, and
// finds their types. Its Layout never changes, so any goroutine may then read by it.
// A Table needs no survey, since its own metadata lists its files, columns and deleted rows.
// Every error names the file, and the line and the column if it has them.
//
// This package is part of the engine's inside and has no stable API.
package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Input is a file that can be read more than once.
type Input struct {
	Name string
	// Size and Version are as in objstore.Object.
	Size    int64
	Version string
	Open    func(context.Context) (objstore.File, error)
}

// InputOf returns the Input of an object that is no pipe.
func InputOf(o objstore.Object) Input {
	return Input{Name: o.Name, Size: o.Size, Version: o.Version, Open: o.Open}
}

// WithSection opens the file, lets use read any part of it, and closes it. The errors of use name the file.
func (in Input) WithSection(ctx context.Context, use func(*io.SectionReader) error) error {
	file, err := in.Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	section, err := file.Section()
	if err == nil {
		err = use(section)
	}
	return InFile(in.Name, err)
}

// InputOfCopy returns the Input of a stream's copy, which stays the caller's to close.
func InputOfCopy(name string, copied *tempfile.File) Input {
	return Input{Name: name, Size: copied.Size(), Open: func(context.Context) (objstore.File, error) {
		section, err := copied.Section()
		return copyReader{section, copied}, err
	}}
}

type copyReader struct {
	io.Reader
	copied *tempfile.File
}

func (r copyReader) Section() (*io.SectionReader, error) { return r.copied.Section() }

func (copyReader) Close() error { return nil }

// Options say how the files are read.
type Options struct {
	tabular.Options
	// Columns, unless they are nil, are the only ones. Without a header they are matched by position.
	Columns []types.Field
	// Table, if set, is whose Columns they are, and a file must then have no others.
	Table string
	// NoHive takes no columns from folders such as year=2025.
	NoHive bool
	// SampleBytes and SampleRows, unless they are zero, are how much text a survey reads beyond the start of each file.
	// It reads on if that leaves a doubt, or a column without values.
	SampleBytes, SampleRows int64
	// AllowEmpty takes it for no error if no file has even a header.
	AllowEmpty bool
	// Progress, if set, is told how much of a file has been read. Any goroutine may call it.
	Progress func(file string, done, total int64)
}

// Layout is what a survey has found.
type Layout struct {
	// Table has the columns: those of the files, and then those of the folders.
	infer.Table
	// Files describes each input.
	Files []*File
	// Notices tell of what may surprise, such as a column of text that mostly looks like numbers.
	Notices []string

	options Options
	// byName has the positions of the columns by their names in lower case.
	byName map[string][]int

	// table is set if the files are those of one. Declared then has the place there of each column, and defaults are in their types.
	table    *Table
	declared []int
	defaults map[int]types.Value
}

// File is what a survey has found of one input.
type File struct {
	// Format is empty if the file is.
	Format tabular.Format
	// Rows is exact for Parquet, and otherwise may be a guess.
	Rows float64
	// Partition has the values that its folders give some columns.
	Partition map[int]types.Value

	delimiter byte
	// columns has the position in the layout for each of its headers, or ignored.
	columns map[header]int
	// headers is the reverse.
	headers map[int]header
	// footer is that of a Parquet file, if there was room to keep it.
	footer *parquet.File
	// listed is set for a file of a Table.
	listed *Listed
}

// Has reports whether the file, or its folders, have a column.
func (f *File) Has(column int) bool {
	_, inFolder := f.Partition[column]
	return inFolder || f.hasOwn(column)
}

func (f *File) hasOwn(column int) bool {
	_, has := f.headers[column]
	return has
}

// InFile returns an error that names a file, unless it does already or is nil.
func InFile(name string, err error) error {
	e, ok := errors.AsType[*pgerr.Error](err)
	if !ok || e.Code == pgerr.QueryCanceled || strings.Contains(e.Message, `"`+name+`"`) {
		return err
	}
	named := *e
	named.Message = name + ": " + e.Message
	return &named
}

// InField returns an error that names a line and a column.
func InField(line int64, column string, err error) error {
	e := pgerr.From(err)
	e.Message = fmt.Sprintf("line %d, column %q: %s", line, column, e.Message)
	return e
}

// opened is an input whose format is known.
type opened struct {
	*tabular.File
	content *meter
	footer  *parquet.File
}

// open reads a file's start and, unless it is given, its footer. It returns nil for an empty file.
func (o *Options) open(ctx context.Context, in Input, footer *parquet.File) (*opened, error) {
	if in.Size == 0 && o.Format != tabular.Parquet {
		return nil, nil
	}
	content, err := in.Open(ctx)
	if err != nil {
		return nil, err
	}
	f := &opened{content: &meter{File: content, input: in, report: o.Progress}, footer: footer}
	if f.File, err = tabular.Open(f.content, o.Options); err != nil {
		_ = content.Close() // it was only read
		if errors.Is(err, tabular.ErrEmpty) && o.Format != tabular.Parquet {
			return nil, nil
		}
		return nil, err
	}
	if f.Format == tabular.Parquet && footer == nil {
		if f.footer, err = parquet.Open(f.Section); err != nil {
			f.close()
			return nil, err
		}
	}
	return f, nil
}

func (f *opened) close() {
	if f != nil {
		f.Close()
		_ = f.content.Close() // it was only read
	}
}

// meter counts the bytes that are read from a file's start.
type meter struct {
	objstore.File
	input  Input
	done   atomic.Int64
	report func(file string, done, total int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.File.Read(p)
	done := m.done.Add(int64(n))
	if m.report != nil {
		m.report(m.input.Name, done, m.input.Size)
	}
	return n, err
}
