package wire

import (
	"bytes"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func copyFormats(binary bool, columns int) (overall byte, byColumn []uint16) {
	overall = pgproto3.TextFormat
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// CopyIn implements session.Client.
func (c *conn) CopyIn(binary bool, columns int) (io.Reader, error) {
	overall, byColumn := copyFormats(binary, columns)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: byColumn})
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
		r.pending, r.err = r.receive()
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, r.err
}

// receive returns the data of the next message, or io.EOF after the last.
func (r *copyReader) receive() ([]byte, error) {
	kind, body, err := r.conn.receive(r.conn.messageLimit)
	if err != nil {
		return nil, errClientLost()
	}
	switch kind {
	case copyDataMessage:
		return body, nil
	case copyDoneMessage:
		return nil, io.EOF
	case copyFailMessage:
		return nil, pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", bytes.TrimRight(body, "\x00"))
	case flushMessage, syncMessage:
		return nil, nil // a driver sends them after Execute, before it knows that the statement is a COPY
	}
	return nil, r.conn.fail(violation("unexpected message type 0x%02X during COPY from stdin", kind))
}

// CopyOut implements session.Client. Clients expect each row in a Write of its own.
func (c *conn) CopyOut(binary bool, columns int) io.WriteCloser {
	overall, byColumn := copyFormats(binary, columns)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: byColumn})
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
