package frame

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/storage"
)

// plannedViews implements rewrite.Views for one planning of a statement.
type plannedViews struct {
	frame *Frame
	// context is from before the statement's snapshot was taken.
	context *statementContext
	claimed []*catalog.Table
	// isRefused says that a view would have served another transaction, which must not inherit the plan.
	isRefused bool
}

// viewsFor returns nil for a statement that must read the tables themselves: one that changes
// or locks rows, or whose snapshot is its caller's and so may be older than any view.
func (f *Frame) viewsFor(bound *bind.Result) *plannedViews {
	if f.snapshot != nil || slices.ContainsFunc(bound.Uses, func(use *bind.Use) bool { return use.Access != bind.Read }) {
		return nil
	}
	c := f.context()
	feedsView := func(use *bind.Use) bool {
		return catalog.IncrementalViews(c.scope.Catalog, use.Object.Head().OID) != nil
	}
	if !slices.ContainsFunc(bound.Uses, feedsView) {
		return nil
	}
	return &plannedViews{frame: f, context: c}
}

func (v *plannedViews) Over(tables []*catalog.Table) []*catalog.Table {
	if len(tables) == 0 || slices.ContainsFunc(tables, func(t *catalog.Table) bool { return t.RowSecurity }) {
		return nil
	}
	scope := v.context.Scope()
	return slices.DeleteFunc(catalog.IncrementalViews(scope.Catalog, tables[0].OID), func(view *catalog.Table) bool {
		sources := catalog.Sources[*catalog.Table](scope.Catalog, view)
		lacks := func(t *catalog.Table) bool {
			return !slices.ContainsFunc(sources, func(source *catalog.Table) bool { return source.OID == t.OID })
		}
		return view.Unpopulated || scope.IsOfOtherSession(view) || slices.ContainsFunc(tables, lacks)
	})
}

func (v *plannedViews) Query(view *catalog.Table) *logical.Query {
	bound, err := bind.StoredQuery(v.context, view.Query, view.Owner)
	if err != nil {
		return nil // which is no fault of this statement's
	}
	return bound.Query
}

func (v *plannedViews) Claim(view *catalog.Table) bool {
	if !v.frame.claimView(view) {
		v.isRefused = true
		return false
	}
	v.claimed = append(v.claimed, view)
	return true
}

func (v *plannedViews) LeadsIndex(table *catalog.Table, column catalog.ColumnID) bool {
	if table.Keyed != nil && table.Keyed.RecordKey[0] == column {
		return true
	}
	startsWithColumn := func(x *catalog.Index) bool { return x.Keys[0].Column == column }
	return slices.ContainsFunc(catalog.IndexesOf(v.context.scope.Catalog, table.OID), startsWithColumn)
}

// claimView locks a view, and reports whether it is still as it was and has what its query gives the
// transaction. It does not wait, since the statement has not asked for the view.
func (f *Frame) claimView(view *catalog.Table) bool {
	if f.snapshot != nil || f.context().outOfDate(view) {
		return false
	}
	if err := f.txn.LockTable(f.ctx, view.OID, storage.AccessShare, storage.NoWait); err != nil {
		return false
	}
	return f.txn.Catalog().Table(view.OID) == view
}
