package wire

import (
	"bufio"
	"cmp"
	"errors"
	"net"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/xdg-go/scram"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	// bufferSize is how much output waits for more, and the size of the largest message that is not counted.
	bufferSize = 64 << 10
	// maxKeptOutput is the size past which a buffer that one large message has grown is freed.
	maxKeptOutput = 4 * bufferSize
	// farewellTime is how long a connection that is ending waits for its client to read why.
	farewellTime = 500 * time.Millisecond
)

// conn is one client's connection.
type conn struct {
	server *Server
	// raw is the socket, and stream the same under TLS if that is on.
	raw, stream net.Conn
	// vouched is set if the server itself has authenticated the client.
	vouched *Identity
	// binding identifies the certificate that the client was shown, if SCRAM can be bound to it.
	binding scram.ChannelBinding
	in      *bufio.Reader
	// body is the start of the last message that was received, and out what has yet to be sent.
	body, out []byte
	// unread is what is left of that message's body.
	unread int
	// writing, if set, yields the result of a write that a statement has not waited for.
	writing chan error
	// broken is the first failure of the stream, after which nothing is read or written.
	broken error

	// waits counts the reads and writes that are under way.
	waits atomic.Int32
	// requests counts each request's start and end, so it is odd while one runs.
	requests atomic.Uint64

	session atomic.Pointer[session.Session]
	// interruption is why another goroutine has ended the connection.
	interruption atomic.Pointer[pgerr.Error]
}

func newConn(server *Server, socket net.Conn) *conn {
	return &conn{server: server, raw: socket, stream: socket, in: bufio.NewReaderSize(socket, 16<<10)}
}

func (c *conn) serve() {
	defer func() {
		if r := recover(); r != nil {
			c.server.options.Logger.Error("connection panicked", "panic", r, "stack", string(debug.Stack()))
		}
		_ = c.stream.Close()
	}()
	s, err := c.startup()
	if s != nil {
		defer s.Close()
		c.session.Store(s)
		err = c.serveRequests(s)
	}
	if reason := c.interruption.Load(); reason != nil {
		err = reason
	}
	if fatal, ok := errors.AsType[*pgerr.Error](err); ok {
		c.broken = nil // a stream that cannot be read may still carry the reason
		_ = c.raw.SetWriteDeadline(time.Now().Add(farewellTime))
		c.sendError(fatal, "FATAL")
		_ = c.flush()
	}
}

// Interrupt implements session.Client. The deadlines wake the connection's goroutine if it waits for the client.
func (c *conn) Interrupt(reason *pgerr.Error) {
	c.interruption.CompareAndSwap(nil, reason)
	_ = c.raw.SetReadDeadline(time.Now())
	_ = c.raw.SetWriteDeadline(time.Now().Add(farewellTime))
}

// IsAwaited implements session.Client.
func (c *conn) IsAwaited() bool { return c.waits.Load() > 0 }

// fail notes that the stream can no longer be used.
func (c *conn) fail(err error) error {
	c.broken = cmp.Or(c.broken, err)
	return c.broken
}

// send buffers a message. The next flush reports a failure.
func (c *conn) send(message pgproto3.BackendMessage) {
	out, err := message.Encode(c.out)
	if err != nil {
		_ = c.fail(err)
		return
	}
	c.out = out
}

// wrote notes the result of a write.
func (c *conn) wrote(err error) {
	c.writing = nil
	if err != nil {
		// Part of a message may have gone, so not even an error can follow.
		_ = c.raw.Close()
		c.broken = err
	}
}

func (c *conn) flush() error {
	c.waits.Add(1)
	defer c.waits.Add(-1)
	if c.writing != nil {
		c.wrote(<-c.writing)
	}
	if c.broken == nil && len(c.out) > 0 {
		_, err := c.stream.Write(c.out)
		c.wrote(err)
	}
	return c.emptyOutput()
}

func (c *conn) emptyOutput() error {
	c.out = c.out[:0]
	if cap(c.out) > maxKeptOutput {
		c.out = nil
	}
	return c.broken
}

func (c *conn) flushIfFull() error {
	if len(c.out) < bufferSize {
		return c.broken
	}
	return c.flush()
}
