package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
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
