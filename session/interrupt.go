package session

import (
	"context"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// interruptible is what a cancellation stops. Session.mu guards it.
type interruptible struct {
	// busy is set while a command runs. At other times a cancellation does nothing.
	busy bool
	// command ends Session.ctx, which serves one command after another until then.
	command context.CancelCauseFunc
	// execution is set while the command waits for a plan's rows. A plan has a
	// context of its own, as a cursor's must survive the cancelling of another statement.
	execution context.CancelCauseFunc
}

func (s *Session) setBusy(busy bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.busy = busy
	if s.running.command == nil || s.ctx.Err() != nil {
		s.ctx, s.running.command = context.WithCancelCause(context.Background())
	}
}

// awaitExecution makes a plan share the command's fate, until it is called with nil.
func (s *Session) awaitExecution(cancel context.CancelCauseFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running.execution = cancel
	if cancel != nil && s.ctx.Err() != nil {
		cancel(context.Cause(s.ctx))
	}
}

func (s *Session) interrupt(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running.busy {
		s.running.command(cause)
	}
	if s.running.execution != nil {
		s.running.execution(cause)
	}
}

// Cancel stops the running statement, if there is one.
func (s *Session) Cancel() { s.interrupt(context.Canceled) }

// Terminate ends the session, for the given reason.
func (s *Session) Terminate(reason *pgerr.Error) {
	s.client.Interrupt(reason)
	s.Cancel()
}

// limitTime starts statement_timeout for a statement, until the returned function is called.
func (s *Session) limitTime() (stop func()) {
	limit := s.values().StatementTimeout
	if limit == 0 {
		return func() {}
	}
	fired := make(chan struct{})
	timer := time.AfterFunc(limit, func() {
		s.interrupt(pgerr.New(pgerr.QueryCanceled, "canceling statement due to statement timeout"))
		close(fired)
	})
	return func() {
		if !timer.Stop() {
			<-fired // or it could hit the next command
		}
	}
}

// IdleLimit returns how long the client may now stay silent, or zero, and the error if it takes longer.
func (s *Session) IdleLimit() (time.Duration, *pgerr.Error) {
	switch v := s.values(); {
	case s.txn == nil && v.IdleTimeout > 0:
		return v.IdleTimeout, pgerr.New(pgerr.IdleSessionTimeout, "terminating connection due to idle-session timeout")
	case s.txn != nil && v.IdleInTransactionTimeout > 0:
		return v.IdleInTransactionTimeout, pgerr.New(pgerr.IdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout")
	}
	return 0, nil
}

// ErrShutdown is what a session is told when the server or an administrator ends it.
func ErrShutdown() *pgerr.Error {
	return pgerr.New(pgerr.AdminShutdown, "terminating connection due to administrator command")
}
