package wire

import (
	"context"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// This file lets a statement be stopped while it waits for its client, and stops one whose client has gone.

// awaitInput waits until some bytes are buffered, or a statement's context ends. It consumes nothing.
func (c *conn) awaitInput(ctx context.Context, bytes int) error {
	if err := pgerr.Interrupted(ctx); err != nil || c.in.Buffered() >= bytes {
		return err
	}
	c.waits.Add(1)
	defer c.waits.Add(-1)
	woken := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = c.raw.SetReadDeadline(time.Now())
		close(woken)
	})
	_, err := c.in.Peek(bytes)
	if !stop() {
		<-woken
		_ = c.raw.SetReadDeadline(time.Time{})
		if reason := c.interruption.Load(); reason != nil {
			c.Interrupt(reason) // whose deadline that may have been
		}
		return pgerr.Interrupted(ctx)
	}
	if err != nil {
		_ = c.fail(err)
		return errClientLost()
	}
	return nil
}

// flushResults is flushIfFull for a statement.
func (c *conn) flushResults(ctx context.Context) error {
	if c.broken == nil && len(c.out) < bufferSize {
		return nil
	}
	return c.Flush(ctx)
}

// Flush implements session.Client. If the statement is stopped while the client does
// not read, the write goes on without it: TLS could not resume one that timed out.
func (c *conn) Flush(ctx context.Context) error {
	if c.broken == nil {
		if err := c.awaitWrite(ctx); err != nil {
			return err
		}
		out := c.out
		result := make(chan error, 1)
		c.out = nil
		c.writing = result
		go func() {
			_, err := c.stream.Write(out)
			result <- err
		}()
		if err := c.awaitWrite(ctx); err != nil {
			return err
		}
		c.out = out
		_ = c.emptyOutput()
	}
	if c.broken != nil {
		return errClientLost()
	}
	return nil
}

func (c *conn) awaitWrite(ctx context.Context) error {
	if c.writing != nil {
		c.waits.Add(1)
		defer c.waits.Add(-1)
		select {
		case err := <-c.writing:
			c.wrote(err)
		case <-ctx.Done():
		}
	}
	return pgerr.Interrupted(ctx)
}

// hangUpInterval is how often the server looks for requests whose clients have gone.
const hangUpInterval = 250 * time.Millisecond

// watchForHangUps runs until the server closes. A request is looked at once it has
// run for a whole interval, so a short one completes even if its client does not wait.
func (s *Server) watchForHangUps() {
	ticker := time.NewTicker(hangUpInterval)
	defer ticker.Stop()
	for {
		select {
		case <-s.closing:
			return
		case <-ticker.C:
		}
		s.mu.Lock()
		for c, before := range s.conns {
			now := c.requests.Load()
			s.conns[c] = now
			if now == before && now%2 == 1 && c.hasHungUp() {
				c.session.Load().Terminate(pgerr.From(errClientLost()))
			}
		}
		s.mu.Unlock()
	}
}

// hasHungUp reports whether the client has closed its end of the socket.
func (c *conn) hasHungUp() (closed bool) {
	socket, ok := c.raw.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			polled := []unix.PollFd{{Fd: int32(fd), Events: hangUpEvent}}
			_, err := unix.Poll(polled, 0)
			closed = err == nil && polled[0].Revents&(hangUpEvent|unix.POLLHUP|unix.POLLERR) != 0
		})
	}
	return closed || err != nil
}
