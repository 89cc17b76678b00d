package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// cte is an item of WITH.
type cte struct {
	syntax *pg.CommonTableExpr
	level  *level
	// plan is set once the query is bound. Until then, columns are those of the work table, if any.
	plan    *logical.CTE
	columns []column
	started bool
	// workScan is the query's reference to itself.
	workScan   *logical.WorkScan
	workScanAt int32
}

var sharings = map[pg.CTEMaterialize]logical.Sharing{
	pg.CTEMaterialize_CTEMaterializeAlways: logical.ShareAlways, pg.CTEMaterialize_CTEMaterializeNever: logical.ShareNever,
}

// with binds a WITH clause for the current level.
func (b *binder) with(w *pg.WithClause) {
	l := b.level
	var all []*cte
	for _, n := range w.GetCtes() {
		c := &cte{syntax: n.GetCommonTableExpr(), level: l}
		if slices.ContainsFunc(all, func(other *cte) bool { return other.syntax.Ctename == c.syntax.Ctename }) {
			panic(pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, c.syntax.Ctename).At(c.syntax.Location))
		}
		all = append(all, c)
	}
	for i, c := range all {
		// Under RECURSIVE every item sees all, and one is bound when another first needs it.
		if l.ctes = all[:i]; w.Recursive {
			l.ctes = all
		}
		if !c.started {
			b.bindCTE(c, w.Recursive)
		}
	}
	l.ctes = all
}

func (b *binder) findCTE(name string) *cte {
	for l := b.level; l != nil; l = l.parent {
		for _, c := range l.ctes {
			if c.syntax.Ctename == name {
				return c
			}
		}
	}
	return nil
}

func (b *binder) bindCTE(c *cte, recursive bool) {
	defer func(current *level) { b.level = current }(b.level)
	b.level, c.started = c.level, true
	b.openCTEs = append(b.openCTEs, c)
	var rel relation
	switch s := c.syntax.Ctequery.GetSelectStmt(); {
	case s == nil:
		rel = b.modifyingCTE(c)
	case recursive && s.Op == pg.SetOperation_SETOP_UNION:
		rel = b.recursiveUnion(c, s)
	default:
		rel = b.settle(b.query(s))
	}
	if c.workScan == nil && (c.syntax.SearchClause != nil || c.syntax.CycleClause != nil) {
		panic(pgerr.New(pgerr.SyntaxError, "WITH query is not recursive").At(c.syntax.Location))
	}
	b.openCTEs = b.openCTEs[:len(b.openCTEs)-1]
	c.columns = c.rename(rel.columns)
	c.plan = &logical.CTE{Name: c.syntax.Ctename, Plan: rel.node, Columns: rel.ids(), Sharing: sharings[c.syntax.Ctematerialized]}
	if c.syntax.Ctequery.GetSelectStmt() == nil {
		c.plan.Sharing, b.effects = logical.ShareAlways, append(b.effects, c.plan)
	}
}

func (c *cte) rename(columns []column) []column {
	names := parse.Strings(c.syntax.Aliascolnames)
	if len(names) > len(columns) {
		panic(pgerr.New(pgerr.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`,
			c.syntax.Ctename, len(columns), len(names)).At(c.syntax.Location))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].name = name
	}
	return columns
}

func (b *binder) cteItem(c *cte, r *pg.RangeVar) (logical.Node, *item) {
	if !c.started {
		b.bindCTE(c, true)
	}
	if c.plan == nil {
		b.checkSelfReference(c, r)
	}
	if len(c.columns) == 0 && slices.Contains(b.effects, c.plan) {
		panic(pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, r.Relname).At(r.Location))
	}
	alias := r.Relname
	if r.Alias != nil {
		alias = r.Alias.Aliasname
	}
	rel := relation{columns: make([]column, len(c.columns))}
	for i, source := range c.columns {
		rel.columns[i] = column{name: source.name, id: b.newColumn(alias, source.name, b.columns.Type(source.id)), table: source.table, number: source.number}
	}
	leaf := logical.Leaf{Columns: rel.ids()}
	if rel.node = (&logical.CTEScan{Leaf: leaf, CTE: c.plan, Alias: alias}); c.plan == nil {
		c.workScan, c.workScanAt = &logical.WorkScan{Leaf: leaf, Name: r.Relname, Of: relation{columns: c.columns}.ids()}, r.Location
		rel.node = c.workScan
	}
	return rel.node, b.newItem(r.Relname, rel.columns, r.Alias)
}

func (c *cte) invalidReference(where string, location int32) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRecursion, `recursive reference to query "%s" must not appear %s`, c.syntax.Ctename, where).At(location)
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
	for construct, present := range map[string]bool{"ORDER BY": s.SortClause != nil, "OFFSET": s.LimitOffset != nil, "LIMIT": s.LimitCount != nil} {
		if present {
			panic(pgerr.New(pgerr.FeatureNotSupported, "%s in a recursive query is not implemented", construct))
		}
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
