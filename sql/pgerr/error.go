// Package pgerr is the one error type that reaches clients: a SQLSTATE, a
// message and PostgreSQL's optional fields.
//
// A message is a lower-case fragment with no period; detail and hint are
// sentences. Where PostgreSQL has the same condition, its wording is used.
//
// This package is part of the engine's inside and has no stable API.
package pgerr

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"unicode/utf8"
)

// Error is a failure, or a notice, as the protocol reports it.
type Error struct {
	Code       Code
	Severity   string // empty means ERROR
	Message    string
	DetailText string
	HintText   string
	Context    string // where it happened, such as a line of COPY
	// Offset is the 1-based byte offset in the statement's text, or 0.
	Offset int
	// Query is a function's statement that failed, and QueryPosition the 1-based place in it, in characters.
	Query         string
	QueryPosition int

	Schema, Table, Column, DataType, Constraint, Routine string

	// Stack is where a panic happened. It is for the log, not for the client.
	Stack string

	cause error
}

// New returns an error with a formatted message. A %w verb sets its cause.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Unsupported refuses the named feature with 0A000.
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// Internal reports a bug in gpgo.
func Internal(format string, args ...any) *Error {
	return New(InternalError, format, args...)
}

// Recovered reports the bug behind a panic. Call it in the deferred function that recovers.
func Recovered(r any) *Error {
	e := Internal("internal error: %v", r)
	e.Stack = string(debug.Stack())
	return e
}

// Recover makes *err the bug behind any panic. Defer it at the top of a goroutine.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = Recovered(r)
	}
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// Detail adds why it failed.
func (e *Error) Detail(format string, args ...any) *Error {
	e.DetailText = fmt.Sprintf(format, args...)
	return e
}

// Hint adds what to do next.
func (e *Error) Hint(format string, args ...any) *Error {
	e.HintText = fmt.Sprintf(format, args...)
	return e
}

// Where adds the context in which it failed.
func (e *Error) Where(format string, args ...any) *Error {
	e.Context = fmt.Sprintf(format, args...)
	return e
}

// Within adds to the context a line that names what was running.
func (e *Error) Within(line string) *Error {
	if e.Context != "" {
		e.Context += "\n"
	}
	e.Context += line
	return e
}

// InQuery ties the error's position to a text that the client did not send,
// which starts the given number of bytes into what was parsed.
func (e *Error) InQuery(text string, shift int) *Error {
	if offset := e.Offset - shift; e.Offset > 0 && offset <= len(text)+1 {
		e.Query = text
		e.QueryPosition = utf8.RuneCountInString(text[:max(offset-1, 0)]) + 1
	}
	e.Offset = 0
	return e
}

// AsNotice makes it a message of the given severity, which has no position.
func (e *Error) AsNotice(severity string) *Error {
	e.Severity = severity
	e.Offset = 0
	return e
}

// At points the error at a parse node's 0-based location, unless the location
// is unknown (negative) or the error points somewhere already.
func (e *Error) At(location int32) *Error {
	if e.Offset == 0 && location >= 0 {
		e.Offset = int(location) + 1
	}
	return e
}

// From returns a copy of the Error in err's chain, which the caller may amend.
// Any other error becomes an internal one.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		amendable := *e
		return &amendable
	}
	if errors.Is(err, context.Canceled) {
		return New(QueryCanceled, "canceling statement due to user request")
	}
	return Internal("%w", err)
}

// Is reports whether err carries the given SQLSTATE.
func Is(err error, code Code) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Code == code
}

// Catch turns a panic with an *Error into *err; defer it at the top of a deep
// recursion that reports by panicking. Any other panic continues.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

// IsRowError reports whether err may be due to the values of the row at hand, so
// that other rows could succeed. Any other error must end the statement.
func IsRowError(err error) bool {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return false
	}
	switch class := e.Code[:2]; class {
	case "08", "25", "40", "53", "55", "57", "58", "XX": // the connection, the transaction or the server
		return false
	}
	return true
}

// Check panics with err, unless it is nil, for a Catch further up.
func Check(err error) {
	if err != nil {
		panic(From(err))
	}
}

// Must returns v, or panics with err as Check does.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// MustAt is Must for an error that a place in the statement is to blame for:
//
//	name := MustAt(catalog.Qualify(parts))(node.Location)
func MustAt[T any](v T, err error) func(location int32) T {
	return func(location int32) T {
		if err != nil {
			panic(From(err).At(location))
		}
		return v
	}
}

// NoMemoryFor is the error for something that must be in memory and does not fit.
func NoMemoryFor(bytes int64, what string) *Error {
	return New(OutOfMemory, "out of memory").
		Detail("Could not reserve %d bytes for %s, which cannot spill to disk.", bytes, what).
		Hint("Start the server with a higher --memory-limit.")
}
