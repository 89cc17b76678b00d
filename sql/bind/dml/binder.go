package dml

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

// Queries binds the parts of a change that a SELECT could also have.
type Queries interface {
	With(w *pg.WithClause)
	Query(s *pg.SelectStmt) scope.Relation
	From(list []*pg.Node) logical.Node
	FromItem(n *pg.Node) (logical.Node, []scope.Entry)
	RelationItem(r *pg.RangeVar, access scope.Access) (logical.Node, *scope.Item)
	// Restrict hides the rows of a secured item that the policies for a command do not allow.
	Restrict(it *scope.Item, command catalog.PolicyCommand)
	// PolicyRules returns what the policies for a command demand of a stored row, or of a new one.
	PolicyRules(use *scope.Use, command catalog.PolicyCommand, isNew bool, row []logical.ColumnID) []logical.PolicyRule
	// Conditions binds a WHERE clause, which may be nil.
	Conditions(where *pg.Node) []logical.Expr
	// CurrentOf binds WHERE CURRENT OF, as a condition on the ids of a table's rows.
	CurrentOf(n *pg.CurrentOfExpr, table *catalog.Table, rowID logical.ColumnID) logical.Expr
	Targets(list []*pg.Node) []scope.Target
	// RecordSubquery returns the only row of a subquery as a record, or NULL if it has none.
	RecordSubquery(n *pg.SubLink) logical.Expr
	// InView runs f on a view's query, with the names and privileges that hold inside it.
	InView(view *catalog.View, f func(*pg.SelectStmt))
	// SelectList binds the first width items of a query whose FROM is in the namespace, and computes nothing.
	SelectList(s *pg.SelectStmt, width int) []logical.Expr

	Expr(n *pg.Node) logical.Expr
	ExprIn(c *scope.Clause, n *pg.Node) logical.Expr
	Operator(symbol string, left, right logical.Expr) logical.Expr
	ExprList(list []*pg.Node) []logical.Expr
	// AssignInto returns a column's old value with the part at a path, which may be empty, replaced.
	AssignInto(old logical.Expr, path []*pg.Node, value logical.Expr, column string, source *pg.Node) logical.Expr
	TableExpr(stored *catalog.Expr, table *catalog.Table, ids []logical.ColumnID) logical.Expr
	ColumnDefault(table *catalog.Table, c *catalog.Column) logical.Expr

	// TriggerCondition binds a trigger's WHEN over two rows of its relation.
	TriggerCondition(stored *catalog.Expr, relation catalog.Object, oldRow, newRow []logical.ColumnID) logical.Expr
	// CallTrigger notes that the statement may fire a trigger, and reports whether its function only computes.
	CallTrigger(t *catalog.Trigger) (selfContained bool)
	IsTransitionTable(r *pg.RangeVar) bool
	// Later holds on to nothing of the statement but its columns.
	Later() Later
}

// Binder binds the changes of one statement.
type Binder struct {
	*scope.State
	coerce  *coerce.Coercer
	queries Queries
}

// New returns the Binder of a statement.
func New(s *scope.State, c *coerce.Coercer, queries Queries) Binder {
	return Binder{State: s, coerce: c, queries: queries}
}

var (
	// Only a single row of VALUES may hold set-returning functions.
	insertRowClause = &scope.Clause{Name: "VALUES", Sets: true}
	updateClause    = &scope.Clause{Name: "UPDATE"}
	returningClause = &scope.Clause{Name: "RETURNING"}
	mergeWhenClause = &scope.Clause{Name: "MERGE WHEN conditions"}
	copyWhereClause = &scope.Clause{Name: "COPY FROM WHERE conditions", Standalone: "COPY FROM WHERE condition"}
)

// condition binds a boolean expression of a clause. Errors call it the argument of construct.
func (b *Binder) condition(c *scope.Clause, n *pg.Node, construct string) logical.Expr {
	return b.coerce.Boolean(b.queries.ExprIn(c, n), construct)
}
