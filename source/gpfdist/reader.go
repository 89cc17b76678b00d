package gpfdist

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// Dialect is what the server must know to cut blocks of whole rows, and to drop each file's header.
type Dialect struct {
	CSV, Header   bool
	Escape, Quote byte
	// Newline is 1 for LF, 2 for CR, 3 for CRLF, and zero if it is not known.
	Newline int
}

// Reader reads the files of a location, one after another.
type Reader struct {
	// Name is that of the present file, and FirstLine that of its first row.
	Name      string
	FirstLine int64

	*session
	ctx    context.Context
	body   io.Closer
	in     *bufio.Reader
	framed bool
	header bool

	// block is the last that was announced, of which left bytes are unread.
	block block
	left  int64
	// begun is set once there is a present file, pending while the block is the next file's first, and ended after the last.
	begun, pending, ended bool
}

// block is what the frames before some data say of it.
type block struct {
	file string
	line int64
}

// Open asks for a location's rows.
func Open(ctx context.Context, location string, d Dialect) (*Reader, error) {
	s, err := newSession(location)
	if err != nil {
		return nil, err
	}
	response, err := s.request(ctx, http.MethodGet, nil, map[string]string{
		"X-GP-PROTO":  "1",
		"X-GP-CSVOPT": fmt.Sprintf("m%dx%3dq%3dn%dh%d", vector.Bit(d.CSV), d.Escape, d.Quote, d.Newline, vector.Bit(d.Header)),
	})
	if err != nil {
		return nil, err
	}
	return newReader(ctx, s, response.Body, response.Header.Get("X-GP-PROTO") == "1", d.Header), nil
}

func newReader(ctx context.Context, s *session, body io.ReadCloser, framed, header bool) *Reader {
	return &Reader{session: s, ctx: ctx, body: body, in: bufio.NewReader(body), framed: framed, header: header}
}

// Close ends the response.
func (r *Reader) Close() { _ = r.body.Close() }

// NextFile moves on once Read has returned io.EOF, and reports whether there was another file.
func (r *Reader) NextFile() (found bool, _ error) {
	if r.framed && !r.begun {
		if err := r.nextBlock(); err != nil {
			return false, err
		}
	}
	if r.ended {
		return false, nil
	}
	r.begun = true
	r.pending = false
	r.Name = r.location
	if r.block.file != "" {
		r.Name += " [" + r.block.file + "]"
	}
	r.FirstLine = max(r.block.line, int64(1+vector.Bit(r.header)))
	return true, nil
}

// Read yields the rows of the present file.
func (r *Reader) Read(p []byte) (int, error) {
	if r.framed && r.left == 0 && !r.ended {
		if err := r.nextBlock(); err != nil {
			return 0, err
		}
	}
	if r.ended || r.pending {
		return 0, io.EOF
	}
	if r.framed {
		p = p[:min(int64(len(p)), r.left)]
	}
	n, err := r.in.Read(p)
	r.left -= int64(n)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF) && !r.framed:
		r.ended = true
		return n, io.EOF
	}
	return n, r.failure(r.ctx, err)
}

// maxNote is the most bytes of a frame other than data.
const maxNote = 64 << 10

// nextBlock reads frames up to the next data. Each is a type, a length and a body.
func (r *Reader) nextBlock() error {
	before := r.block.file
	for {
		var head [5]byte
		if _, err := io.ReadFull(r.in, head[:]); err != nil {
			return r.failure(r.ctx, err)
		}
		kind, length := head[0], int64(binary.BigEndian.Uint32(head[1:]))
		if kind == 'D' {
			r.left = length
			r.ended = length == 0
			r.pending = r.block.file != before
			return nil
		}
		isNumber := kind == 'L' || kind == 'O'
		if isNumber && length != 8 || !isNumber && kind != 'F' && kind != 'E' || length > maxNote {
			return pgerr.New(pgerr.ProtocolViolation, `gpfdist sent an invalid frame for "%s"`, r.location)
		}
		note := make([]byte, length)
		if _, err := io.ReadFull(r.in, note); err != nil {
			return r.failure(r.ctx, err)
		}
		switch kind {
		case 'E':
			return pgerr.New(pgerr.IOError, `gpfdist failed on "%s": %s`, r.location, printable(string(note)))
		case 'F':
			r.block.file = printable(string(note))
		case 'L':
			r.block.line = int64(binary.BigEndian.Uint64(note))
		}
	}
}
