// Package incremental keeps materialized views equal to their queries, at a cost
// in proportion to each change.
//
// A view's query becomes a tree of operators over rows with weights: 1 for a row
// that comes and -1 for one that goes. A transaction runs the tree once, at its
// commit, under the view's maintenance lock, against the view's newest state.
//
// For example, take SELECT k, sum(v) FROM t GROUP BY k, where the group 'a' sums to 10.
// An UPDATE of one of its rows from 3 to 5 enters as ('a', 3) with weight -1 and
// ('a', 5) with weight 1. The aggregate adds both to its state and emits ('a', 10)
// with weight -1 and ('a', 12) with weight 1: one delete and one insert in the view.
//
// An operator that has state gets each row's address, a key and a namespace, from a
// key selector. Its changes then pass a shuffle, which cancels what cancels and gives
// them back in batches of distinct addresses, in the state's own order. So a change of
// any size takes bounded memory, and no row that exists in neither the old result
// nor the new ever reaches an expression that could fail on it.
//
// State is found by the whole key. A hash only chooses the key's group, as it
// does for tables, so no two keys are ever confused and rescaling moves nothing.
//
// This package is part of the engine's inside and has no stable API.
package incremental

import (
	"context"
	"strings"
	"time"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// Plan is a view's operators. It never changes, so transactions may share it.
type Plan struct {
	root        *node
	result      []logical.ColumnID
	columns     *logical.Columns
	sources     []*catalog.Table
	fingerprint uint64
}

// node is an operator's place in a Plan.
type node struct {
	operator
	title   string // in EXPLAIN
	inputs  []*node
	columns []logical.ColumnID
}

// operator turns the changes of its inputs into those of its result.
type operator interface {
	run(r *run, n *node, emit sink) error
	// describe adds all that decides its rows and its state to the plan's fingerprint.
	describe(d *description, n *node)
}

// change is rows that come or go, each as many times as its weight says.
type change struct {
	*vector.Batch
	weights []int64
}

// sink takes a change, and keeps no reference to it.
type sink func(change) error

// Explain returns the operators as EXPLAIN prints them.
func (p *Plan) Explain(view string) []string {
	lines := []string{"Incremental View " + view}
	p.root.walk(0, func(n *node, depth int) { lines = append(lines, strings.Repeat("      ", depth)+"  ->  "+n.title) })
	return lines
}

func (n *node) walk(depth int, visit func(n *node, depth int)) {
	visit(n, depth)
	for _, input := range n.inputs {
		input.walk(depth+1, visit)
	}
}

// Env is what maintaining a view works with.
type Env struct {
	Txn    *storage.Txn
	Eval   *eval.Context
	Memory *memory.Budget
}

// run is one transaction's maintenance of one view.
type run struct {
	Env
	*Plan
	state *viewstate.State
	// handles counts the state handles given out, which numbers them.
	handles uint16
	// shared is the table that a part of a build scans with the others, or nil.
	shared *storage.Scanner
}

// Maintain brings a view up to date with its transaction's writes, or builds it.
// It must be the transaction's turn.
func (p *Plan) Maintain(env Env, view *logical.Target) (err error) {
	defer pgerr.Catch(&err)
	started, rebuild := time.Now(), false
	for _, source := range p.sources {
		rebuild = rebuild || env.Txn.Replaced(source)
	}
	r := &run{Env: env, Plan: p, state: env.Txn.OpenViewState(view.Table, p.fingerprint, rebuild)}
	if err := r.writeView(view); err != nil {
		return err
	}
	r.state.Commits++
	r.state.MaintenanceTime += time.Since(started)
	return nil
}

func (r *run) pull(n *node, emit sink) error {
	return n.run(r, n, func(c change) error {
		if c.Rows == 0 {
			return nil
		}
		if err := context.Cause(r.Eval.Ctx); err != nil {
			return err
		}
		return emit(c)
	})
}

func (p *Plan) typesOf(ids []logical.ColumnID) []types.T {
	ts := make([]types.T, len(ids))
	for i, id := range ids {
		ts[i] = p.columns.Type(id)
	}
	return ts
}
