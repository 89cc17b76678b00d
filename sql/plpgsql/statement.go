package plpgsql

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Statement is one of the types in this file.
type Statement interface{ Where() *Place }

// Place is how the context of an error names a statement.
type Place struct {
	Line int
	Kind string
}

// Where implements Statement.
func (p *Place) Where() *Place { return p }

// Label is that of a block or a loop, which has one even if it has no name.
type Label struct {
	Name   string
	IsLoop bool
}

// Block is [DECLARE …] BEGIN … [EXCEPTION …] END.
type Block struct {
	Place
	Label    *Label
	Declared []*Variable
	Body     []Statement
	Handlers []Handler
	// SQLState and SQLErrM exist if it has handlers.
	SQLState, SQLErrM *Variable
}

// Handler is a WHEN of an EXCEPTION clause.
type Handler struct {
	Codes  []pgerr.Code
	Others bool
	Body   []Statement
}

// Assign is target := value. To change a deeper part than a field, Value computes the whole target.
type Assign struct {
	Place
	Target Target
	Value  *SQL
}

// Choice is IF or CASE.
type Choice struct {
	Place
	// Subject is the expression after CASE, if there is one. The conditions read it from Variable.
	Subject  *SQL
	Variable *Variable
	Branches []Branch
	Else     []Statement
	// MustMatch is set for a CASE without ELSE.
	MustMatch bool
}

// Branch is a condition with the statements that it guards.
type Branch struct {
	Condition *SQL
	Body      []Statement
}

// Loop is a plain LOOP or, with a condition, WHILE. The other loops embed it.
type Loop struct {
	Place
	Label *Label
	While *SQL
	Body  []Statement
}

// ForRange is FOR over integers.
type ForRange struct {
	Loop
	Variable     *Variable
	From, To, By *SQL
	Reverse      bool
}

// ForQuery is FOR over the rows of a query.
type ForQuery struct {
	Loop
	Into  []Target
	Query Query
}

// ForCursor is FOR over a bound cursor.
type ForCursor struct {
	Loop
	Record *Variable
	Open   Open
}

// ForEach is FOREACH over an array.
type ForEach struct {
	Loop
	Into  []Target
	Slice int
	Array *SQL
}

// Exit is EXIT or CONTINUE.
type Exit struct {
	Place
	Label    *Label
	Continue bool
	When     *SQL
}

// Return is RETURN.
type Return struct {
	Place
	Value *SQL
}

// ReturnNext is RETURN NEXT.
type ReturnNext struct {
	Place
	Value *SQL
}

// ReturnQuery is RETURN QUERY.
type ReturnQuery struct {
	Place
	Query Query
}

// Raise is RAISE.
type Raise struct {
	Place
	// Severity is empty for an exception.
	Severity string
	// Condition is the name or the SQLSTATE that was written, if one was, and Code what it means.
	Condition string
	Code      pgerr.Code
	// Format has the message's text before each of Args, and after the last. It is nil without a message.
	Format  []string
	Args    []*SQL
	Options []RaiseOption
}

// IsReraise reports whether it is a bare RAISE, which raises the error that is being handled.
func (r *Raise) IsReraise() bool { return r.Condition == "" && r.Format == nil && r.Options == nil }

// RaiseOption is an item of RAISE's USING.
type RaiseOption struct {
	Name  string
	Value *SQL
}

// Assert is ASSERT.
type Assert struct {
	Place
	Condition, Message *SQL
}

// Run is an SQL statement, PERFORM or EXECUTE.
type Run struct {
	Place
	Query  Query
	Into   []Target
	Strict bool
	// Discards is set for PERFORM.
	Discards bool
}

// Call is CALL or DO, which may end the transaction.
type Call struct {
	Place
	SQL *SQL
}

// GetDiagnostics is GET [STACKED] DIAGNOSTICS.
type GetDiagnostics struct {
	Place
	Stacked bool
	Items   []Diagnostic
}

// Diagnostic is one item of GET DIAGNOSTICS.
type Diagnostic struct {
	Target Target
	Name   string
}

// Open is OPEN. A bound cursor gets Args, one for each of its parameters, and any other a Query.
type Open struct {
	Place
	Cursor *Variable
	Args   []*SQL
	Query  Query
	Scroll Scroll
}

// Fetch is FETCH or, without Into, MOVE.
type Fetch struct {
	Place
	Cursor    *Variable
	Direction pg.FetchDirection
	// Count, if set, stands in for Rows.
	Rows  int64
	Count *SQL
	Into  []Target
}

// Close is CLOSE.
type Close struct {
	Place
	Cursor *Variable
}

// EndTransaction is COMMIT or ROLLBACK.
type EndTransaction struct {
	Place
	Commit, Chain bool
}
