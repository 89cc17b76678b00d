package tabular

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/jsonl"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Chunk is some whole rows of a file. It belongs to one goroutine, and can be used for one cut after another.
type Chunk struct {
	// Comment is the line of the first comment that was passed over, or zero.
	Comment int64
	// EmptyRow is likewise that of the first with all its fields and no value, which may be one of NULLs.
	EmptyRow int64

	file *File
	data []byte
	// line is that of the first byte.
	line    int64
	checked bool
	rows    field.Rows
	// failure follows the rows that were last returned.
	failure error

	splitter csv.Splitter
	fields   []int64
	json     jsonChunk
}

var chunks = sync.Pool{New: func() any { return new(Chunk) }}

// NewChunk returns a chunk without rows, whose buffers may have served before.
func NewChunk() *Chunk { return chunks.Get().(*Chunk) }

// Release gives the buffers away. The last rows must no longer be in use.
func (c *Chunk) Release() {
	c.file = nil
	c.splitter.Dialect = nil
	if cap(c.data) < 4*chunkBytes {
		chunks.Put(c)
	}
}

// Size returns the bytes of the chunk's text.
func (c *Chunk) Size() int { return len(c.data) }

// Memory returns the bytes of the chunk's text and of the references into it.
func (c *Chunk) Memory() int64 { return int64(cap(c.data) + 2*8*c.rows.Len()*len(c.rows.Columns)) }

const commentNotice = " was taken for a comment, as are any others like it"

// CommentNotice words the notice for a file's first comment.
func CommentNotice(line int64) string { return fmt.Sprint("line ", line, commentNotice) }

// IsCommentNotice reports whether CommentNotice has worded a notice.
func IsCommentNotice(notice string) bool { return strings.HasSuffix(notice, commentNotice) }

// Cut fills a chunk with the next rows, and reports whether there were any. Any goroutine may call it.
func (f *File) Cut(c *Chunk) (bool, error) {
	f.cutting.Lock()
	defer f.cutting.Unlock()
	return f.cut(c)
}

func (f *File) cut(c *Chunk) (found bool, err error) {
	t := f.text
	if f.failure != nil || t.Ended && len(t.Unread) == 0 && !f.json.inArray {
		return false, f.failure
	}
	if cap(c.data) < len(t.Unread)+csv.Lookahead {
		c.data = make([]byte, 0, len(t.Unread)+len(t.Unread)/4+csv.Lookahead)
	}
	data := append(c.data[:0], t.Unread...)
	end := 0
	if len(data) >= chunkBytes/2 {
		end = f.lastRowEnd(data)
	}
	for end == 0 && !t.Ended {
		if data, f.failure = t.readMore(data); f.failure != nil {
			return false, f.failure
		}
		end = f.lastRowEnd(data)
	}
	if t.Ended {
		end = len(data)
	}
	t.buffer = append(t.buffer[:0], data[end:]...)
	t.Unread = t.buffer

	c.file = f
	c.data = data[:end]
	c.line = t.Line
	c.checked = false
	c.failure = nil
	c.Comment, c.EmptyRow = 0, 0
	t.Line += csv.CountLines(c.data)
	if f.Format == JSON {
		c.beginJSON()
	} else {
		c.beginDelimited()
	}
	return true, nil
}

func (f *File) lastRowEnd(data []byte) int {
	if f.Format == JSON {
		return jsonl.LastRowEnd(data, f.json.inArray)
	}
	return f.dialect.LastRowEnd(data)
}

// maxFields bounds the rows of a wide file, so that their references take about a megabyte.
const maxFields = 1 << 17

// Next returns up to limit rows, which last until the next call, or nil at the chunk's end.
func (c *Chunk) Next(limit int) (*field.Rows, error) {
	if c.file == nil || c.failure != nil {
		return nil, c.failure
	}
	if !c.checked {
		c.checked = true
		if err := c.file.text.check(c.data, c.line); err != nil {
			return nil, err
		}
	}
	c.rows.Lines = c.rows.Lines[:0]
	c.rows.Broken = c.rows.Broken[:0]
	if c.file.Format == JSON {
		c.failure = c.splitJSON(limit)
	} else {
		c.failure = c.splitDelimited(limit)
	}
	if c.rows.Len() == 0 && len(c.rows.Broken) == 0 {
		return nil, c.failure
	}
	return &c.rows, nil
}

// Visitor works on a chunk. It calls await before whatever must happen in the file's order, and
// stops if that returns false, as it does once an earlier chunk has failed.
type Visitor func(c *Chunk, await func() bool) error

// Visit shows the file's remaining chunks to a Visitor for each processor, and returns the first error in the file's order.
func (f *File) Visit(ctx context.Context, newVisitor func() Visitor) error {
	v := &visit{file: f, last: make(chan struct{})}
	close(v.last)
	var workers sync.WaitGroup
	helpers := runtime.GOMAXPROCS(0) - 1
	if f.text.Ended {
		helpers = 0
	}
	for range helpers {
		visitor := newVisitor()
		workers.Go(func() { v.work(ctx, visitor) })
	}
	v.work(ctx, newVisitor())
	workers.Wait()
	return v.err
}

type visit struct {
	file *File
	// last is closed once the latest chunk is done with. The file's lock guards it.
	last chan struct{}
	// err belongs to the chunk whose turn it is.
	err error
}

func (v *visit) work(ctx context.Context, visitor Visitor) {
	c := NewChunk()
	defer c.Release()
	for more := true; more; {
		done := make(chan struct{})
		v.file.cutting.Lock()
		before := v.last
		v.last = done
		found, err := v.file.cut(c)
		v.file.cutting.Unlock()

		await := func() bool {
			<-before
			return v.err == nil
		}
		if found {
			err = safely(visitor, c, await)
		}
		if await() {
			v.err = cmp.Or(err, context.Cause(ctx))
		}
		more = found && v.err == nil
		close(done)
	}
}

func safely(visitor Visitor, c *Chunk, await func() bool) (err error) {
	defer pgerr.Recover(&err)
	return visitor(c, await)
}

func (c *Chunk) setAside(line int64, refs []int64, err error) {
	c.rows.Broken = append(c.rows.Broken, field.BrokenRow{Line: line, Refs: slices.Clone(refs), Err: err})
}
