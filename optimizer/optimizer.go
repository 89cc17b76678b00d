// Package optimizer turns a logical query into a physical plan.
//
// Package rewrite first applies its rules to the tree. The planner here then works
// bottom-up: it estimates rows, orders joins, and places a motion wherever an
// operator needs a locus that its input does not have. None of its choices changes
// an answer, so the optional ones have names and can be switched off like rules.
//
// This package is part of the engine's inside and has no stable API.
package optimizer

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/rewrite"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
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

// The planner's optional rules.
const (
	indexScans         = "index_scans"
	indexJoins         = "index_joins"
	joinOrdering       = "join_ordering"
	joinFilters        = "join_filters"
	topNCutoff         = "top_n_cutoff"
	rankCutoff         = "rank_cutoff"
	sharedScans        = "shared_scans"
	partitionPruning   = "partition_pruning"
	partialAggregation = "partial_aggregation"
	eagerAggregation   = "eager_aggregation"
	sharedArguments    = "shared_arguments"
)

// Prefetching is a rule that only tests may switch off. A plan without it is not
// checked, and may end in the interconnect's deadlock report.
const Prefetching = "prefetching"

// OptionalRules returns the names that the setting gpgo.disabled_rules takes.
func OptionalRules() []string {
	_, names := rewrite.Names()
	return append(names, indexScans, indexJoins, joinOrdering, joinFilters, topNCutoff, rankCutoff, sharedScans, partitionPruning,
		partialAggregation, eagerAggregation, sharedArguments)
}

// Options is what planning depends on.
type Options struct {
	Segments int
	Stats    func(*catalog.Table) storage.TableStats
	// LeafStats is Stats for some leaves of a partitioned table.
	LeafStats func(*catalog.Table, []*partition.Node) storage.TableStats
	// Params are those of the run that is being planned, as far as they are known. They only choose partitions.
	Params  []types.Value
	Indexes Indexes       // may be nil
	Views   rewrite.Views // may be nil
	Env     function.Env
	Motion  MotionChoice
	// AvoidScans takes any index that serves, whatever it costs.
	AvoidScans bool
	// Disabled names the optional rules to do without.
	Disabled []string
}

func (o *Options) uses(rule string) bool { return !slices.Contains(o.Disabled, rule) }

// Optimize plans a query, and consumes it.
func Optimize(ctx context.Context, q *logical.Query, options Options) (_ *plan.Plan, err error) {
	defer pgerr.Catch(&err)
	tableRows := func(t *catalog.Table) float64 { return options.Stats(t).Rows }
	err = rewrite.Query(ctx, q, rewrite.Options{Env: options.Env, TableRows: tableRows, Views: options.Views, Disabled: options.Disabled})
	if err != nil {
		return nil, err
	}
	p := newPlanner(ctx, q, options).planQuery()
	if options.uses(Prefetching) {
		err = p.Check()
	}
	return p, err
}
