package session

import (
	"context"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// interrupts carries a cancellation, from any goroutine, to the command that is running.
type interrupts struct {
	mu sync.Mutex
	// busy is set while a command runs. At other times a cancellation does nothing.
	busy bool
	// terminated is set once the session is to end, and stops every later command too.
	terminated bool
	// ctx serves one command after another, until cancelCommand ends it.
	ctx           context.Context
	cancelCommand context.CancelCauseFunc
	// cancelPlan is set while the command waits for the rows of a plan, which has a context of its own.
	cancelPlan context.CancelCauseFunc
	// catcher is the innermost block of a routine that handles a cancellation, or nil.
	catcher *catcher
}

type catcher struct {
	cancel context.CancelCauseFunc
	// caught is the cause of the cancellation that it has had. A second one is not its to catch.
	caught error
	// outerPlan is the cancelPlan of the statement that called the routine.
	outerPlan context.CancelCauseFunc
	outer     *catcher
}

// catch implements frame.Host.CatchCancel.
func (i *interrupts) catch(cancel context.CancelCauseFunc) (release func(handled bool)) {
	i.mu.Lock()
	defer i.mu.Unlock()
	c := &catcher{cancel: cancel, outerPlan: i.cancelPlan, outer: i.catcher}
	i.catcher, i.cancelPlan = c, nil
	return func(handled bool) {
		i.mu.Lock()
		i.catcher, i.cancelPlan = c.outer, c.outerPlan
		i.mu.Unlock()
		if c.caught != nil && !handled {
			i.interrupt(c.caught)
		}
	}
}

// beginCommand returns the context that a cancellation ends from now until endCommand.
func (i *interrupts) beginCommand() context.Context {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.busy = true
	if i.ctx == nil || i.ctx.Err() != nil {
		i.ctx, i.cancelCommand = context.WithCancelCause(context.Background())
	}
	if i.terminated {
		i.cancelCommand(context.Canceled)
	}
	return i.ctx
}

// cause returns why the running command should stop, if it should.
func (i *interrupts) cause() error {
	i.mu.Lock()
	defer i.mu.Unlock()
	return context.Cause(i.ctx)
}

func (i *interrupts) endCommand() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.busy = false
}

// await makes a plan share the command's fate, in place of the previous one. Either may be nil.
func (i *interrupts) await(cancel context.CancelCauseFunc) (previous context.CancelCauseFunc) {
	i.mu.Lock()
	defer i.mu.Unlock()
	previous = i.cancelPlan
	i.cancelPlan = cancel
	if cancel != nil && i.ctx.Err() != nil {
		cancel(context.Cause(i.ctx))
	}
	return previous
}

func (i *interrupts) interrupt(cause error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.cancelPlan != nil {
		i.cancelPlan(cause)
	}
	for c := i.catcher; c != nil; c = c.outer {
		if c.caught == nil && !i.terminated {
			c.caught = cause
			c.cancel(cause)
			return
		}
		if c.outerPlan != nil {
			c.outerPlan(cause)
		}
	}
	if i.busy {
		i.cancelCommand(cause)
	}
}

func (i *interrupts) terminate() {
	i.mu.Lock()
	i.terminated = true
	i.mu.Unlock()
	i.interrupt(context.Canceled)
}

// limitTime interrupts a statement after the given time, unless that is zero or stop is called first.
func (i *interrupts) limitTime(limit time.Duration) (stop func()) {
	if limit == 0 {
		return func() {}
	}
	fired := make(chan struct{})
	timer := time.AfterFunc(limit, func() {
		i.interrupt(pgerr.New(pgerr.QueryCanceled, "canceling statement due to statement timeout"))
		close(fired)
	})
	return func() {
		if !timer.Stop() {
			<-fired // or it could hit the next command
		}
	}
}

// withCancelReason returns err as the client gets it: a cancellation says who or what asked for it.
func withCancelReason(ctx context.Context, err error) *pgerr.Error {
	e := pgerr.From(err)
	if cause := context.Cause(ctx); cause != nil && e.Code == pgerr.QueryCanceled {
		return pgerr.From(cause)
	}
	return e
}

// startStatementTimeout applies statement_timeout until stop is called.
func (s *Session) startStatementTimeout() (stop func()) {
	return s.interrupts.limitTime(s.settings.Current().StatementTimeout)
}

// Cancel stops the running statement, if there is one.
func (s *Session) Cancel() { s.interrupts.interrupt(context.Canceled) }

// Terminate ends the session, for the given reason.
func (s *Session) Terminate(reason *pgerr.Error) {
	s.client.Interrupt(reason)
	s.interrupts.terminate()
}

// IdleLimit returns how long the client may now stay silent, or zero, and the error if it takes longer.
func (s *Session) IdleLimit() (time.Duration, *pgerr.Error) {
	values := s.settings.Current()
	inTransaction := s.transactions.current != nil
	switch {
	case !inTransaction && values.IdleTimeout > 0:
		return values.IdleTimeout, pgerr.New(pgerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	case inTransaction && values.IdleInTransactionTimeout > 0:
		reason := pgerr.New(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
		return values.IdleInTransactionTimeout, reason
	}
	return 0, nil
}

// ErrShutdown is what a session is told when the server or an administrator ends it.
func ErrShutdown() *pgerr.Error {
	return pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")
}
