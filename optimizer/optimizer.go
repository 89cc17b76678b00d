// Package optimizer turns a logical query into a physical plan.
//
// It first rewrites the tree by the rules listed in this file, one to a file.
// It then plans bottom-up: it estimates rows, orders joins, and places a motion
// wherever an operator needs a locus that its input does not have. No rule or
// choice may change an answer, so each optional one can be switched off in tests.
//
// This package is part of the engine's inside and has no stable API.
package optimizer

import (
	"context"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// MotionChoice is the setting gpgo.motion.
type MotionChoice uint8

// The ways to bring a join's sides together. A forced one is used where it is legal.
const (
	MotionAuto MotionChoice = iota
	MotionRedistribute
	MotionBroadcast
)

// Feature is a set of things that the optimizer does unless a test says not to.
type Feature uint8

// The optional features. Only Prefetching is needed for safety: a plan without
// it is not checked, and may end in the interconnect's deadlock report.
const (
	Unnesting Feature = 1 << iota
	JoinOrdering
	JoinFilters
	SharedScans
	PartialAggregation
	Prefetching
)

// Options is what planning depends on.
type Options struct {
	Segments int
	Stats    func(*catalog.Table) storage.TableStats
	Indexes  func(*catalog.Table) []*catalog.Index
	Env      function.Env
	Motion   MotionChoice
	// Without is for tests; no setting or flag reaches it.
	Without Feature
}

func (o *Options) uses(f Feature) bool { return o.Without&f == 0 }

// rewriter holds what the rules share.
type rewriter struct {
	Options
	query   *logical.Query
	columns *logical.Columns
	eval    *eval.Context
	// forView is set for the query of an incremental view, which has only joins to work with.
	forView bool
}

// rules run in this order, each over the whole query.
var rules = []func(*rewriter){
	(*rewriter).inlineCTEs,
	(*rewriter).simplifyExprs,
	(*rewriter).casesToFilters,
	(*rewriter).lowerSetOps,
	(*rewriter).dropAliases,
	(*rewriter).pruneColumns,
	(*rewriter).postponeFailures,
	(*rewriter).pushFiltersAroundSubqueries,
	(*rewriter).unnest,
	(*rewriter).dropAliases,
	(*rewriter).postponeFailures,
	(*rewriter).pushFilters,
	(*rewriter).liftComputes,
	(*rewriter).windowsToJoins,
	(*rewriter).splitDistinctAggregates,
	(*rewriter).splitAverages,
	(*rewriter).deferComputes,
	(*rewriter).dropAliases,
	(*rewriter).pruneColumns,
	(*rewriter).tryEarly,
	(*rewriter).followDemand,
}

// Normalize rewrites a query as Optimize begins to, in ways that depend on the
// query alone: subqueries become joins, and filters move down.
func Normalize(ctx context.Context, q *logical.Query, env function.Env) (err error) {
	defer pgerr.Catch(&err)
	r := &rewriter{Options: Options{Env: env}, query: q, columns: q.Columns, eval: &eval.Context{Ctx: ctx, Env: env}, forView: true}
	for _, rule := range []func(){
		r.inlineCTEs, r.simplifyExprs, r.lowerSetOps, r.dropAliases, r.pruneColumns, r.postponeFailures, r.pushFiltersAroundSubqueries,
		r.unnest, r.dropAliases, r.postponeFailures, r.pushFilters, r.dropAliases, r.pruneColumns, r.tryEarly,
	} {
		rule()
	}
	return nil
}

// Optimize plans a query, and consumes it.
func Optimize(ctx context.Context, q *logical.Query, options Options) (_ *plan.Plan, err error) {
	defer pgerr.Catch(&err)
	r := &rewriter{Options: options, query: q, columns: q.Columns, eval: &eval.Context{Ctx: ctx, Env: options.Env}}
	for _, rule := range rules {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		rule(r)
	}
	p := newPlanner(r).planQuery()
	if options.uses(Prefetching) {
		err = p.Check()
	}
	return p, err
}
