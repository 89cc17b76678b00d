package load

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpgo/gpgo/sql/types"
)

// input is a file that can be read more than once. A pipe is copied to a temporary file for that.
type input struct {
	name string
	file *os.File
	size int64
	keys jsonKeys
	// release frees the decompressor of the latest reading.
	release func()
}

const stdinName = "standard input"

func openInput(path string, stdin io.Reader) (*input, error) {
	in := &input{name: path, release: func() {}}
	if path == "-" {
		in.name = stdinName
		return in, in.spool(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return in, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		in.file, in.size = file, info.Size()
		return in, nil
	}
	return in, errors.Join(in.spool(file), file.Close())
}

func (in *input) spool(r io.Reader) error {
	file, err := os.CreateTemp("", "gpgo-load-")
	if err != nil {
		return err
	}
	removeErr := os.Remove(file.Name()) // it lasts while it is open
	size, err := io.Copy(file, r)
	in.close()
	in.file, in.size = file, size
	return errors.Join(removeErr, err)
}

func (in *input) close() {
	if in.release(); in.file != nil {
		_ = in.file.Close() // it was only read
	}
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic)) // reading on reports any error
	return string(start) == magic
}

// bytes starts a reading of the uncompressed content.
func (in *input) bytes(progress func(done, total int64)) (_ *bufio.Reader, compressed bool, err error) {
	in.release()
	raw := bufio.NewReader(&meter{r: io.NewSectionReader(in.file, 0, in.size), total: in.size, report: progress})
	switch {
	case startsWith(raw, "\x1f\x8b"):
		r, err := gzip.NewReader(raw)
		return bufio.NewReader(r), true, err
	case startsWith(raw, "\x28\xb5\x2f\xfd"):
		r, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
		if err == nil {
			in.release = r.Close
		}
		return bufio.NewReader(r), true, err
	}
	return raw, false, nil
}

type meter struct {
	r           io.Reader
	done, total int64
	report      func(done, total int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.done += int64(n)
	m.report(m.done, m.total)
	return n, err
}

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
		w.buf = make([]byte, size)
	}
	n := copy(w.buf, w.text)
	for n < len(w.buf) && !w.ended {
		read, err := w.r.Read(w.buf[n:])
		if n, w.ended = n+read, errors.Is(err, io.EOF); err != nil && !w.ended {
			return fmt.Errorf("the file is damaged or cut short: %w", err)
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
