package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func invalidReference(c *scope.CTE, where string, location int32) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.Syntax.Ctename, where).At(location)
}

func errInRecursion(construct string) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", construct)
}

func (b *binder) checkSelfReference(c *scope.CTE, r *pg.RangeVar) {
	for _, inner := range b.openCTEs[slices.Index(b.openCTEs, c)+1:] {
		if inner.Level == c.Level {
			panic(pgerr.New(pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").At(c.Syntax.Location))
		}
	}
	switch {
	case c.Syntax.Ctequery.GetSelectStmt().GetOp() != pg.SetOperation_SETOP_UNION:
		panic(pgerr.New(pgerr.InvalidRecursion, `recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`,
			r.Relname).At(c.Syntax.Location))
	case c.Columns == nil:
		panic(invalidReference(c, "within its non-recursive term", r.Location))
	case c.WorkScan != nil:
		panic(invalidReference(c, "more than once", r.Location))
	}
	if b.Level.Syntax.GetLockingClause() != nil {
		panic(errInRecursion("FOR UPDATE/SHARE"))
	}
	for l := b.Level.Parent; l != c.Level; l = l.Parent {
		if l.Clause != scope.FromClause {
			panic(invalidReference(c, "within a subquery", r.Location))
		}
	}
}

// recursiveUnion binds a UNION whose second arm may read the CTE itself.
func (b *binder) recursiveUnion(c *scope.CTE, s *pg.SelectStmt) scope.Relation {
	b.Enter()
	defer b.Leave()
	b.With(s.WithClause)
	anchor := b.Query(s.Larg)
	c.Columns = c.Rename(anchor.Columns)
	for i, source := range c.Columns {
		t := b.Read(source).Type()
		if source.Untyped != nil {
			t = types.Text
		}
		c.Columns[i] = scope.Column{Name: source.Name, ID: b.NewColumn(c.Syntax.Ctename, source.Name, t)}
	}
	step := b.Query(s.Rarg)
	if c.WorkScan == nil {
		return b.sortCombined(b.combine(s, anchor, step), s)
	}
	switch {
	case s.SortClause != nil:
		panic(errInRecursion("ORDER BY"))
	case s.LimitOffset != nil:
		panic(errInRecursion("OFFSET"))
	case s.LimitCount != nil:
		panic(errInRecursion("LIMIT"))
	case s.LockingClause != nil:
		panic(errInRecursion("FOR UPDATE/SHARE"))
	}
	checkStep(c, step.Node)
	anchor, step, common := b.alignArms(s, b.coerce.Settle(anchor), step)
	for i, t := range common {
		if own := b.Columns.Type(c.Columns[i].ID); !own.Is(t) || own.Mod != t.Mod {
			panic(pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.Syntax.Ctename, i+1, own, t).
				Hint("Cast the output of the non-recursive term to the correct type.").
				At(parse.Location(anchor.Columns[i].Source)))
		} else if own.Implicit().CollationOID() != t.Implicit().CollationOID() {
			panic(pgerr.New(pgerr.CollationMismatch, `recursive query "%s" column %d has collation "%s" in non-recursive term but collation "%s" overall`,
				c.Syntax.Ctename, i+1, own.Collation(collate.Default).Name, t.Collation(collate.Default).Name).
				Hint("Use the COLLATE clause to set the collation of the non-recursive term.").
				At(parse.Location(anchor.Columns[i].Source)))
		}
	}
	if c.Syntax.SearchClause != nil || c.Syntax.CycleClause != nil {
		anchor, step = b.traverse(c, anchor, step)
	}
	rel := scope.Relation{Columns: c.Columns}
	rel.Node = &logical.Recursive{
		Name: c.Syntax.Ctename, Anchor: anchor.Node, Step: step.Node, AnchorColumns: anchor.IDs(), StepColumns: step.IDs(),
		Columns: rel.IDs(), Distinct: !s.All,
	}
	return rel
}

// checkStep reports whether a tree holds the work scan, and refuses the places
// where more rows in the work table could mean fewer in the result.
func checkStep(c *scope.CTE, node logical.Node) (found bool) {
	for i, input := range node.Inputs() {
		if !checkStep(c, *input) {
			continue
		}
		found = true
		switch n := node.(type) {
		case *logical.Join:
			if n.Kind == logical.FullJoin || n.Kind == logical.LeftJoin && i == 1 {
				panic(invalidReference(c, "within an outer join", c.WorkScanAt))
			}
		case *logical.SetOp:
			if n.Kind == logical.Except && (i == 1 || n.All) {
				panic(invalidReference(c, "within EXCEPT", c.WorkScanAt))
			}
			if n.Kind == logical.Intersect && n.All {
				panic(invalidReference(c, "within INTERSECT", c.WorkScanAt))
			}
		case *logical.Aggregate:
			if len(n.Calls) > 0 {
				panic(pgerr.New(pgerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term"))
			}
		}
	}
	return found || node == logical.Node(c.WorkScan)
}
