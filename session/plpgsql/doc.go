// Package plpgsql runs routines in PL/pgSQL, as package sql/plpgsql has parsed them.
//
// An activation is a routine at one call site, with its variables. Each variable is a vector of
// one row, so an expression that reads no table is compiled once, by the evaluator that queries
// use, and reads them in place. Any other SQL runs in the routine's frame, with the variables that it names as its parameters.
// An array's elements are found and changed in place too, so a loop over a long one takes linear time.
//
// Inside the package, errors are panics with a *pgerr.Error, which EXCEPTION blocks and Run catch.
// Neither cancellation nor storage.ErrRestart is ever handled.
//
// This package is part of the engine's inside and has no stable API.
package plpgsql
