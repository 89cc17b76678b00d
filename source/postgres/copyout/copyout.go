// Package copyout reads the data of a COPY TO STDOUT from a PostgreSQL, as a stream of bytes.
//
// This package is part of the engine's inside and has no stable API.
package copyout

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Reader has a connection to itself until it returns io.EOF. After any other error, or if
// it is left unfinished, the connection can only be closed.
//
// It stands in for pgconn's CopyTo, which pushes each row to a writer.
type Reader struct {
	ctx      context.Context
	conn     *pgconn.PgConn
	unread   []byte
	err      error
	stopWait func() bool
}

// Start sends the statement. The reader stops waiting when ctx ends, and must be closed.
func Start(ctx context.Context, conn *pgconn.PgConn, statement string) *Reader {
	r := &Reader{ctx: ctx, conn: conn}
	socket := conn.Conn()
	r.stopWait = context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })
	conn.Frontend().SendQuery(&pgproto3.Query{String: statement})
	r.err = conn.Frontend().Flush()
	return r
}

// Read fills p unless the data ends.
func (r *Reader) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		if len(r.unread) == 0 && r.err != nil {
			return n, r.err
		}
		if len(r.unread) == 0 {
			r.unread, r.err = r.receive()
		}
		copied := copy(p[n:], r.unread)
		r.unread = r.unread[copied:]
		n += copied
	}
	return n, nil
}

func (r *Reader) receive() ([]byte, error) {
	message, err := r.conn.Frontend().Receive()
	switch message := message.(type) {
	case *pgproto3.CopyData:
		return message.Data, nil
	case *pgproto3.ErrorResponse:
		return nil, pgconn.ErrorResponseToPgError(message)
	case *pgproto3.ReadyForQuery:
		return nil, io.EOF
	}
	if err == nil {
		return nil, nil
	}
	// Whoever reads must not take a lost connection for the end of the data.
	return nil, cmp.Or(context.Cause(r.ctx), fmt.Errorf("connection lost during COPY: %s", err.Error()))
}

// Close stops watching the context.
func (r *Reader) Close() { r.stopWait() }
