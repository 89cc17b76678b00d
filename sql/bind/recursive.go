package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (c *cte) invalidReference(where string, location int32) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.syntax.Ctename, where).At(location)
}

func errInRecursion(construct string) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", construct)
}

func (b *binder) checkSelfReference(c *cte, r *pg.RangeVar) {
	for _, inner := range b.openCTEs[slices.Index(b.openCTEs, c)+1:] {
		if inner.level == c.level {
			panic(pgerr.New(pgerr.FeatureNotSupported, "mutual recursion between WITH items is not implemented").At(c.syntax.Location))
		}
	}
	switch {
	case c.syntax.Ctequery.GetSelectStmt().GetOp() != pg.SetOperation_SETOP_UNION:
		panic(pgerr.New(pgerr.InvalidRecursion, `recursive query "%s" does not have the form non-recursive-term UNION [ALL] recursive-term`,
			r.Relname).At(c.syntax.Location))
	case c.columns == nil:
		panic(c.invalidReference("within its non-recursive term", r.Location))
	case c.workScan != nil:
		panic(c.invalidReference("more than once", r.Location))
	}
	if b.level.syntax.GetLockingClause() != nil {
		panic(errInRecursion("FOR UPDATE/SHARE"))
	}
	for l := b.level.parent; l != c.level; l = l.parent {
		if l.clause != fromClause {
			panic(c.invalidReference("within a subquery", r.Location))
		}
	}
}

// recursiveUnion binds a UNION whose second arm may read the CTE itself.
func (b *binder) recursiveUnion(c *cte, s *pg.SelectStmt) relation {
	b.enter()
	defer b.leave()
	b.with(s.WithClause)
	anchor := b.query(s.Larg)
	c.columns = c.rename(anchor.columns)
	for i, source := range c.columns {
		t := b.read(source).Type()
		if source.untyped != nil {
			t = types.Text
		}
		c.columns[i] = column{name: source.name, id: b.newColumn(c.syntax.Ctename, source.name, t)}
	}
	step := b.query(s.Rarg)
	if c.workScan == nil {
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
	c.checkStep(step.node)
	anchor, step, common := b.alignArms(s, b.settle(anchor), step)
	for i, t := range common {
		if own := b.columns.Type(c.columns[i].id); !own.Is(t) || own.Mod != t.Mod {
			panic(pgerr.New(pgerr.DatatypeMismatch, `recursive query "%s" column %d has type %s in non-recursive term but type %s overall`,
				c.syntax.Ctename, i+1, own, t).Hint("Cast the output of the non-recursive term to the correct type.").At(parse.Location(anchor.columns[i].source)))
		}
	}
	if c.syntax.SearchClause != nil || c.syntax.CycleClause != nil {
		anchor, step = b.traverse(c, anchor, step)
	}
	rel := relation{columns: c.columns}
	rel.node = &logical.Recursive{
		Name: c.syntax.Ctename, Anchor: anchor.node, Step: step.node, AnchorColumns: anchor.ids(), StepColumns: step.ids(),
		Columns: rel.ids(), Distinct: !s.All,
	}
	return rel
}

// checkStep reports whether a tree holds the work scan, and refuses the places
// where more rows in the work table could mean fewer in the result.
func (c *cte) checkStep(node logical.Node) (found bool) {
	for i, input := range node.Inputs() {
		if !c.checkStep(*input) {
			continue
		}
		found = true
		switch n := node.(type) {
		case *logical.Join:
			if n.Kind == logical.FullJoin || n.Kind == logical.LeftJoin && i == 1 {
				panic(c.invalidReference("within an outer join", c.workScanAt))
			}
		case *logical.SetOp:
			if n.Kind == logical.Except && (i == 1 || n.All) {
				panic(c.invalidReference("within EXCEPT", c.workScanAt))
			}
			if n.Kind == logical.Intersect && n.All {
				panic(c.invalidReference("within INTERSECT", c.workScanAt))
			}
		case *logical.Aggregate:
			if len(n.Calls) > 0 {
				panic(pgerr.New(pgerr.InvalidRecursion, "aggregate functions are not allowed in a recursive query's recursive term"))
			}
		}
	}
	return found || node == logical.Node(c.workScan)
}
