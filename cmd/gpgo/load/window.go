package load

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/sql/types"
)

// decode turns bytes into text by their byte order mark, or else the named encoding.
func decode(r *bufio.Reader, encoding string) (*window, error) {
	var decoder transform.Transformer = transform.Nop
	w := &window{line: 1, transcoded: startsWith(r, "\xff\xfe") || startsWith(r, "\xfe\xff")}
	if encoding != "" {
		named, err := htmlindex.Get(encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %s is not known", encoding)
		}
		if named != unicode.UTF8 {
			decoder, w.transcoded = named.NewDecoder(), true
		}
	}
	w.r = transform.NewReader(r, unicode.BOMOverride(decoder))
	return w, w.fill()
}

// window is the part of a text that has been read and not yet used.
type window struct {
	r          io.Reader
	buf, text  []byte
	line       int // at the start of text
	ended      bool
	transcoded bool
}

const (
	windowSize = 1 << 20
	maxRecord  = 256 << 20
)

// fill reads more, and moves the text.
func (w *window) fill() error {
	if len(w.text) > maxRecord {
		return fmt.Errorf("line %d: a row is longer than %d MB; is a quote unclosed?", w.line, maxRecord>>20)
	}
	if size := max(windowSize, 2*len(w.text)); size > len(w.buf) {
		// The splitter appends the fields that it unquotes, which may be as long as the text.
		w.buf = make([]byte, size, 2*size+csv.Lookahead)
	}
	n := copy(w.buf, w.text)
	for n < len(w.buf) && !w.ended {
		read, err := w.r.Read(w.buf[n:])
		if n, w.ended = n+read, errors.Is(err, io.EOF); err != nil && !w.ended {
			return errDamaged(err)
		}
	}
	w.text = w.buf[:n]
	return nil
}

// take uses up the text's first bytes, which span some lines, and refuses them unless they are text.
func (w *window) take(size, lines int) error {
	taken := w.text[:size]
	if types.CheckUTF8(taken) != nil || w.transcoded && bytes.Contains(taken, []byte("\ufffd")) {
		if bytes.IndexByte(taken, 0) >= 0 {
			return fmt.Errorf("line %d has a NUL byte, which text cannot hold; if the file is UTF-16, say so with --encoding", w.line)
		}
		return fmt.Errorf("line %d has bytes that do not fit the encoding; name the right one with --encoding", w.line)
	}
	w.text, w.line = w.text[size:], w.line+lines
	return nil
}

// lineEnd returns the length of the line end that text starts with.
func lineEnd(text []byte) int {
	if bytes.HasPrefix(text, []byte("\r\n")) {
		return 2
	}
	return min(len(text), 1)
}

// nextLine takes a line, which lasts until the window next moves, or returns io.EOF.
func (w *window) nextLine() ([]byte, error) {
	for len(w.text) > 0 || !w.ended {
		end := bytes.IndexAny(w.text, "\r\n")
		if end < 0 {
			end = len(w.text)
		}
		if end+1 < len(w.text) || w.ended { // or else the line, or its end, may go on
			line := w.text[:end]
			return line, w.take(end+lineEnd(w.text[end:]), 1)
		}
		if err := w.fill(); err != nil {
			return nil, err
		}
	}
	return nil, io.EOF
}
