package wire

import (
	"bytes"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// CopyIn implements session.Client.
func (c *conn) CopyIn(binary bool, columns int) (io.Reader, error) {
	format := vector.Bit(binary)
	c.send(&pgproto3.CopyInResponse{OverallFormat: byte(format), ColumnFormatCodes: slices.Repeat([]uint16{uint16(format)}, columns)})
	if c.flush() != nil {
		return nil, errClientLost()
	}
	return &copyReader{conn: c}, nil
}

// copyReader joins CopyData messages, which may split the data anywhere.
type copyReader struct {
	conn    *conn
	pending []byte
	err     error
}

func (r *copyReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 && r.err == nil {
		switch kind, body, err := r.conn.receive(r.conn.messageLimit); {
		case err != nil:
			r.err = errClientLost()
		case kind == copyDataMessage:
			r.pending = body
		case kind == copyDoneMessage:
			r.err = io.EOF
		case kind == copyFailMessage:
			r.err = pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", bytes.TrimRight(body, "\x00"))
		case kind != flushMessage && kind != syncMessage:
			r.err = r.conn.fail(violation("unexpected message type 0x%02X during COPY from stdin", kind))
		}
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, r.err
}

// CopyOut implements session.Client. Clients expect each row in a Write of its own.
func (c *conn) CopyOut(binary bool, columns int) io.WriteCloser {
	format := vector.Bit(binary)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: byte(format), ColumnFormatCodes: slices.Repeat([]uint16{uint16(format)}, columns)})
	return &copyWriter{conn: c}
}

type copyWriter struct {
	conn    *conn
	message pgproto3.CopyData
}

func (w *copyWriter) Write(p []byte) (int, error) {
	w.message.Data = p
	w.conn.send(&w.message)
	if w.conn.flushIfFull() != nil {
		return 0, errClientLost()
	}
	return len(p), nil
}

func (w *copyWriter) Close() error {
	w.conn.send(&pgproto3.CopyDone{})
	return nil
}
