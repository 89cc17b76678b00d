package tabular

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// MaxRow is the most bytes of a row.
const MaxRow = 256 << 20

// Text is a window on a text, with the part that has been read and not yet used.
type Text struct {
	Unread []byte
	// Line is that of the first unread byte.
	Line int64
	// Ended is set once nothing follows Unread.
	Ended bool

	r          io.Reader
	buffer     []byte
	transcoded bool
	spell      infer.Speller
	reserve    func(bytes int) error
}

// NewText turns bytes into text by their byte order mark, or else by the options' encoding.
func NewText(r *bufio.Reader, o Options) (*Text, error) {
	t := &Text{r: r, Line: 1, spell: o.Spell, reserve: o.Reserve, transcoded: startsWith(r, "\xff\xfe") || startsWith(r, "\xfe\xff")}
	var decoder transform.Transformer = transform.Nop
	if o.Encoding != "" {
		named, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "%s is not known", o.Spell("encoding", o.Encoding))
		}
		if named != unicode.UTF8 {
			decoder = named.NewDecoder()
			t.transcoded = true
		}
	}
	if t.transcoded || startsWith(r, "\ufeff") {
		t.r = transform.NewReader(r, unicode.BOMOverride(decoder))
	}
	return t, t.Fill()
}

// Fill reads more, and moves Unread.
func (t *Text) Fill() (err error) {
	t.buffer, err = t.readMore(append(t.buffer[:0], t.Unread...))
	t.Unread = t.buffer
	return err
}

// chunkBytes is the usual size of a chunk, which the processor's cache holds.
const chunkBytes = 512 << 10

// readMore appends to the start of some rows. It reads more each time, so that a long row is searched only a few times.
func (t *Text) readMore(data []byte) ([]byte, error) {
	if len(data) >= MaxRow {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "line %d: a row is longer than %d MB; is a quote unclosed?", t.Line, MaxRow>>20)
	}
	if t.reserve != nil && len(data) > chunkBytes {
		if err := t.reserve(min(2*len(data), MaxRow)); err != nil {
			e := pgerr.From(err)
			e.Message = fmt.Sprintf("line %d: %s", t.Line, e.Message)
			return nil, e
		}
	}
	const firstBytes = 16 << 10 // which is all that a small file costs
	for want := min(max(chunkBytes, 2*len(data)), MaxRow); len(data) < want && !t.Ended; {
		if cap(data)-len(data) <= csv.Lookahead {
			size := want
			if len(data) == 0 {
				size = firstBytes
			}
			// Those who split the rows append the fields that they rewrite.
			data = append(make([]byte, 0, size+min(size, chunkBytes)/4+csv.Lookahead), data...)
		}
		n, err := t.r.Read(data[len(data):min(want, cap(data)-csv.Lookahead)])
		data = data[:len(data)+n]
		t.Ended = errors.Is(err, io.EOF)
		if err != nil && !t.Ended {
			return nil, codec.Damaged(err)
		}
	}
	if t.Ended {
		data = bytes.TrimSuffix(data, []byte("\x1a")) // with which DOS ends a text
	}
	return data, nil
}

// check refuses some lines, of which the first has the given number, unless they are text.
func (t *Text) check(lines []byte, first int64) error {
	hasUndecoded := t.transcoded && bytes.Contains(lines, []byte("\ufffd"))
	if types.CheckUTF8(lines) == nil && !hasUndecoded {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(lines[at:])
		if r == 0 || r == utf8.RuneError && (size == 1 || t.transcoded) {
			break
		}
		at += size
	}
	problem := "line %d has bytes that do not fit the encoding; name the right one with %s"
	if lines[at] == 0 {
		problem = "line %d has a NUL byte, which text cannot hold; if the file is UTF-16, say so with %s"
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, problem, first+csv.CountLines(lines[:at]), t.spell("encoding", ""))
}

// startsBlank reports whether the next line is empty.
func (t *Text) startsBlank() bool {
	return len(t.Unread) > 1 && (t.Unread[0] == '\n' || t.Unread[0] == '\r')
}

// skipLine passes over a line, or returns io.EOF.
func (t *Text) skipLine() error {
	for len(t.Unread) > 0 || !t.Ended {
		end := bytes.IndexAny(t.Unread, "\r\n")
		if end < 0 {
			end = len(t.Unread)
		}
		if end+2 < len(t.Unread) || t.Ended { // or else the line, or its end, may go on
			t.Unread = bytes.TrimPrefix(bytes.TrimPrefix(t.Unread[end:], []byte("\r")), []byte("\n"))
			t.Line++
			return nil
		}
		if err := t.Fill(); err != nil {
			return err
		}
	}
	return io.EOF
}
