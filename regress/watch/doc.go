// Package watch tests what a server shows of its statements: their totals, history, progress and waits.
package watch
