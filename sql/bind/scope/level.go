package scope

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Level is one SELECT, or other statement, of those nested in each other.
type Level struct {
	Parent *Level
	// Syntax is set for a SELECT, VALUES or set operation.
	Syntax *pg.SelectStmt
	// Namespace is what can be named now, and items is all that FROM has had.
	Namespace []Entry
	Items     []*Item
	Lateral   bool
	// OnlyExists is set for the query of an EXISTS, whose columns nothing reads.
	OnlyExists bool
	CTEs       []*CTE
	Clause     *Clause
	// Outputs has the select list while QUALIFY, which may name its columns, is bound.
	Outputs []Target

	Aggregates []*AggregateCall
	Groupings  []*GroupingCall
	// Hypothetical has the direct arguments of rank and its kin, which must be grouped.
	Hypothetical []logical.Expr
	WindowDefs   []*pg.WindowDef
	Windows      []*Window
	SetCalls     []*SetCall
	// Pending has the columns that stand for the calls above.
	Pending logical.Set
}

// Enter starts a nested level, which Leave ends.
func (s *State) Enter() *Level {
	s.Descend()
	l := &Level{Parent: s.Level, Clause: FromClause}
	s.Level = l
	return l
}

func (s *State) Leave() {
	s.Level = s.Level.Parent
	s.Ascend()
}

// HasPlainRows reports whether the select list has no say in whether a query yields a row.
func (l *Level) HasPlainRows(s *pg.SelectStmt) bool {
	return len(l.Aggregates)+len(l.Windows)+len(l.SetCalls) == 0 && s.HavingClause == nil && s.LimitOffset == nil && s.LockingClause == nil
}

// CheckLockable refuses a locking clause, such as FOR UPDATE, on rows that are not a table's own.
func (l *Level) CheckLockable(name string) {
	var obstacle string
	s := l.Syntax
	switch {
	case s.Larg != nil:
		obstacle = "UNION/INTERSECT/EXCEPT"
	case s.DistinctClause != nil:
		obstacle = "DISTINCT clause"
	case s.GroupClause != nil:
		obstacle = "GROUP BY clause"
	case s.HavingClause != nil:
		obstacle = "HAVING clause"
	case len(l.Aggregates) > 0:
		obstacle = "aggregate functions"
	case len(l.Windows) > 0:
		obstacle = "window functions"
	case len(l.SetCalls) > 0:
		obstacle = "set-returning functions in the target list"
	default:
		return
	}
	panic(pgerr.New(pgerr.FeatureNotSupported, "%s is not allowed with %s", name, obstacle))
}

// WindowNamed returns an item of the WINDOW clause, or nil.
func (l *Level) WindowNamed(name string) *pg.WindowDef {
	for _, def := range l.WindowDefs {
		if def.Name == name {
			return def
		}
	}
	return nil
}
