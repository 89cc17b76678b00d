package plpgsql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
)

// Header is what a body's routine declares for it.
type Header struct {
	// Name qualifies the parameters.
	Name string
	// Variables has the names of each variable that the body is given: its parameters, FOUND and so on.
	// They take the first slots.
	Variables [][]string
	Returns   ResultKind
	IsSet     bool
}

// ResultKind says what a body's RETURN gives.
type ResultKind uint8

// The kinds of result.
const (
	ReturnsValue ResultKind = iota
	ReturnsVoid
	// ReturnsOutputs is for a function with OUT parameters.
	ReturnsOutputs
	// ReturnsFromProcedure is for a procedure, with or without them.
	ReturnsFromProcedure
)

// Program is a parsed body.
type Program struct {
	Body *Block
	// Variables are in the order of their slots.
	Variables []*Variable
	// SQL has all embedded queries and expressions, in the order of their Index.
	SQL []*SQL
	// Options has the directives before the first block, such as variable_conflict.
	Options map[string]string
	// OnlyComputes is set if it has no statement that could be noticed other than by
	// its result or an error. Its expressions still may be.
	OnlyComputes bool
	// Shadows has the names of the declarations that hide another variable.
	Shadows []string
	// Scrolls is set if it fetches from a cursor in any other way than forward.
	Scrolls bool
}

// Variable is a parameter, a declared variable or the variable of a loop.
type Variable struct {
	Slot int
	Name string
	Line int
	// Type is nil for a variable of the Header, and for the subject of a CASE.
	Type              *Type
	Constant, NotNull bool
	Default           *SQL
	// Cursor is set if it is declared with a query.
	Cursor *Cursor
	// Mentioned is set if its name appears in the body.
	Mentioned bool
}

// Type is a type as it is declared. It is a Name, or that of a variable, a column or a relation's rows.
type Type struct {
	Name *pg.TypeName
	// Collate is the COLLATE clause of a variable, if any.
	Collate *pg.CollateClause
	// Like is the variable of v%TYPE, and Field that of v.f%TYPE.
	Like  *Variable
	Field string
	// Rows marks Name%ROWTYPE.
	Rows bool
	// Array is set by brackets after %TYPE or %ROWTYPE.
	Array bool
	// Location is where it starts in the body.
	Location int32
}

// Cursor is the declaration of a bound cursor.
type Cursor struct {
	Params []*Variable
	Query  *SQL
	Scroll Scroll
}

// Scroll is what a cursor's declaration says about moving backwards.
type Scroll uint8

// The choices.
const (
	ScrollUnspecified Scroll = iota
	Scrollable
	NotScrollable
)

// SQL is an embedded statement, or an expression with the SELECT that computes it.
type SQL struct {
	Index     int
	Statement *parse.Statement
	// Text is what the body has, and Shift the number of bytes that the statement's source has before it.
	Text         string
	Shift        int
	IsExpression bool
	Scope        *Scope
	// Reads has the variables that it may mention. They are its parameters, in this order.
	Reads []*Variable
	// Replaces is the variable whose whole value it is assigned to, if any.
	Replaces *Variable
}

// Target is a place for a value: a variable, or a field of one.
type Target struct {
	Variable *Variable
	Field    string
}

// Query is a statement as it is written, or the text and the parameters of one to EXECUTE.
type Query struct {
	Static  *SQL
	Dynamic *SQL
	Using   []*SQL
}
