package wire

import (
	"bytes"
	"context"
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
func (c *conn) CopyIn(ctx context.Context, binary bool, columns int) (io.Reader, error) {
	overall, byColumn := copyFormats(binary, columns)
	c.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: byColumn})
	if c.flush() != nil {
		return nil, errClientLost()
	}
	return &copyReader{ctx: ctx, conn: c}, nil
}

// copyReader joins CopyData messages, which may split the data anywhere. It can be
// stopped within a message, whose rest the connection then skips.
type copyReader struct {
	ctx  context.Context
	conn *conn
	err  error
}

func (r *copyReader) Read(p []byte) (int, error) {
	c := r.conn
	for c.unread == 0 && r.err == nil {
		r.err = r.nextMessage()
	}
	if r.err == nil {
		r.err = c.awaitInput(r.ctx, 1)
	}
	if r.err != nil {
		return 0, r.err
	}
	n, err := c.in.Read(p[:min(len(p), c.unread)])
	c.unread -= n
	return n, err
}

// nextMessage reads up to the data of the next message, and returns io.EOF after the last.
func (r *copyReader) nextMessage() error {
	c := r.conn
	if err := r.awaitMessage(); err != nil {
		return err
	}
	kind, err := c.receiveKind()
	if err != nil {
		return errClientLost()
	}
	var body []byte
	if kind == copyDataMessage {
		err = c.receiveLength(messageLimit(kind))
	} else {
		body, err = c.receiveSmall()
	}
	if err != nil {
		return errClientLost()
	}
	switch kind {
	case copyDataMessage:
		return nil
	case copyDoneMessage:
		return io.EOF
	case copyFailMessage:
		return pgerr.New(pgerr.QueryCanceled, "COPY from stdin failed: %s", bytes.TrimRight(body, "\x00"))
	case flushMessage, syncMessage:
		return nil // a driver sends them after Execute, before it knows that the statement is a COPY
	}
	return c.fail(violation("unexpected message type 0x%02X during COPY from stdin", kind))
}

// awaitMessage waits, unless the statement is stopped, for as much of a message as nextMessage reads.
func (r *copyReader) awaitMessage() error {
	const headerSize = 1 + lengthSize
	if err := r.conn.awaitInput(r.ctx, headerSize); err != nil {
		return err
	}
	header, _ := r.conn.in.Peek(headerSize)
	size := bodySize(header[1:])
	if header[0] == copyDataMessage || size > maxSmallMessage {
		return nil
	}
	return r.conn.awaitInput(r.ctx, headerSize+size)
}

// CopyOut implements session.Client. Clients expect each row in a Write of its own.
func (c *conn) CopyOut(ctx context.Context, binary bool, columns int) io.WriteCloser {
	overall, byColumn := copyFormats(binary, columns)
	c.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: byColumn})
	return &copyWriter{ctx: ctx, conn: c}
}

type copyWriter struct {
	ctx     context.Context
	conn    *conn
	message pgproto3.CopyData
}

func (w *copyWriter) Write(p []byte) (int, error) {
	w.message.Data = p
	w.conn.send(&w.message)
	if err := w.conn.flushResults(w.ctx); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *copyWriter) Close() error {
	w.conn.send(&pgproto3.CopyDone{})
	return nil
}
