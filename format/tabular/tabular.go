// Package tabular opens a file of rows as people and programs save them. Its content tells
// how it is packed and written: the compression, the format, the delimiter and the header.
//
// Text is cut into chunks of whole rows by one goroutine at a time, and any number
// split their chunks into fields at once. Memory does not grow with the file.
// Errors are *pgerr.Error, and name the line.
//
// This package is part of the engine's inside and has no stable API.
package tabular

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/xlsx"
	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Format is a kind of file, by its name in messages.
type Format string

// The formats. Delimited is CSV and its kin.
const (
	Delimited Format = "CSV"
	JSON      Format = "JSON"
	Parquet   Format = "Parquet"
	Workbook  Format = "an Excel workbook"
)

// Options say what is not to be found from the file. Only Spell must be set.
type Options struct {
	infer.Options
	// Format, if set, is the only one that is taken.
	Format   Format
	Encoding string
	// Delimiter, Escape, Null and Header (yes or no) describe delimited text.
	Delimiter, Escape byte
	Null, Header      string
	// HeaderLine, if positive, is the line of the header or, without one, of the first row.
	HeaderLine int
	Sheet      string
	// TempDir takes what must be unpacked before it can be read.
	TempDir string
	// Reserve, if set, is asked before so many bytes are held for a long row or for a workbook.
	Reserve func(bytes int) error
}

// Content is a file's bytes.
type Content interface {
	io.Reader
	// Section gives access to any part, whatever Read has yielded.
	Section() (*io.SectionReader, error)
}

// File is an open file.
type File struct {
	Format Format
	// Section is the content of a Parquet file, which package parquet reads. The rest is about the other formats.
	Section *io.SectionReader
	// Header names the columns, unless each row does. A name may be empty.
	Header []string
	// Notices tell of the lines that were passed over on the way to the header.
	Notices []string

	options Options
	closers []io.Closer

	dialect csv.Dialect
	sampled []byte
	// fenced is set if the text starts with a Markdown fence.
	fenced bool
	json   jsonState

	// cutting guards text, failure and json.
	cutting sync.Mutex
	text    *Text
	failure error
}

// ErrEmpty is Open's error for a file that has not even a header.
var ErrEmpty error = errInput("the file has no rows")

func errInput(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, format, args...)
}

// Open reads a file up to its first row. It does not close the content.
func Open(content Content, options Options) (*File, error) {
	f := &File{options: options}
	if err := f.open(content, content.Section, false); err != nil {
		f.Close()
		return nil, codec.Damaged(err)
	}
	return f, nil
}

// Close frees what was needed to unpack the file.
func (f *File) Close() {
	for _, c := range slices.Backward(f.closers) {
		_ = c.Close() // all was only read
	}
	f.closers = nil
}

// Delimiter returns what separates the fields, or zero if the file is no delimited text.
func (f *File) Delimiter() byte { return f.dialect.Delimiter }

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic)) // reading on reports any error
	return string(start) == magic
}

// maxUnpacked bounds a Parquet file or a workbook that is itself compressed, and so is copied to disk.
const maxUnpacked = 4 << 30

// open looks at a stream. If it is a file as it is stored, section gives access to its parts.
func (f *File) open(stream io.Reader, section func() (*io.SectionReader, error), inArchive bool) (err error) {
	if f.options.Format == Parquet && section != nil && f.isParquet(section) {
		return nil
	}
	r, err := codec.Decompress(stream)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, r)
	if r.Compressed || section == nil {
		section = func() (*io.SectionReader, error) { return f.unpack(r) }
	}
	// A text may start with PAR1 too, so without the start of a page header after it, the file's end decides.
	mayCheckEnd := f.options.Format == "" && !r.Compressed && !inArchive
	switch {
	case startsWith(r.Reader, "PAR1\x15"), startsWith(r.Reader, "PAR1") && mayCheckEnd && f.isParquet(section):
		if err := f.setFormat(Parquet); err != nil {
			return err
		}
		f.Section, err = section()
		return err
	case startsWith(r.Reader, "PK\x03\x04"):
		archive, err := section()
		if err != nil {
			return err
		}
		return f.openArchive(archive, inArchive)
	case startsWith(r.Reader, "\xd0\xcf\x11\xe0"):
		return errInput("this is a workbook in the format of Excel 97, or an encrypted one; save it as .xlsx or CSV")
	case startsWith(r.Reader, "PARE\x15"):
		return pgerr.Unsupported("an encrypted Parquet file")
	}
	return f.openText(r.Reader)
}

