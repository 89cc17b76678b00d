package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Expr is a typed scalar expression. Expressions are immutable, so trees may
// share them, except that a Subquery's plan belongs to one place.
type Expr interface {
	Type() types.T
	// Operands returns the direct subexpressions, which the caller must not change.
	Operands() []Expr
	// With returns a copy that has other operands.
	With(operands []Expr) Expr
}

type leaf struct{}

func (leaf) Operands() []Expr { return nil }

type predicate struct{}

func (predicate) Type() types.T { return types.Bool }

// Column reads a column of a node's input or, in a subquery, of an outer query.
type Column struct {
	leaf
	ID ColumnID
	T  types.T
}

func (e *Column) Type() types.T    { return e.T }
func (e *Column) With([]Expr) Expr { return e }

// Const is a literal.
type Const struct {
	leaf
	Value types.Value
	T     types.T
}

func (e *Const) Type() types.T    { return e.T }
func (e *Const) With([]Expr) Expr { return e }

// The boolean constants.
var (
	True  = &Const{Value: types.BoolValue(true), T: types.Bool}
	False = &Const{Value: types.BoolValue(false), T: types.Bool}
)

// Null returns the NULL of type t.
func Null(t types.T) *Const { return &Const{Value: types.Null, T: t} }

// Int8 returns a bigint constant.
func Int8(i int64) *Const { return &Const{Value: types.IntValue(i), T: types.Int8} }

// Param is a statement's parameter; $1 has Index 0.
type Param struct {
	leaf
	Index int
	T     types.T
}

func (e *Param) Type() types.T    { return e.T }
func (e *Param) With([]Expr) Expr { return e }

// Call applies a scalar function or operator to arguments of the resolved types.
type Call struct {
	Fn   *function.Overload
	Args []Expr
	T    types.T
}

func (e *Call) Type() types.T         { return e.T }
func (e *Call) Operands() []Expr      { return e.Args }
func (e *Call) With(args []Expr) Expr { return &Call{e.Fn, args, e.T} }

// Cast converts Arg to T. Fn is nil if the representation stays the same, as
// from integer to bigint or varchar to text.
type Cast struct {
	Arg      Expr
	Fn       *function.Overload
	T        types.T
	Explicit bool // written by the user
}

func (e *Cast) Type() types.T         { return e.T }
func (e *Cast) Operands() []Expr      { return []Expr{e.Arg} }
func (e *Cast) With(args []Expr) Expr { return &Cast{args[0], e.Fn, e.T, e.Explicit} }

// Compare compares two values of one type by that type's key.
type Compare struct {
	predicate
	Op          function.Comparison
	Left, Right Expr
}

func (e *Compare) Operands() []Expr      { return []Expr{e.Left, e.Right} }
func (e *Compare) With(args []Expr) Expr { return &Compare{Op: e.Op, Left: args[0], Right: args[1]} }

// And is true if all of Args are. Each is evaluated only on undecided rows.
type And struct {
	predicate
	Args []Expr
}

func (e *And) Operands() []Expr      { return e.Args }
func (e *And) With(args []Expr) Expr { return &And{Args: args} }

// Or is true if any of Args is. Each is evaluated only on undecided rows.
type Or struct {
	predicate
	Args []Expr
}

func (e *Or) Operands() []Expr      { return e.Args }
func (e *Or) With(args []Expr) Expr { return &Or{Args: args} }

// Not negates a boolean.
type Not struct {
	predicate
	Arg Expr
}

func (e *Not) Operands() []Expr      { return []Expr{e.Arg} }
func (e *Not) With(args []Expr) Expr { return &Not{Arg: args[0]} }

// IsNull tests whether a value is itself NULL; it does not look inside records.
type IsNull struct {
	predicate
	Arg     Expr
	Negated bool
}

func (e *IsNull) Operands() []Expr      { return []Expr{e.Arg} }
func (e *IsNull) With(args []Expr) Expr { return &IsNull{Arg: args[0], Negated: e.Negated} }

// In is Arg = List[0] OR Arg = List[1] ..., all of one type.
type In struct {
	predicate
	Arg  Expr
	List []Expr
}

func (e *In) Operands() []Expr      { return append([]Expr{e.Arg}, e.List...) }
func (e *In) With(args []Expr) Expr { return &In{Arg: args[0], List: args[1:]} }

// Case yields the Then of the first true When, or Else, which is never nil.
type Case struct {
	When, Then []Expr
	Else       Expr
	T          types.T
}

func (e *Case) Type() types.T    { return e.T }
func (e *Case) Operands() []Expr { return append(slices.Concat(e.When, e.Then), e.Else) }
func (e *Case) With(args []Expr) Expr {
	n := len(e.When)
	return &Case{args[:n:n], args[n : 2*n : 2*n], args[2*n], e.T}
}

// Coalesce yields its first non-NULL argument, and evaluates none after it.
type Coalesce struct {
	Args []Expr
	T    types.T
}

func (e *Coalesce) Type() types.T         { return e.T }
func (e *Coalesce) Operands() []Expr      { return e.Args }
func (e *Coalesce) With(args []Expr) Expr { return &Coalesce{args, e.T} }

// Let evaluates Value once, and then Body, which reads it as column ID. It
// keeps forms such as BETWEEN and NULLIF from repeating a volatile or large operand.
type Let struct {
	ID          ColumnID
	Value, Body Expr
}

func (e *Let) Type() types.T         { return e.Body.Type() }
func (e *Let) Operands() []Expr      { return []Expr{e.Value, e.Body} }
func (e *Let) With(args []Expr) Expr { return &Let{e.ID, args[0], args[1]} }

// SubqueryKind is how a subquery's rows become a value.
type SubqueryKind uint8

const (
	// Scalar is Result of the only row, NULL if there is none, and 21000 if there are more.
	Scalar SubqueryKind = iota
	// Exists is whether there is a row.
	Exists
	// Any is the OR of Test over all rows. ALL is NOT ANY of the negated test.
	Any
)

// Subquery is a query within an expression. Plan and Test may read the columns
// of every enclosing query.
type Subquery struct {
	Kind   SubqueryKind
	Plan   Node
	Result ColumnID // for Scalar
	Test   Expr     // for Any; it also reads Plan's columns
	T      types.T
}

func (e *Subquery) Type() types.T { return e.T }

func (e *Subquery) Operands() []Expr {
	if e.Kind == Any {
		return []Expr{e.Test}
	}
	return nil
}

func (e *Subquery) With(args []Expr) Expr {
	changed := *e
	if e.Kind == Any {
		changed.Test = args[0]
	}
	return &changed
}
