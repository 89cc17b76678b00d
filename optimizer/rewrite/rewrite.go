// Package rewrite turns a logical query into an equivalent one that is easier to plan.
//
// Each rule has a name and a file, and the tables here give their order. A rule's
// comment shows its rewrite, and says when that would be wrong. No rule changes a
// query's rows. Those that are not required can be switched off, which costs time
// and may have an expression evaluated, or fail, for a row that is then dropped.
//
// This package is part of the engine's inside and has no stable API.
package rewrite

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// rule is one pass over the whole query.
type rule struct {
	name  string
	apply func(*rewriter)
	// required rules make the only trees that the planner can take, or that mean what was written.
	required bool
	// queriesOnly rules are left out for an incremental view, whose operators must not depend on statistics.
	queriesOnly bool
}

// rules run in this order. Some clean up after others, and so run more than once.
var rules = []rule{
	{name: "inline_correlated_ctes", apply: (*rewriter).inlineCorrelatedCTEs, required: true},
	{name: "inline_ctes", apply: (*rewriter).inlineCTEs},
	{name: "simplify", apply: (*rewriter).simplifyExprs},
	{name: "answer_from_views", apply: (*rewriter).answerFromViews, queriesOnly: true},
	{name: "case_to_filter", apply: (*rewriter).casesToFilters, queriesOnly: true},
	{name: "lower_set_ops", apply: (*rewriter).lowerSetOps, required: true},
	{name: "drop_aliases", apply: (*rewriter).dropAliases},
	{name: "prune_columns", apply: (*rewriter).pruneColumns},
	{name: "postpone_failures", apply: (*rewriter).postponeFailures, required: true},
	{name: "push_filters", apply: (*rewriter).pushFiltersAroundSubqueries},
	{name: "unnest", apply: (*rewriter).unnest},
	{name: "drop_aliases", apply: (*rewriter).dropAliases},
	{name: "postpone_failures", apply: (*rewriter).postponeFailures, required: true},
	{name: "push_filters", apply: (*rewriter).pushFilters},
	{name: "lift_computes", apply: (*rewriter).liftComputes, queriesOnly: true},
	{name: "window_to_join", apply: (*rewriter).windowsToJoins, queriesOnly: true},
	{name: "drop_dependent_keys", apply: (*rewriter).dropDependentKeys, queriesOnly: true},
	{name: "split_distinct", apply: (*rewriter).splitDistinctAggregates, queriesOnly: true},
	{name: "split_average", apply: (*rewriter).splitAverages, queriesOnly: true},
	{name: "defer_computes", apply: (*rewriter).deferComputes, queriesOnly: true},
	{name: "factor_aggregates", apply: (*rewriter).factorAggregates, queriesOnly: true},
	{name: "drop_aliases", apply: (*rewriter).dropAliases},
	{name: "prune_columns", apply: (*rewriter).pruneColumns},
	{name: "try_early", apply: (*rewriter).tryEarly},
	{name: "follow_demand", apply: (*rewriter).followDemand, required: true, queriesOnly: true},
}

// Names returns the names of the rules that are required, and of those that can be switched off.
func Names() (required, optional []string) {
	for _, rule := range rules {
		list := &optional
		if rule.required {
			list = &required
		}
		if !slices.Contains(*list, rule.name) {
			*list = append(*list, rule.name)
		}
	}
	return required, optional
}

// Options is what rewriting depends on.
type Options struct {
	Env function.Env
	// TableRows estimates a table's size.
	TableRows func(*catalog.Table) float64
	// Views may be nil.
	Views Views
	// Disabled names the optional rules to leave out.
	Disabled []string
	// AfterRule, if set, is called each time a rule has run.
	AfterRule func(name string)
}

// rewriter holds what the rules share.
type rewriter struct {
	Options
	query   *logical.Query
	columns *logical.Columns
	eval    *eval.Context
	// forView is set for the query of an incremental view, which has only joins to work with.
	forView bool
}

// Query rewrites a query in place, for the planner.
func Query(ctx context.Context, q *logical.Query, options Options) error {
	return (&rewriter{Options: options}).run(ctx, q)
}

// View rewrites the query of an incremental view in place. The result depends on
// the query alone. A change to it makes every such view be built again, as its operators differ.
func View(ctx context.Context, q *logical.Query, env function.Env) error {
	return (&rewriter{Options: Options{Env: env}, forView: true}).run(ctx, q)
}

func (r *rewriter) run(ctx context.Context, q *logical.Query) (err error) {
	defer pgerr.Catch(&err)
	r.query, r.columns = q, q.Columns
	r.eval = &eval.Context{Ctx: ctx, Env: r.Env}
	for _, rule := range rules {
		r.checkInterrupt()
		if r.forView && rule.queriesOnly || !rule.required && slices.Contains(r.Disabled, rule.name) {
			continue
		}
		rule.apply(r)
		if r.AfterRule != nil {
			r.AfterRule(rule.name)
		}
	}
	return nil
}

func (r *rewriter) checkInterrupt() { pgerr.CheckInterrupt(r.eval.Ctx) }
