// Package watch tests what a server shows of its statements: their totals, history, progress and waits.
//
// This package is part of the engine's inside and has no stable API.
package watch
