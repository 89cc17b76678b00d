package scope

import (
	"context"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Env is the session as the binder sees it.
type Env interface {
	// Context ends when the statement is to stop.
	Context() context.Context
	// Scope returns the newest catalog that the session may see.
	Scope() *catalog.Scope
	// Lock waits until the transaction holds a relation for the given access.
	Lock(relation catalog.OID, access Access) error
	// Source returns the rows of a system catalog or a sequence.
	Source(relation catalog.Object) logical.RowSource
	// Files is nil if what is bound will never run.
	Files() Files
	Format() *types.Format
}

// State is that of one statement. It belongs to one goroutine.
type State struct {
	Env     Env
	Columns *logical.Columns
	// Level is the innermost open one.
	Level *Level
	Uses  []*Use
	// Transient is set once something ties the tree to this transaction.
	Transient bool
	// Owners has the query level that each column belongs to.
	Owners map[logical.ColumnID]*Level
	// Sources has the syntax behind each expression, for the positions of errors.
	Sources map[logical.Expr]*pg.Node
	// Unplanned is set in an expression that is evaluated without the planner, and so can hold no subquery.
	Unplanned bool
	// MergeAction is what merge_action() returns, within MERGE's RETURNING.
	MergeAction logical.Expr
	Origin

	// made has the overloads that are made while binding, by what each is made from.
	made map[any]*function.Overload
	// nesting is the depth of the recursion now, and steps counts the descents so far and the columns made.
	nesting, steps int
}

// Origin says whose text is being bound. It is zero in a statement's own, and changes inside a view or a function.
type Origin struct {
	Names storedtext.Names
	// Role is whose privileges count, if not the caller's.
	Role catalog.OID
	// Deparser is nil unless the text is to be printed again.
	Deparser *storedtext.Deparser
}

// NewState returns a State with no open level.
func NewState(env Env) State {
	return State{
		Env:     env,
		Columns: new(logical.Columns),
		Owners:  map[logical.ColumnID]*Level{},
		Sources: map[logical.Expr]*pg.Node{},
		made:    map[any]*function.Overload{},
	}
}

// maxColumns stops views that double at each level.
const maxColumns = 2_000_000

// NewColumn returns a fresh column of the current level.
func (s *State) NewColumn(qualifier, name string, t types.T) logical.ColumnID {
	id := s.Columns.New(qualifier, name, t)
	if id > maxColumns {
		panic(pgerr.New(pgerr.StatementTooComplex, "statement has too many columns once its views are expanded"))
	}
	s.step()
	s.Owners[id] = s.Level
	return id
}

// LocationOf returns where an expression was written.
func (s *State) LocationOf(e logical.Expr) int32 { return parse.Location(s.Sources[e]) }

// TableColumns returns a fresh column for each of a table's.
func (s *State) TableColumns(table *catalog.Table) []logical.ColumnID {
	ids := make([]logical.ColumnID, len(table.Columns))
	for i, c := range table.Columns {
		ids[i] = s.NewColumn(table.Name, c.Name, c.Type)
	}
	return ids
}

// OverloadFor returns one overload for each key, since two calls are the same expression only if they share it.
func (s *State) OverloadFor(key any, build func() *function.Overload) *function.Overload {
	if s.made[key] == nil {
		s.made[key] = build()
	}
	return s.made[key]
}

// Ref reads a column of another query or item, outside which a COLLATE clause counts only as an implicit collation.
func (s *State) Ref(id logical.ColumnID) *logical.Column {
	return &logical.Column{ID: id, T: s.Columns.Type(id).Implicit()}
}
