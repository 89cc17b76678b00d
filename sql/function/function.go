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

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Function is a name with its overloads and documentation.
type Function struct {
	Name      string
	Aliases   []string
	Extension string // that a database must have, if any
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

// Effects says how a volatile call can be noticed, other than by its result.
type Effects uint8

const (
	// NoEffects leaves the number and the order of calls to the planner.
	NoEffects Effects = iota
	// DrawsRandom is noticed only in a session that has called setseed.
	DrawsRandom
	// AdvancesSequence changes only the sequence that the first argument names.
	AdvancesSequence
	// AnyEffects may change anything, or read what another call changes.
	AnyEffects
)

// Overload is one signature of a function. Exactly one of Kernel, Rows,
// Aggregate, Window and Comparison is set.
type Overload struct {
	Name      string    // set by the registry
	Schema    types.OID // zero for a built-in
	Extension string    // set by the registry
	Args      []types.T
	ArgNames  []string
	Defaults  []types.Value // of the last arguments
	Variadic  bool          // the last argument repeats
	Result    types.T
	// ResultName names the only column of a set in FROM, if the function's name does not.
	ResultName string
	Volatility Volatility
	Effects    Effects
	// UserCode marks a function whose statements run at each call. Whatever its
	// volatility, it is never called on a value that no row has, or twice for a row.
	UserCode bool
	// SelfContained marks user code that only computes with its arguments, so all segments may run it at once.
	SelfContained bool

	// CalledOnNull passes NULL arguments on. Otherwise such rows never reach the
	// implementation: a scalar yields NULL, a set no rows, and an aggregate skips them.
	CalledOnNull bool
	// Infallible promises that no arguments cause an error, so the planner may
	// evaluate the call on more rows than the query asks for.
	Infallible bool
	// Leakproof also promises that the call reveals nothing of its arguments, so
	// it may see the rows that a security barrier hides.
	Leakproof bool
	// Cheap lets the evaluator run Kernel over NULL rows too, rather than gather
	// the others, if no argument is of kind Bytes. It retries without them on error.
	Cheap bool

	// Orders marks a function that orders its arguments by their type's key, as max does.
	// Bytewise marks a Comparison that ignores collations.
	Orders, Bytewise bool
	// Under, if set, returns the form that the overload has under a collation. CollationUse is what errors call that use.
	Under        func(*Overload, *collate.Collation) (*Overload, error)
	CollationUse string

	// OnWords, if set, is what Kernel computes of two words, before it checks the range of an int2 or an int4.
	OnWords func(a, b int64) int64

	Kernel     Kernel
	Rows       func(*Call) RowGenerator
	Aggregate  *Aggregate
	Window     bool // exists only with OVER; the executor computes it, by name
	Comparison Comparison
	// TypedOnly marks an operator that PostgreSQL lacks, and that must not change which one an untyped operand gets.
	TypedOnly bool
	// GivesWay marks a function that PostgreSQL lacks, and that a call means only if none of the user's fits.
	GivesWay bool
	// IsSpread marks the form that Spread returns.
	IsSpread bool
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
	// Divisible lets it fail with a TooWideError.
	Divisible bool
	// Unordered tells an aggregate with OrdersWords that its rows come in any order.
	Unordered bool
	// OnlyASCII says that under the call's collation no other character has a case or belongs to a class.
	OnlyASCII bool
	// State is the implementation's to keep between batches, such as a compiled pattern.
	State any
	// NewStore and NewSorter are set for a set-returning function. A sorter is
	// stable, and takes rows of int8 whose first keys columns give the order.
	NewStore  func() RowStore
	NewSorter func(columns, keys int) RowStore

	// rowValues has ByRow's arguments, and rowNumbers the room for those that are numeric.
	rowValues  []types.Value
	rowNumbers [][32]byte
	// constraints has the tests of the domains that Conform has met.
	constraints map[types.OID]func(types.Value) error
}

// StateOf returns a call's State, which starts as a zero T.
func StateOf[T any](c *Call) *T {
	state, ok := c.State.(*T)
	if !ok {
		state = new(T)
		c.State = state
	}
	return state
}

// RowStore keeps rows, and spills what does not fit in memory. It is freed after its last row, or with its set.
type RowStore interface {
	Add(*vector.Batch) error
	// Next ends the adding. It returns a batch that lasts until the next call, or nil after the last.
	Next() (*vector.Batch, error)
}

// Env is the session as functions see it. All segments call it at once.
type Env interface {
	Format() *types.Format
}

// TypeEnv is an Env that knows the catalog's types.
type TypeEnv interface {
	// ParseType finds a type by the way SQL spells it.
	ParseType(name string) (types.T, error)
	// DomainConstraints returns the test of a domain's constraints, and those of the domains beneath it.
	DomainConstraints(c *Call, domain types.T) (func(types.Value) error, error)
}

// SettingsEnv is an Env that has the session's settings.
type SettingsEnv interface {
	Setting(name string) string
	// Set changes a setting, or resets it if value is nil.
	Set(name string, value *string, local bool) error
}

// QueryEnv is an Env that runs queries for an overload with UserCode.
type QueryEnv interface {
	// Query gives visit each batch of a query's rows, and begin their types before the first, if there is any.
	// Both may panic with a *pgerr.Error.
	Query(ctx context.Context, sql string, begin func([]types.T), visit func(*vector.Batch)) error
}

// RowGenerator produces the rows of a set-returning function, for one row of
// arguments at a time. A function with several output columns returns a record
// type, and gets one vector for each of its fields.
type RowGenerator interface {
	Start(args []*vector.Vector, row int) error
	// Next appends at most limit rows to out. Fewer than limit ends the set.
	Next(out []*vector.Vector, limit int) (rows int, err error)
}

// Apply calls a scalar function on one row of values whose types are its Args.
func (o *Overload) Apply(outer *Call, values ...types.Value) (types.Value, error) {
	args := make([]*vector.Vector, len(values))
	for i, v := range values {
		if v.Null && !o.CalledOnNull {
			return types.Null, nil
		}
		args[i] = new(vector.Vector)
		args[i].Fill(o.Args[i], v, 1)
	}
	var out vector.Vector
	if err := o.Kernel(&Call{Ctx: outer.Ctx, Env: outer.Env, Args: o.Args, Result: o.Result, Rows: 1}, &out, args); err != nil {
		return types.Null, err
	}
	return out.Value(0, nil), nil
}

// SleepEnv is an Env that shows others when its statement sleeps.
type SleepEnv interface {
	Sleeping() (wake func())
}
