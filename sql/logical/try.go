package logical

import "github.com/gpgo/gpgo/sql/types"

// Try and Recheck let a plan do work that may fail earlier than the query asks
// for it, on rows that a later join or filter may yet drop:
//
//	Filter(raw::int > 5, readings JOIN sensors)
//	=> Filter(Recheck(raw::int > 5), Filter(Try(raw::int > 5), readings) JOIN sensors)
//
// A row whose cast fails passes the Try, and raises its error only if it gets as
// far as the Recheck. Only the optimizer makes them.

// Try is Arg, or Otherwise for a row on which Arg fails. Arg is not volatile
// and calls no user's code, so it may be evaluated again.
type Try struct {
	Arg       Expr
	Otherwise types.Value
}

func (e *Try) Type() types.T         { return e.Arg.Type() }
func (e *Try) Operands() []Expr      { return []Expr{e.Arg} }
func (e *Try) With(args []Expr) Expr { return &Try{Arg: args[0], Otherwise: e.Otherwise} }

// Failure is the error on which a Try of Arg has given up for a row, as text that
// function.Raise takes, or else NULL. It lets the error travel with an aggregate's state.
type Failure struct{ Arg Expr }

func (e *Failure) Type() types.T         { return types.Text }
func (e *Failure) Operands() []Expr      { return []Expr{e.Arg} }
func (e *Failure) With(args []Expr) Expr { return &Failure{Arg: args[0]} }

// Recheck is a condition that every row has passed under a Try. So it is true,
// and costs nothing, unless a Try of the statement has met an error.
type Recheck struct {
	predicate
	Arg Expr
}

func (e *Recheck) Operands() []Expr      { return []Expr{e.Arg} }
func (e *Recheck) With(args []Expr) Expr { return &Recheck{Arg: args[0]} }
