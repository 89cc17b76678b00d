package wire

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// This file lets a statement be stopped while it waits for its client.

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
