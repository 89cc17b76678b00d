package postgres

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// copyOut is the data of a COPY TO STDOUT. It is read under its connection's lock, from
// the server while it is the connection's scan, and afterwards from what has been spooled.
type copyOut struct {
	c   *connection
	ctx context.Context
	sql string
	// unread is what is left of the last message.
	unread  []byte
	spooled *tempfile.File
	rest    io.Reader
	// err is io.EOF after the last message, or else why there are no more.
	err error
}

// startCopy sends a COPY, once the given settings hold the values that it reads. A COPY takes no parameters itself.
func (r *Remote) startCopy(ctx context.Context, q *query) (out *copyOut, _ error) {
	err := r.use(ctx, func(c *connection) error {
		if err := c.beginStep(ctx); err != nil {
			return err
		}
		if len(q.values) > 0 {
			if _, err := c.query(ctx, q.setup(), q.values...); err != nil {
				return c.endStep(err)
			}
		}
		sql := "COPY (" + q.text + ") TO STDOUT (FORMAT binary)"
		err := c.call(ctx, sql, func(context.Context) error {
			c.conn.Frontend().SendQuery(&pgproto3.Query{String: sql})
			return c.conn.Frontend().Flush()
		})
		if err != nil {
			return c.endStep(err)
		}
		out = &copyOut{c: c, ctx: ctx, sql: q.text}
		c.scan = out
		return nil
	})
	return out, err
}

func (o *copyOut) Read(p []byte) (int, error) {
	if err := o.c.lock(o.ctx); err != nil {
		return 0, err
	}
	defer o.c.unlock()
	if o.rest != nil {
		return o.rest.Read(p)
	}
	return o.receive(o.ctx, p)
}

// receive fills p from the server's messages.
func (o *copyOut) receive(ctx context.Context, p []byte) (n int, _ error) {
	if o.err != nil {
		return 0, o.err
	}
	var failure error
	ended := false
	stop := o.c.watch(ctx)
	for n < len(p) && !ended {
		if len(o.unread) == 0 {
			ended, failure = o.nextMessage()
		}
		copied := copy(p[n:], o.unread)
		o.unread = o.unread[copied:]
		n += copied
	}
	stop()
	if ended {
		o.finish(o.c.failure(ctx, o.sql, failure))
	}
	return n, o.err
}

// nextMessage receives one of data, or else all that are left.
func (o *copyOut) nextMessage() (ended bool, failure error) {
	for {
		message, err := o.c.conn.ReceiveMessage(context.Background())
		if err != nil {
			return true, err
		}
		switch m := message.(type) {
		case *pgproto3.CopyData:
			o.unread = m.Data
			return false, nil
		case *pgproto3.ErrorResponse:
			failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return true, failure
		}
	}
}

// finish frees the connection once the server has sent all.
func (o *copyOut) finish(failure error) {
	o.c.scan = nil
	o.err = cmp.Or(o.c.endStep(failure), io.EOF)
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// spool frees the connection for another user, whose context it takes. That user's cancellation fails the scan too.
func (o *copyOut) spool(ctx context.Context) error {
	spooled, err := tempfile.Copy(o.c.remote.TempDir, readerFunc(func(p []byte) (int, error) { return o.receive(ctx, p) }))
	if err != nil {
		o.abandon()
		o.err = err
		return context.Cause(ctx)
	}
	o.spooled = spooled
	section, err := spooled.Section()
	o.err = err
	if err == nil {
		o.rest = section
	}
	return nil
}

// abandon stops the COPY, if it is still under way.
func (o *copyOut) abandon() {
	if o.c.scan != o {
		return
	}
	conn := o.c.conn
	cancelStatement(conn)
	var failure error
	for ended := false; !ended; {
		ended, failure = o.nextMessage()
	}
	_ = conn.Conn().SetDeadline(time.Time{})
	o.unread = nil
	stopped := pgerr.New(pgerr.QueryCanceled, `the scan on server "%s" was stopped`, o.c.remote.Server)
	o.finish(cmp.Or(o.c.failure(context.Background(), o.sql, failure), error(stopped)))
}

func (o *copyOut) close() {
	o.c.lockUninterruptibly()
	defer o.c.unlock()
	o.abandon()
	if o.spooled != nil {
		_ = o.spooled.Close() // it has no name
	}
}