// isParquet takes the file for Parquet if it ends as one does. That spares reading its start.
func (f *File) isParquet(section func() (*io.SectionReader, error)) bool {
	content, err := section()
	if err != nil {
		return false // reading on reports it
	}
	var magic [4]byte
	if n, _ := content.ReadAt(magic[:], content.Size()-4); n < len(magic) || string(magic[:]) != "PAR1" {
		return false
	}
	f.Format = Parquet
	f.Section = content
	return true
}

func (f *File) unpack(r io.Reader) (*io.SectionReader, error) {
	copied, err := tempfile.Copy(f.options.TempDir, io.LimitReader(r, maxUnpacked+1))
	if err != nil {
		return nil, err
	}
	f.closers = append(f.closers, copied)
	if copied.Size() > maxUnpacked {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "it unpacks to more than %d GB; unpack it first", maxUnpacked>>30)
	}
	return copied.Section()
}

func (f *File) setFormat(found Format) error {
	if wanted := f.options.Format; wanted != "" && wanted != found {
		return errInput("this is %s, and not %s", found, wanted)
	}
	if f.options.Sheet != "" && found != Workbook {
		return errInput("this is %s, which has no sheets", found)
	}
	f.Format = found
	return nil
}

func (f *File) openArchive(content *io.SectionReader, inArchive bool) error {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no member is written anywhere
		return codec.Damaged(fmt.Errorf("zip archive: %w", err))
	}
	var members []*zip.File
	for _, member := range archive.File {
		if member.Name == "[Content_Types].xml" {
			return f.openWorkbook(content, archive)
		}
		isClutter := strings.HasPrefix(member.Name, "__MACOSX/") || strings.HasPrefix(path.Base(member.Name), ".")
		if !isClutter && !member.FileInfo().IsDir() {
			members = append(members, member)
		}
	}
	const encrypted = 1
	switch {
	case inArchive:
		return errInput("this zip archive holds another; unpack it")
	case len(members) != 1:
		return errInput("this zip archive has %d files, and only one can be read; unpack it, and name the folder", len(members))
	case members[0].Flags&encrypted != 0:
		return errInput("this zip archive is encrypted; unpack it")
	}
	member, err := members[0].Open()
	if err != nil {
		return err
	}
	f.closers = append(f.closers, member)
	return f.open(member, nil, true)
}

func (f *File) openWorkbook(content *io.SectionReader, archive *zip.Reader) error {
	if err := f.setFormat(Workbook); err != nil {
		return err
	}
	held, err := xlsx.MemoryFor(archive, content.Size())
	if err == nil && f.options.Reserve != nil {
		err = f.options.Reserve(held)
	}
	if err != nil {
		return err
	}
	sheet, err := xlsx.Open(content, f.options.Sheet, f.options.TempDir)
	if err != nil {
		return err
	}
	f.closers = append(f.closers, sheet)
	if f.options.Sheet == "" && sheet.Others != nil {
		others := fmt.Sprintf("to read one of %q, use %s", sheet.Others, f.options.Spell("sheet", ""))
		if sheet.IsBare {
			return errInput("the first sheet, %q, has no rows; %s", sheet.Name, others)
		}
		f.Notices = append(f.Notices, fmt.Sprintf("only the first sheet, %q, was read; %s", sheet.Name, others))
	}
	f.options.Delimiter = ','
	f.options.Escape = '"'
	f.options.Encoding = ""
	if f.text, err = NewText(bufio.NewReader(sheet), f.options); err != nil {
		return err
	}
	return f.openDelimited()
}

// jsonStart lets a comment or a Markdown fence come first. It is no header such as [id],[name].
var jsonStart = regexp.MustCompile("^\\s*((#|//|```)[^\r\n]*\\s+)*" + `(\{\s*["}]|\[\s*([{\["\d-]|\]\s*$))`)

func (f *File) openText(r *bufio.Reader) (err error) {
	if f.text, err = NewText(r, f.options); err != nil {
		return err
	}
	start := bytes.TrimSpace(f.text.Unread[:min(len(f.text.Unread), 64<<10)])
	found := Delimited
	switch {
	case len(start) == 0 && f.text.Ended:
		return ErrEmpty
	case bytes.HasPrefix(start, []byte("-- MySQL dump")), bytes.Contains(start[:min(len(start), 200)], []byte("-- MariaDB dump")):
		return errInput("this is a MySQL dump; load it with gpgo load --format mysqldump")
	case f.options.Format == JSON, jsonStart.Match(start) && f.options.Delimiter == 0:
		found = JSON
	}
	if wanted := f.options.Format; wanted == Parquet || wanted == Workbook {
		return errInput("this is not %s, or it is damaged or cut short", wanted)
	}
	if err := f.setFormat(found); err != nil {
		return err
	}
	if found == JSON {
		return f.openJSON()
	}
	return f.openDelimited()
}
