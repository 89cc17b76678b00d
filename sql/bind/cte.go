package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var sharings = map[pg.CTEMaterialize]logical.Sharing{
	pg.CTEMaterialize_CTEMaterializeAlways: logical.ShareAlways, pg.CTEMaterialize_CTEMaterializeNever: logical.ShareNever,
}

// With binds a WITH clause for the current level.
func (b *binder) With(w *pg.WithClause) {
	l := b.Level
	var all []*scope.CTE
	for _, n := range w.GetCtes() {
		c := &scope.CTE{Syntax: n.GetCommonTableExpr(), Level: l}
		if slices.ContainsFunc(all, func(other *scope.CTE) bool { return other.Syntax.Ctename == c.Syntax.Ctename }) {
			panic(pgerr.New(pgerr.DuplicateAlias, `WITH query name "%s" specified more than once`, c.Syntax.Ctename).At(c.Syntax.Location))
		}
		all = append(all, c)
	}
	for i, c := range all {
		// Under RECURSIVE every item sees all, and one is bound when another first needs it.
		l.CTEs = all[:i]
		if w.Recursive {
			l.CTEs = all
		}
		if !c.Started {
			b.bindCTE(c, w.Recursive)
		}
	}
	l.CTEs = all
}

func (b *binder) bindCTE(c *scope.CTE, recursive bool) {
	defer func(current *scope.Level) { b.Level = current }(b.Level)
	b.Level = c.Level
	c.Started = true
	b.openCTEs = append(b.openCTEs, c)
	var rel scope.Relation
	switch s := c.Syntax.Ctequery.GetSelectStmt(); {
	case s == nil:
		rel = b.modifyingCTE(c)
	case recursive && s.Op == pg.SetOperation_SETOP_UNION:
		rel = b.recursiveUnion(c, s)
	default:
		rel = b.coerce.Settle(b.Query(s))
	}
	if c.WorkScan == nil && (c.Syntax.SearchClause != nil || c.Syntax.CycleClause != nil) {
		panic(pgerr.New(pgerr.SyntaxError, "WITH query is not recursive").At(c.Syntax.Location))
	}
	b.openCTEs = b.openCTEs[:len(b.openCTEs)-1]
	c.Columns = c.Rename(rel.Columns)
	c.Plan = &logical.CTE{Name: c.Syntax.Ctename, Plan: rel.Node, Columns: rel.IDs(), Sharing: sharings[c.Syntax.Ctematerialized]}
	if c.Syntax.Ctequery.GetSelectStmt() == nil {
		c.Plan.Sharing = logical.ShareAlways
		b.effects = append(b.effects, c.Plan)
	}
}

func (b *binder) cteItem(c *scope.CTE, r *pg.RangeVar) (logical.Node, *scope.Item) {
	if !c.Started {
		b.bindCTE(c, true)
	}
	if c.Plan == nil {
		b.checkSelfReference(c, r)
	}
	if len(c.Columns) == 0 && slices.Contains(b.effects, c.Plan) {
		panic(pgerr.New(pgerr.FeatureNotSupported, `WITH query "%s" does not have a RETURNING clause`, r.Relname).At(r.Location))
	}
	alias := r.Relname
	if r.Alias != nil {
		alias = r.Alias.Aliasname
	}
	rel := scope.Relation{Columns: make([]scope.Column, len(c.Columns))}
	for i, source := range c.Columns {
		id := b.NewColumn(alias, source.Name, b.Columns.Type(source.ID))
		rel.Columns[i] = scope.Column{Name: source.Name, ID: id, Table: source.Table, Number: source.Number}
	}
	leaf := logical.Leaf{Columns: rel.IDs()}
	rel.Node = &logical.CTEScan{Leaf: leaf, CTE: c.Plan, Alias: alias}
	if c.Plan == nil { // the query names itself, and reads the rows of its last round
		c.WorkScan = &logical.WorkScan{Leaf: leaf, Name: r.Relname, Of: scope.Relation{Columns: c.Columns}.IDs()}
		c.WorkScanAt = r.Location
		rel.Node = c.WorkScan
	}
	return rel.Node, b.NewItem(r.Relname, rel.Columns, r.Alias)
}

// modifyingCTE binds an INSERT, UPDATE, DELETE or MERGE in WITH.
func (b *binder) modifyingCTE(c *scope.CTE) scope.Relation {
	if c.Level.Parent != nil || b.Names.IsStored() && !b.mayWrite {
		panic(pgerr.New(pgerr.FeatureNotSupported, "WITH clause containing a data-modifying statement must be at the top level").
			At(c.Syntax.Location))
	}
	return b.statement(c.Syntax.Ctequery)
}
