package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// throughView returns the destination beneath a view whose rows are those of one relation.
func (b *Binder) throughView(view *catalog.View, r *pg.RangeVar, then *catalog.Binding, access scope.Access, events catalog.Event) (d *destination) {
	top := layer{object: view, role: b.Role}
	var values []logical.Expr
	b.queries.InView(view, func(s *pg.SelectStmt) {
		l := b.Enter()
		defer b.Leave()
		if obstacle := b.obstacleToChanges(s); obstacle != "" {
			panic(errNotUpdatable(view, obstacle))
		}
		d = b.openDestination(s.FromClause[0].GetRangeVar(), access, events)
		l.Namespace = []scope.Entry{{Item: d.item}}
		top.conditions = b.queries.Conditions(s.WhereClause)
		values = b.queries.SelectList(s, len(view.Columns))
		if len(l.Aggregates)+len(l.Windows)+len(l.SetCalls) > 0 {
			panic(errNotUpdatable(view, "return aggregate, window or set-returning functions"))
		}
	})
	use := scope.NewUse(view, access, b.Role)
	ids := make([]logical.ColumnID, len(values)) // zero where the view computes its column
	b.Uses = append(b.Uses, use)
	for i, e := range values {
		if plain, ok := e.(*logical.Column); ok && slices.Contains(d.row, plain.ID) {
			ids[i] = plain.ID
		}
		top.positions = append(top.positions, slices.Index(d.row, ids[i]))
	}
	columns := scope.NamedColumns(use, ids, then)
	for i, c := range columns {
		if c.ID == 0 {
			columns[i].Computed = values[c.Number-1]
		}
	}
	d.layers = append(d.layers, top)
	d.item = b.NewItem(r.Relname, columns, r.Alias)
	d.item.Object = view
	d.then = then
	b.DeparseRelation(r, d.item, access)
	return d
}

// obstacleToChanges returns what, if anything, keeps a query's rows from being those of one relation.
func (b *Binder) obstacleToChanges(s *pg.SelectStmt) string {
	switch {
	case s.DistinctClause != nil:
		return "contain DISTINCT"
	case s.GroupClause != nil || s.HavingClause != nil:
		return "contain GROUP BY or HAVING"
	case s.Larg != nil:
		return "contain UNION, INTERSECT or EXCEPT"
	case s.WithClause != nil:
		return "contain WITH"
	case s.LimitCount != nil || s.LimitOffset != nil:
		return "contain LIMIT or OFFSET"
	case len(s.FromClause) == 1 && s.FromClause[0].GetRangeVar() != nil:
		o, _ := b.Find(catalog.Relations, syntax.RelationName(s.FromClause[0].GetRangeVar()), syntax.Nowhere)
		if o != nil && (o.Kind() == catalog.KindTable || o.Kind() == catalog.KindView) {
			return ""
		}
	}
	return "do not select from a single table or view"
}

func errNotUpdatable(view *catalog.View, obstacle string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot change view "%s"`, view.Name).
		Detail("Views that %s are not automatically updatable.", obstacle)
}

// checkOptions returns the conditions of views WITH CHECK OPTION, as checks of a row of the table.
func (b *Binder) checkOptions(d *destination, row []logical.ColumnID) (checks []logical.Check) {
	cascaded := false
	for _, l := range slices.Backward(d.layers[1:]) {
		view := l.object.(*catalog.View)
		cascaded = cascaded || view.CheckOption == catalog.CheckCascaded
		isChecked := cascaded || view.CheckOption != ""
		if !isChecked || l.conditions == nil {
			continue
		}
		condition := build.And(l.conditions...)
		if logical.HasSubquery(condition) {
			panic(pgerr.Unsupported("WITH CHECK OPTION over a subquery"))
		}
		holds := &logical.Coalesce{Args: []logical.Expr{b.over(d, row, condition), logical.False}, T: types.Bool}
		checks = slices.Insert(checks, 0, logical.Check{View: view.Name, Expr: holds})
	}
	return checks
}
