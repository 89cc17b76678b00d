package scope

// Clause says what the expressions of a part of a statement may hold.
type Clause struct {
	Name                      string
	Aggregates, Windows, Sets bool
	// Standalone names a clause that is stored on its own, and takes no subquery.
	Standalone string
	// KeepsQualifiers is set in such a clause if it has more than one row to name.
	KeepsQualifiers bool
}

// The clauses that several parts of the binder enter.
var (
	SelectClause   = &Clause{Name: "SELECT", Aggregates: true, Windows: true, Sets: true}
	HavingClause   = &Clause{Name: "HAVING", Aggregates: true}
	QualifyClause  = &Clause{Name: "QUALIFY", Aggregates: true, Windows: true}
	WindowClause   = &Clause{Name: "window definitions", Aggregates: true, Sets: true}
	GroupClause    = &Clause{Name: "GROUP BY", Sets: true}
	WhereClause    = &Clause{Name: "WHERE"}
	JoinClause     = &Clause{Name: "JOIN conditions"}
	FromClause     = &Clause{Name: "FROM clause of their own query level"}
	FunctionClause = &Clause{Name: "functions in FROM"}
	FilterClause   = &Clause{Name: "FILTER"}
	ValuesClause   = &Clause{Name: "VALUES"}

	IndexKeyClause       = &Clause{Name: "index expressions", Standalone: "index expression"}
	IndexPredicateClause = &Clause{Name: "index predicates", Standalone: "index predicate"}
)

// Within switches to a clause until the returned function is called.
func (s *State) Within(c *Clause) (restore func()) {
	l := s.Level
	outer := l.Clause
	l.Clause = c
	return func() { l.Clause = outer }
}

// Laterally switches to the arguments of a FROM item, which see the items before it, until the returned function is called.
func (s *State) Laterally() (restore func()) {
	l, restoreClause := s.Level, s.Within(FunctionClause)
	l.Lateral = true
	return func() { l.Lateral = false; restoreClause() }
}
