package frame

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/executor/incremental"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

// viewPlan is how an incremental view is kept up to date.
type viewPlan struct {
	*incremental.Plan
	target *logical.Target
}

// maintenanceEnv binds an incremental view's own query. The views
// that it reads are their tables, since they are maintained first.
type maintenanceEnv struct{ *Frame }

func (m maintenanceEnv) Scope() *catalog.Scope {
	scope := *m.Frame.Scope()
	scope.OutOfDate = nil
	scope.SecuredRole = 0 // if policies bind its owner, it cannot be read
	return &scope
}

// planView returns the plan of an incremental view, or why it cannot have one.
func (f *Frame) planView(view *catalog.Table) (*viewPlan, error) {
	env := maintenanceEnv{f}
	bound, err := bind.StoredQuery(env, view.Query, view.Owner)
	if err != nil {
		return nil, err
	}
	if !view.Unpopulated {
		if err := requirePopulated(bound); err != nil {
			return nil, err
		}
	}
	compiled, err := f.compileView(view.Name, bound)
	if err != nil {
		return nil, err
	}
	if err := requireRecordedSources(f.txn.Catalog(), view, bound); err != nil {
		return nil, err
	}
	target, err := bind.Target(env, view)
	if err != nil {
		return nil, err
	}
	return &viewPlan{compiled, target}, nil
}

// requireRecordedSources refuses a view that uses an object on which the catalog
// does not know it to depend, since a change of that would go unnoticed.
func requireRecordedSources(cat *catalog.Catalog, view *catalog.Table, bound *bind.Result) error {
	recorded := catalog.Sources[catalog.Object](cat, view)
	for _, use := range bound.Uses {
		used := use.Object.Head()
		if !slices.ContainsFunc(recorded, func(o catalog.Object) bool { return o.Head().OID == used.OID }) {
			const reason = `It calls a function whose body uses %s "%s", and a body's names are looked up at each call.`
			return incremental.Refusal(view.Name, reason, use.Object.Kind(), used.Name)
		}
	}
	return nil
}

func (f *Frame) compileView(name string, bound *bind.Result) (*incremental.Plan, error) {
	if bound.Transient {
		return nil, incremental.Refusal(name, "It has a literal that depends on the time.")
	}
	normalize := func(q *logical.Query) error { return rewrite.View(f.ctx, q, f.env()) }
	return incremental.Compile(name, bound.Query, normalize)
}

// checkIncremental says why a view cannot be maintained, or filled by its owner.
func (f *Frame) checkIncremental(view *catalog.Table) error {
	asOwner := f.AsRole(view.Owner)
	if _, err := asOwner.planView(view); err != nil {
		return err
	}
	if view.Unpopulated {
		return nil
	}
	return asOwner.context().authorizeQuery(view.Query, view.Owner)
}

// maintainViews brings the incremental views that the transaction affects up to date.
// A view is younger than those that it reads, so the order of OIDs serves both for
// locking them without deadlock and for maintaining them.
func (f *Frame) maintainViews() error {
	views := catalog.IncrementalViews(f.txn.Catalog(), f.txn.ChangedTables()...)
	if views == nil {
		return nil
	}
	if err := f.txn.LockViews(f.ctx, views); err != nil {
		return err
	}
	for _, listed := range views {
		// It may have been dropped or emptied during the wait for its lock.
		view := f.txn.Catalog().Table(listed.OID)
		if view == nil || view.Unpopulated {
			continue
		}
		if err := f.AsRole(view.Owner).maintainView(view); err != nil {
			return f.context().withoutHiddenValues(err, view)
		}
	}
	return nil
}

func (f *Frame) maintainView(view *catalog.Table) error {
	p, err := f.cachedViewPlan(view)
	if err != nil {
		return err
	}
	env := incremental.Env{Txn: f.txn.Txn, Eval: f.EvalContext(), Memory: f.backend.Account.Budget()}
	return p.Maintain(env, p.target)
}

func (f *Frame) cachedViewPlan(view *catalog.Table) (*viewPlan, error) {
	cache := &f.backend.Server.viewPlans
	version := f.txn.Catalog().Version()
	if p := cache.get(version, view.OID); p != nil {
		return p, nil
	}
	p, err := f.planView(view)
	// A transaction's own catalog would only push out the plans that all others share.
	if err == nil && !f.txn.EditedCatalog() {
		cache.put(version, view.OID, p)
	}
	return p, err
}

// viewPlanCache has the plans that were made under one version of the catalog.
type viewPlanCache struct {
	mu      sync.Mutex
	version uint64
	byView  map[catalog.OID]*viewPlan
}

func (c *viewPlanCache) get(version uint64, view catalog.OID) *viewPlan {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version != version {
		return nil
	}
	return c.byView[view]
}

func (c *viewPlanCache) put(version uint64, view catalog.OID, p *viewPlan) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.version != version {
		c.version = version
		c.byView = map[catalog.OID]*viewPlan{}
	}
	c.byView[view] = p
}

// outOfDate reports whether an incremental view's rows are not what its query gives the transaction.
func (c *statementContext) outOfDate(view *catalog.Table) bool {
	if c.txn.Predates(view) || c.txn.HasChanged(view) {
		return true
	}
	return slices.ContainsFunc(catalog.Sources[*catalog.Table](c.scope.Catalog, view), c.txn.HasChanged)
}

// readsOutOfDate reports whether a plan reads the rows of an incremental view that is out of date.
func (c *statementContext) readsOutOfDate(bound *bind.Result) bool {
	return slices.ContainsFunc(bound.Uses, func(use *bind.Use) bool {
		table, ok := use.Object.(*catalog.Table)
		return ok && table.IsIncremental() && c.outOfDate(table)
	})
}
