package wire

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// maxSmallMessage bounds messages that hold no user data, and all before authentication.
	maxSmallMessage = 10_000
	// lengthSize is the bytes of a message's length, which counts them too.
	lengthSize = 4
)

// messageLimit returns the greatest size of a message of the given kind, once a client has authenticated.
func messageLimit(kind byte) int {
	switch kind {
	case queryMessage, parseMessage, bindMessage, functionCallMessage, copyDataMessage:
		return vector.MaxBytes
	}
	return maxSmallMessage
}

// receiveKind starts the next message, and skips what is unread of the last.
func (c *conn) receiveKind() (byte, error) {
	if c.broken != nil {
		return 0, c.broken
	}
	if reason := c.interruption.Load(); reason != nil {
		return 0, c.fail(reason)
	}
	c.waits.Add(1)
	defer c.waits.Add(-1)
	if _, err := c.in.Discard(c.unread); err != nil {
		return 0, c.fail(err)
	}
	c.unread = 0
	kind, err := c.in.ReadByte()
	if err != nil {
		return 0, c.fail(err)
	}
	return kind, nil
}

// receiveLength leaves a message's body unread. A start-up packet begins here.
func (c *conn) receiveLength(limit int) error {
	var length [lengthSize]byte
	if err := c.read(length[:]); err != nil {
		return err
	}
	size := bodySize(length[:])
	if size < 0 || size > limit {
		return c.fail(violation("invalid message length").Detail("Such a message may have at most %d bytes.", limit))
	}
	c.unread = size
	return nil
}

func bodySize(length []byte) int { return int(int32(binary.BigEndian.Uint32(length))) - lengthSize }

func (c *conn) read(p []byte) error {
	c.waits.Add(1)
	defer c.waits.Add(-1)
	if _, err := io.ReadFull(c.in, p); err != nil {
		return c.fail(err)
	}
	return nil
}

// receiveStart reads up to bufferSize bytes of a body. They last until the next call.
func (c *conn) receiveStart() ([]byte, error) {
	size := min(c.unread, bufferSize)
	c.body = slices.Grow(c.body[:0], size)[:size]
	c.unread -= size
	return c.body, c.read(c.body)
}

// receiveSmall reads a message that holds no user data, from its length on.
func (c *conn) receiveSmall() ([]byte, error) {
	if err := c.receiveLength(maxSmallMessage); err != nil {
		return nil, err
	}
	return c.receiveStart()
}

// receiveRequest reads the next message, or the start of a large one. The session is idle if it follows ReadyForQuery.
func (c *conn) receiveRequest(s *session.Session, idle bool) (kind byte, start []byte, err error) {
	if idle {
		defer c.limitIdleTime(s)()
		c.notifyUntilRequest(s)
	}
	if kind, err = c.receiveKind(); err != nil {
		return 0, nil, err
	}
	if err := c.receiveLength(messageLimit(kind)); err != nil {
		return 0, nil, err
	}
	start, err = c.receiveStart()
	return kind, start, err
}

// receiveRest completes a request's body, if that is of any use. A large one gets a buffer of its own, which
// the session reserves only now, so that a false length costs nothing. If it cannot, the rest stays unread.
func (c *conn) receiveRest(s *session.Session, kind byte, start []byte, idle bool) ([]byte, error) {
	isSQL := kind == queryMessage || kind == parseMessage
	if c.unread == 0 || !isSQL && kind != bindMessage {
		return start, nil
	}
	size := len(start) + c.unread
	if err := s.ReserveMessage(size, isSQL); err != nil {
		return nil, err
	}
	if idle {
		defer c.limitIdleTime(s)()
	}
	body := make([]byte, size)
	copy(body, start)
	c.unread = 0
	return body, c.read(body[len(start):])
}

// limitIdleTime applies the timeouts for idle sessions until stop is called.
func (c *conn) limitIdleTime(s *session.Session) (stop func()) {
	limit, reason := s.IdleLimit()
	if limit == 0 {
		return func() {}
	}
	timer := time.AfterFunc(limit, func() { c.Interrupt(reason) })
	return func() { timer.Stop() }
}
