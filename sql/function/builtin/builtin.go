// Package builtin holds PostgreSQL's functions, operators, casts and
// aggregates. Importing it registers them with package function.
//
// Each file covers one subject. An implementation reports bad input by panicking
// with a *pgerr.Error, which package kernel turns into the call's error.
//
// This package is part of the engine's inside and has no stable API.
package builtin

import (
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

type (
	overload = function.Overload
	row      = kernel.Row
	buf      = kernel.Buf
	value    = types.Value
	number   = decimal.Number
	interval = datetime.Interval
)

const (
	infallible   = kernel.Infallible
	cheap        = kernel.Cheap
	calledOnNull = kernel.CalledOnNull
	stable       = kernel.Stable
	leakproof    = kernel.Leakproof
	volatile     = kernel.Volatile
	// varying calls give a new result each time, and change nothing.
	varying = kernel.Volatile | kernel.Effectless
	// seedable calls draw from the session's random numbers.
	seedable = kernel.Volatile | kernel.DrawsRandom
)

// register adds functions under a section of the reference.
func register(topic string, fns ...function.Function) {
	for i := range fns {
		markSearch(&fns[i])
	}
	kernel.Register(topic, fns...)
}

var (
	fn       = kernel.Describe
	forTypes = kernel.ForTypes
)

func invalidParameter(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

// rest returns the arguments from one on.
func rest(r *row, first int) (values []value) {
	for k := first; k < len(r.Args); k++ {
		values = append(values, r.Value(k))
	}
	return values
}

func subscriptError(message string) *pgerr.Error {
	return pgerr.New(pgerr.ArraySubscriptError, "%s", message)
}

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func isNull(v value) bool { return v.Null }

// attempt returns the error that f panics with, if any.
func attempt(f func()) (err error) {
	defer pgerr.Catch(&err)
	f()
	return nil
}
