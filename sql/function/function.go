// Package function declares what functions, operators, casts and aggregates
// are, and resolves calls to them by PostgreSQL's rules.
//
// Each one is a single value in the registry. An operator is a function whose
// name is its symbol. Importing package builtin fills the registry.
//
// This package is part of the engine's inside and has no stable API.
package function

import (
	"context"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Function is a name with its overloads and documentation.
type Function struct {
	Name      string
	Aliases   []string
	Topic     string // the section of the reference
	Doc       string
	Example   Example
	Overloads []Overload
}

// Example is what follows SELECT, and PostgreSQL's text for the result, with
// "; " between rows. It feeds both the reference and the tests.
type Example struct {
	Setup     string // a statement to run first, if any
	SQL, Want string
}

// Volatility says what a function's result depends on besides its arguments.
type Volatility uint8

// The volatilities, in rising order.
const (
	Immutable Volatility = iota
	Stable               // fixed within a statement
	Volatile
)

// Overload is one signature of a function. Exactly one of Kernel, Rows,
// Aggregate, Window and Comparison is set.
type Overload struct {
	Name     string // set by the registry
	Args     []types.T
	ArgNames []string
	Defaults []types.Value // of the last arguments
	Variadic bool          // the last argument repeats
	Result   types.T
	// ResultName names the only column of a set in FROM, if the function's name does not.
	ResultName string
	// ResultOf, if set, derives the result's type from the resolved arguments'.
	ResultOf   func(args []types.T) (types.T, error)
	Volatility Volatility

	// CalledOnNull passes NULL arguments on. Otherwise such rows never reach the
	// implementation: a scalar yields NULL, a set no rows, and an aggregate skips them.
	CalledOnNull bool
	// Infallible promises that no arguments cause an error, so the planner may
	// evaluate the call on more rows than the query asks for.
	Infallible bool
	// Cheap lets the evaluator run Kernel over NULL rows too, rather than gather
	// the others, if no argument is of kind Bytes. It retries without them on error.
	Cheap bool

	Kernel     Kernel
	Rows       func(*Call) RowGenerator
	Aggregate  *Aggregate
	Window     *Window
	Comparison Comparison
}

// Default returns the value of argument i in a call that leaves it out.
func (o *Overload) Default(i int) types.Value { return o.Defaults[i-len(o.Args)+len(o.Defaults)] }

// Kernel computes a scalar function for c.Rows rows. It begins by resetting out,
// which may borrow from the arguments.
type Kernel func(c *Call, out *vector.Vector, args []*vector.Vector) error

// Call is one use of a function by one goroutine.
type Call struct {
	Ctx    context.Context // ends with the statement
	Env    Env
	Args   []types.T // with polymorphic types resolved
	Result types.T
	Rows   int
	// Unordered tells an aggregate with OrdersWords that its rows come in any order.
	Unordered bool
	// State is the implementation's to keep between batches, such as a compiled pattern.
	State any
}

// Env is the session as functions see it. All segments call it at once.
type Env interface {
	Format() *types.Format
}

// TypeEnv is an Env that can find a type by the way SQL spells it.
type TypeEnv interface {
	ParseType(name string) (types.T, error)
}

// Comparison marks the operators that follow from a type's key. The binder
// turns them into comparison nodes, which the planner understands.
type Comparison uint8

// The comparisons. Only the last two accept NULL.
const (
	Equal Comparison = iota + 1
	NotEqual
	Less
	LessEqual
	Greater
	GreaterEqual
	NotDistinct
	Distinct
)

// Commute returns the comparison that holds with the operands swapped.
func (c Comparison) Commute() Comparison {
	return [...]Comparison{0, Equal, NotEqual, Greater, GreaterEqual, Less, LessEqual, NotDistinct, Distinct}[c]
}

// Negate returns the opposite comparison.
func (c Comparison) Negate() Comparison {
	return [...]Comparison{0, NotEqual, Equal, GreaterEqual, Greater, LessEqual, Less, Distinct, NotDistinct}[c]
}

// Holds reports whether c is true of two values whose order is given as by cmp.Compare.
func (c Comparison) Holds(order int) bool {
	const less, equal, greater = 1, 2, 4
	accepts := [...]uint8{0, equal, less | greater, less, less | equal, greater, greater | equal, equal, less | greater}
	return accepts[c]>>(order+1)&1 != 0
}

func (c Comparison) String() string {
	return [...]string{"", "=", "<>", "<", "<=", ">", ">=", "IS NOT DISTINCT FROM", "IS DISTINCT FROM"}[c]
}

// RowGenerator produces the rows of a set-returning function, for one row of
// arguments at a time. A function with several output columns returns a record
// type, and gets one vector for each of its fields.
type RowGenerator interface {
	Start(args []*vector.Vector, row int) error
	// Next appends at most limit rows to out. Fewer than limit ends the set.
	Next(out []*vector.Vector, limit int) (rows int, err error)
}

// Window marks a function that exists only with OVER. The executor's window
// operator computes it, by name.
type Window struct{}
