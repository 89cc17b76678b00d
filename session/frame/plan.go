package frame

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/session/admission"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/storage"
)

// Plan is a statement's physical plan, with all that it rests on.
type Plan struct {
	bound    *bind.Result
	physical *plan.Plan
	context  PlanContext
	demand   admission.Demand
	// rewindable is executor.CanRewind.
	rewindable         bool
	plannedBySuperuser bool
	sizes              []tableSize
	indexCounts        []indexCount
	// views are read in place of their queries. With lacksViews, some could be in another transaction.
	views      []*catalog.Table
	lacksViews bool
	// runs counts those after the first.
	runs atomic.Int64
}

func uses(bound *bind.Result, relation catalog.OID) bool {
	return slices.ContainsFunc(bound.Uses, func(use *bind.Use) bool { return use.Object.Head().OID == relation })
}

func (p *Plan) writes() bool {
	return slices.ContainsFunc(p.bound.Uses, func(use *bind.Use) bool { return use.Access == bind.Write })
}

// tableSize is the rows that a table had, in the given leaves if it is partitioned.
type tableSize struct {
	table  *catalog.Table
	leaves []*partition.Node
	rows   float64
}

// outgrown reports whether a table has doubled or halved, so that another plan may be better.
func (p *Plan) outgrown(snapshot *storage.Snapshot) bool {
	const slack = 100 // rows, so that a small table's growth does not count
	// Counting many leaves may cost more than a run that prunes them, so only some runs do it.
	const leavesPerRun = 32
	run := p.runs.Add(1)
	for _, then := range p.sizes {
		if run%int64(len(then.leaves)/leavesPerRun+1) != 0 {
			continue
		}
		counted := snapshot
		if then.table.IsPartitioned() {
			counted = snapshot.OfLeaves(then.leaves)
		}
		if now := counted.Stats(then.table).Rows; now > 2*then.rows+slack || then.rows > 2*now+slack {
			return true
		}
	}
	return false
}

// cachedPlan returns a statement's last plan, with its relations locked, or nil if it no longer holds.
func (f *Frame) cachedPlan(st *Statement, params bind.Params) (*Plan, error) {
	p := st.lastPlan.Load()
	if p == nil || p.context != f.PlanContext() {
		return nil, nil
	}
	if !params.Open && !sameTypes(p.bound.Params, params.Types) {
		return nil, nil
	}
	for _, use := range p.bound.Uses {
		if err := f.Lock(use.Object.Head().OID, use.Access); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(p.views, func(view *catalog.Table) bool { return !f.claimView(view) }) {
		return nil, nil
	}
	// Whoever held those locks may have changed the catalog.
	c := f.context()
	if p.context != f.PlanContext() || c.readsOutOfDate(p.bound) {
		return nil, nil
	}
	return p, nil
}

// BindInnerQuery binds the InnerQuery of a statement, unless the statement's last plan still holds.
func (f *Frame) BindInnerQuery(st *Statement, params bind.Params) (*bind.Result, error) {
	cached, err := f.cachedPlan(st, params)
	if err != nil {
		return nil, err
	}
	if cached != nil {
		return cached.bound, nil
	}
	return bind.Statement(f, InnerQuery(st.Node), params)
}

// planStatement returns a query's plan, and the snapshot for running it, which the caller closes.
func (f *Frame) planStatement(st *Statement, command string) (*Plan, *storage.Snapshot, error) {
	params := f.args.Params()
	cached, err := f.cachedPlan(st, params)
	if err != nil {
		return nil, nil, err
	}
	if cached != nil {
		if err := f.Authorize(cached.bound, command); err != nil {
			return nil, nil, err
		}
		if snapshot := f.snapshotFor(cached); snapshot != nil {
			return cached, snapshot, nil
		}
	}
	// A change of the catalog during binding leaves the plan with an old context, so it is used only once.
	before := f.PlanContext()
	defer f.notePlanning(time.Now())
	bound, err := f.bindStatement(st, params)
	if err != nil {
		return nil, nil, err
	}
	p, snapshot, err := f.planBound(bound, command)
	if err == nil && !bound.Transient && !p.lacksViews {
		p.context = before
		st.lastPlan.Store(p)
	}
	return p, snapshot, err
}

// snapshotFor returns the snapshot for running a cached plan, or nil if the data now call for another plan.
func (f *Frame) snapshotFor(cached *Plan) *storage.Snapshot {
	snapshot := f.takeSnapshot()
	if cached.outgrown(snapshot) || !f.countsHold(cached, snapshot) {
		snapshot.Close()
		return nil
	}
	return snapshot
}

func (f *Frame) bindStatement(st *Statement, params bind.Params) (*bind.Result, error) {
	if st.bind != nil {
		return st.bind(f)
	}
	params.Types = slices.Clone(params.Types) // a routine's change as its records do
	if st.ofCursor {
		return bind.CursorQuery(f, st.Node, params)
	}
	return bind.Statement(f, st.Node, params)
}

// planBound is planStatement for a bound tree. The snapshot comes after the binder's locks, so it sees what their holders wrote.
func (f *Frame) planBound(bound *bind.Result, command string) (p *Plan, _ *storage.Snapshot, err error) {
	if err := f.Authorize(bound, command); err != nil {
		return nil, nil, err
	}
	views := f.viewsFor(bound)
	snapshot := f.takeSnapshot()
	defer func() {
		if p == nil { // after an error or a panic
			snapshot.Close()
		}
	}()
	p, err = f.optimize(bound, snapshot, views)
	return p, snapshot, err
}

var motionChoices = map[string]optimizer.MotionChoice{
	"auto":         optimizer.MotionAuto,
	"redistribute": optimizer.MotionRedistribute,
	"broadcast":    optimizer.MotionBroadcast,
}

// optimize plans a bound tree with a snapshot's statistics. The views may be nil.
func (f *Frame) optimize(bound *bind.Result, snapshot *storage.Snapshot, views *plannedViews) (*Plan, error) {
	env := f.env()
	var sizes []tableSize
	statsOf := func(table *catalog.Table, leaves []*partition.Node) storage.TableStats {
		stats := snapshot.OfLeaves(leaves).Stats(table)
		if !slices.ContainsFunc(sizes, func(s tableSize) bool { return s.table == table && slices.Equal(s.leaves, leaves) }) {
			sizes = append(sizes, tableSize{table, leaves, stats.Rows})
		}
		return stats
	}
	indexes := &plannedIndexes{frame: f, snapshot: snapshot}
	options := optimizer.Options{
		Segments:   f.backend.Server.Segments,
		Env:        env,
		Motion:     motionChoices[env.settings.Motion],
		Disabled:   env.settings.DisabledRules,
		Indexes:    indexes,
		AvoidScans: env.settings.AvoidScans,
		Params:     f.args.Values,
		LeafStats:  statsOf,
		Stats: func(table *catalog.Table) storage.TableStats {
			if table.IsPartitioned() {
				return statsOf(table, partition.Of(f.Scope().Catalog, table).Leaves)
			}
			return statsOf(table, nil)
		},
	}
	if views != nil {
		options.Views = views
	}
	physical, err := optimizer.Optimize(f.ctx, bound.Query, options)
	if err != nil {
		return nil, err
	}
	p := &Plan{
		bound: bound, physical: physical, demand: demandOf(physical), rewindable: executor.CanRewind(physical),
		sizes: sizes, indexCounts: indexes.counts, plannedBySuperuser: f.IsSuperuser(),
	}
	if views != nil {
		p.views, p.lacksViews = views.claimed, views.isRefused
	}
	return p, nil
}
