package file

import (
	"context"
	"io"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/source/gpfdist"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Feed is files of rows that can only be read one after another.
type Feed struct {
	// Size is objstore.UnknownSize, or the bytes as they are stored.
	Size int64
	Open func(ctx context.Context) (Parts, error)
}

// Parts is a Feed that is open.
type Parts interface {
	// Next returns a file, after the one before has been read to its end, or nil after the last.
	Next() (*Part, error)
	Close()
}

// Part is a file of a Feed.
type Part struct {
	io.Reader
	// Name is empty if errors need not show it.
	Name string
	// LinesBefore counts the lines that the feed has left out. HeaderDropped says that any header is among them.
	LinesBefore   int64
	HeaderDropped bool
}

// onePart is the Parts of a single file.
type onePart struct {
	part    *Part
	closers []io.Closer
}

func (p *onePart) Next() (*Part, error) {
	part := p.part
	p.part = nil
	return part, nil
}

func (p *onePart) Close() {
	for _, c := range p.closers {
		_ = c.Close() // it was only read
	}
}

// FeedOfStream returns the feed of what can be read only once, and stays its owner's to close.
func FeedOfStream(in io.Reader, compressed bool) Feed {
	opened := false
	return Feed{Size: objstore.UnknownSize, Open: func(context.Context) (Parts, error) {
		if opened {
			return nil, pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent update").
				Detail("The statement must start again, and its input cannot.")
		}
		opened = true
		if !compressed {
			return &onePart{part: &Part{Reader: in}}, nil
		}
		text, err := codec.Decompress(in)
		return &onePart{part: &Part{Reader: text}, closers: []io.Closer{text}}, err
	}}
}

// FeedOfObject returns the feed of a file, which may be compressed. Errors show it by the given name.
func FeedOfObject(o objstore.Object, name string) Feed {
	return Feed{Size: o.Size, Open: func(ctx context.Context) (Parts, error) {
		content, err := o.Open(ctx)
		if err != nil {
			return nil, err
		}
		text, err := codec.Decompress(io.TeeReader(content, progress.Of(ctx)))
		if err != nil {
			_ = content.Close() // it was only read
			return nil, dataset.InFile(o.Name, err)
		}
		return &onePart{part: &Part{Reader: namedReader{text, o.Name}, Name: name}, closers: []io.Closer{text, content}}, nil
	}}
}

// namedReader adds a file's name to its errors.
type namedReader struct {
	io.Reader
	name string
}

func (r namedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, dataset.InFile(r.name, err)
}

// FeedOfGpfdist returns the feed of the files that a gpfdist server sends for a location.
func FeedOfGpfdist(location string, dialect gpfdist.Dialect) Feed {
	return Feed{Size: objstore.UnknownSize, Open: func(ctx context.Context) (Parts, error) {
		r, err := gpfdist.Open(ctx, location, dialect)
		return servedParts{r}, err
	}}
}

type servedParts struct{ *gpfdist.Reader }

func (p servedParts) Next() (*Part, error) {
	if found, err := p.NextFile(); !found {
		return nil, err
	}
	return &Part{Reader: p.Reader, Name: p.Name, LinesBefore: p.FirstLine - 1, HeaderDropped: true}, nil
}
