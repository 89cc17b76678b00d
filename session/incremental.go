package session

import (
	"slices"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/executor/incremental"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
)

// viewPlan is how an incremental view is kept up to date.
type viewPlan struct {
	*incremental.Plan
	target *logical.Target
}

// maintaining is the session as an incremental view's own query is bound in it:
// the views that it reads are their tables, since they are maintained first.
type maintaining struct{ live }

func (m maintaining) Scope() *catalog.Scope {
	scope := *m.live.Scope()
	scope.OutOfDate = nil
	return &scope
}

// planView returns the plan of an incremental view, or why it cannot have one.
func (s *Session) planView(view *catalog.Table) (*viewPlan, error) {
	p := &viewPlan{}
	env := maintaining{live{s}}
	bound, err := bind.StoredQuery(env, view.Query, view.Owner)
	if err == nil && !view.Unpopulated {
		err = requirePopulated(bound)
	}
	if err != nil {
		return nil, err
	}
	if p.Plan, err = s.compileView(view.Name, bound); err != nil {
		return nil, err
	}
	followed := catalog.Sources[catalog.Object](s.txn.Catalog(), view)
	for _, use := range bound.Uses {
		if o := use.Object; !slices.ContainsFunc(followed, func(f catalog.Object) bool { return f.Head().OID == o.Head().OID }) {
			return nil, incremental.Refusal(view.Name, `It calls a function whose body uses %s "%s", and a body's names are looked up at each call.`, o.Kind(), o.Head().Name)
		}
	}
	p.target, err = bind.Target(env, view)
	return p, err
}

// checkIncremental says why a view cannot be maintained, or filled by its owner.
func (s *Session) checkIncremental(view *catalog.Table) error {
	defer s.actAs(view.Owner)()
	if _, err := s.planView(view); err != nil || view.Unpopulated {
		return err
	}
	return s.view().authorizeQuery(view.Query, view.Owner)
}

func (s *Session) compileView(name string, bound *bind.Result) (*incremental.Plan, error) {
	if bound.Transient {
		return nil, incremental.Refusal(name, "It has a literal that depends on the time.")
	}
	return incremental.Compile(name, bound.Query, func(q *logical.Query) error { return rewrite.View(s.ctx, q, s.view()) })
}

// maintainViews brings the incremental views that the transaction affects up to
// date, just before it commits. A view is younger than those that it reads, so
// the order of OIDs serves both for taking turns and for maintaining.
func (s *Session) maintainViews() error {
	views := catalog.IncrementalViews(s.txn.Catalog(), s.txn.ChangedTables()...)
	if views == nil {
		return nil
	}
	if err := s.txn.LockViews(s.ctx, views); err != nil {
		return err
	}
	for _, view := range views {
		// It may have been dropped or emptied meanwhile.
		view = s.txn.Catalog().Table(view.OID)
		if view == nil || view.Unpopulated {
			continue
		}
		if err := s.maintainView(view); err != nil {
			return s.view().withoutHiddenValues(err, view)
		}
	}
	return nil
}

func (s *Session) maintainView(view *catalog.Table) error {
	defer s.actAs(view.Owner)()
	p, err := s.cachedViewPlan(view)
	if err != nil {
		return err
	}
	return p.Maintain(incremental.Env{Txn: s.txn.Txn, Eval: &eval.Context{Ctx: s.ctx, Env: s.view()}, Memory: s.engine.memory}, p.target)
}

// viewPlans has the plans that were made under one version of the catalog.
type viewPlans struct {
	mu      sync.Mutex
	catalog uint64
	byView  map[catalog.OID]*viewPlan
}

func (s *Session) cachedViewPlan(view *catalog.Table) (*viewPlan, error) {
	cache, version := &s.engine.viewPlans, s.txn.Catalog().Version()
	cache.mu.Lock()
	p, current := cache.byView[view.OID], cache.catalog == version
	cache.mu.Unlock()
	if p != nil && current {
		return p, nil
	}
	p, err := s.planView(view)
	if err != nil || s.txn.EditedCatalog() {
		return p, err
	}
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.catalog != version {
		cache.catalog, cache.byView = version, map[catalog.OID]*viewPlan{}
	}
	cache.byView[view.OID] = p
	return p, nil
}

// outOfDate reports whether an incremental view's rows are not what its query gives the transaction.
func (v *view) outOfDate(table *catalog.Table) bool {
	return v.txn.Predates(table) || slices.ContainsFunc(append(catalog.Sources[*catalog.Table](v.scope.Catalog, table), table), v.txn.HasChanged)
}

// readsOutOfDate reports whether a plan reads the rows of an incremental view that is out of date.
func (v *view) readsOutOfDate(bound *bind.Result) bool {
	return slices.ContainsFunc(bound.Uses, func(use *bind.Use) bool {
		table, ok := use.Object.(*catalog.Table)
		return ok && table.IsIncremental() && v.outOfDate(table)
	})
}

// explainView returns the operators of the incremental view that a statement creates or refreshes, or nil.
func (s *Session) explainView(n *pg.Node, clauses parse.Clauses) ([]string, error) {
	env := maintaining{live{s}}
	if create := n.GetCreateTableAsStmt(); ddl.IsIncremental(create, clauses) {
		bound, err := bind.Statement(env, create.Query, bind.Params{})
		if err == nil {
			err = s.view().authorize(bound, "")
		}
		if err != nil {
			return nil, err
		}
		p, err := s.compileView(create.Into.Rel.Relname, bound)
		if err != nil {
			return nil, err
		}
		return p.Explain(create.Into.Rel.Relname), nil
	}
	refresh := n.GetRefreshMatViewStmt()
	if refresh == nil {
		return nil, nil
	}
	o, err := env.Scope().Find(catalog.Relations, bind.NameOf(refresh.Relation))
	view, _ := o.(*catalog.Table)
	if view == nil || !view.IsIncremental() {
		return nil, err
	}
	if err := env.Scope().Catalog.Require(s.view().role, view, catalog.PrivSelect, nil); err != nil {
		return nil, err
	}
	p, err := s.planView(view)
	if err != nil {
		return nil, err
	}
	return p.Explain(view.Name), nil
}
