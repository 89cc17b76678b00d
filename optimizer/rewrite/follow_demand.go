package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// followDemand makes side effects happen for the rows that PostgreSQL runs them
// for, and in its order: it takes one row at a time through the plan, and no more than are asked for.
//
//	Limit(3, Compute(finish(id), job)) => Limit(3, Compute(finish(id), RowByRow(job)))
//
// Whole batches remain where nobody can tell: for pure expressions, and where all
// rows will be read and the only effects are on sequences that one call each advances.
func (r *rewriter) followDemand() {
	f := &demandFollower{rewriter: r, readers: map[*logical.CTE]int{}}
	if env, ok := r.Env.(function.RandomEnv); ok {
		f.seeded = env.Random().Seeded()
	}
	roots := r.roots()
	for _, root := range roots {
		logical.Walk(*root, f.survey)
	}
	if !f.found && len(f.readers) == 0 {
		return
	}
	for _, root := range slices.Backward(roots[1:]) {
		*root = f.follow(*root, plan.AllRows, false)
	}
	r.query.Root = f.follow(r.query.Root, plan.FetchedRows, false)
}

type demandFollower struct {
	*rewriter
	// seeded makes the order of random numbers matter.
	seeded  bool
	readers map[*logical.CTE]int
	// found is set if the query is volatile or runs a user's code.
	found bool
	// advanced has the argument of each call that advances a sequence.
	advanced []logical.Expr
	// interleaved is set if the calls could see each other's effects.
	interleaved bool
}

func (f *demandFollower) hasEffects(fn *function.Overload) bool {
	return fn.Effects > function.DrawsRandom || fn.Effects == function.DrawsRandom && f.seeded
}

// survey notes a node's calls, and the CTE that it reads.
func (f *demandFollower) survey(n logical.Node) {
	if scan, ok := n.(*logical.CTEScan); ok {
		f.readers[scan.CTE]++
	}
	if modify, ok := n.(*logical.Modify); ok && modify.InterleavesTriggers() {
		f.interleaved = true
	}
	// VALUES goes through its rows in order anyway, so it may name a sequence in each.
	_, inOrder := n.(*logical.Values)
	before := len(f.advanced)
	n.Visit(logical.Visitor{Expr: func(e *logical.Expr) {
		logical.Contains(*e, func(e logical.Expr) bool {
			fn := logical.Overload(e)
			if fn == nil {
				return false
			}
			f.found = f.found || fn.UserCode || fn.Volatility == function.Volatile
			switch {
			case fn.Effects != function.AdvancesSequence:
				f.interleaved = f.interleaved || f.hasEffects(fn)
			case !inOrder || !scalar.Contains(f.advanced[before:], e.Operands()[0]):
				f.noteSequence(e.Operands()[0])
			}
			return false
		})
	}})
}

func (f *demandFollower) noteSequence(name logical.Expr) {
	mayBeSame := func(other logical.Expr) bool {
		a, aKnown := name.(*logical.Const)
		b, bKnown := other.(*logical.Const)
		return !aKnown || !bKnown || a.Value.Word == b.Value.Word
	}
	f.interleaved = f.interleaved || slices.ContainsFunc(f.advanced, mayBeSame)
	f.advanced = append(f.advanced, name)
}

// follow rewrites a tree of whose rows some are wanted. With rerun it runs many times.
func (f *demandFollower) follow(n logical.Node, demand plan.Demand, rerun bool) logical.Node {
	if scan, ok := n.(*logical.CTEScan); ok && demand != plan.AllRows && !rerun && f.canStream(scan.CTE, demand) {
		return f.follow(f.streamed(scan), demand, false)
	}
	if filter, ok := n.(*logical.Filter); ok && demand != plan.FirstRows {
		n = sinkVolatile(filter)
	}
	for _, sub := range logical.Subqueries(n) {
		sub.Plan = f.follow(sub.Plan, plan.FirstRows, true)
	}
	for _, input := range n.Inputs() {
		*input = f.follow(*input, demandOnInputs(n, demand), rerun || isRerun(n, input))
	}
	early := demand != plan.AllRows
	needsOrder := func(fn *function.Overload) bool {
		return f.hasEffects(fn) && (early || f.interleaved) || fn.UserCode && !fn.SelfContained && early
	}
	switch n.(type) {
	case *logical.Aggregate, *logical.GroupingSets:
		early = false
	}
	if !logical.NodeCalls(n, needsOrder) {
		return n
	}
	switch n := n.(type) {
	case *logical.Values:
		return rowByRow(n)
	case *logical.Filter:
		var plain []logical.Expr
		n.Conditions, plain = sliceutil.Partition(n.Conditions, func(e logical.Expr) bool { return logical.Calls(e, needsOrder) })
		n.Input = rowByRow(scalar.MergeFilter(n.Input, plain))
	case *logical.Compute, *logical.Expand, *logical.Aggregate, *logical.GroupingSets:
		input := n.Inputs()[0]
		*input = rowByRow(*input)
	}
	return n
}

func rowByRow(n logical.Node) logical.Node {
	if _, already := n.(*logical.RowByRow); already {
		return n
	}
	return &logical.RowByRow{Input: n}
}

// demandOnInputs returns how many rows n takes, given how many of its own are wanted.
func demandOnInputs(n logical.Node, demand plan.Demand) plan.Demand {
	switch n := n.(type) {
	case *logical.Limit:
		if n.Count != nil {
			return plan.FirstRows
		}
	case *logical.Modify:
		if n.Limit != nil {
			return plan.FirstRows
		}
		return plan.AllRows
	case *logical.Sort, *logical.Aggregate, *logical.GroupingSets, *logical.Window:
		return plan.AllRows
	}
	return demand
}

func isRerun(n logical.Node, input *logical.Node) bool {
	switch n := n.(type) {
	case *logical.Recursive:
		return input == &n.Step
	case *logical.Join:
		return input == &n.Right && n.IsDependent()
	}
	return false
}

// canStream reports whether a CTE's only reader may stop before its end, and that could be noticed.
func (f *demandFollower) canStream(cte *logical.CTE, demand plan.Demand) bool {
	if f.readers[cte] != 1 || slices.Contains(f.query.Effects, cte) {
		return false
	}
	return demand == plan.FirstRows || logical.TreeCalls(cte.Plan, f.hasEffects)
}

// streamed puts a CTE's query in the place of its scan. The rules that must not cross its border have all run.
func (f *demandFollower) streamed(scan *logical.CTEScan) logical.Node {
	renamed := &logical.Compute{Input: scan.CTE.Plan}
	available := logical.Outputs(scan.CTE.Plan)
	for i, id := range scan.CTE.Columns {
		if available.Has(id) {
			renamed.Add(scan.Columns[i], f.columns.Ref(id))
		}
	}
	return renamed
}

// sinkVolatile moves a volatile condition below the joins that it does not need.
// PostgreSQL tests it there too, once for each row of its own table.
func sinkVolatile(n *logical.Filter) logical.Node {
	var staying []logical.Expr
	for _, c := range n.Conditions {
		place := &n.Input
		if logical.IsVolatile(c) && !logical.HasSubquery(c) {
			place = lowestPlace(place, c)
		}
		if place == &n.Input {
			staying = append(staying, c)
		} else {
			*place = scalar.MergeFilter(*place, []logical.Expr{c})
		}
	}
	return scalar.Filtered(n.Input, staying)
}

// lowestPlace returns the lowest input of a tree of joins that a condition can filter in its stead.
func lowestPlace(place *logical.Node, condition logical.Expr) *logical.Node {
	n := *place
	if filter, ok := n.(*logical.Filter); ok {
		n = filter.Input
	}
	join, ok := n.(*logical.Join)
	switch {
	case !ok || join.Kind == logical.FullJoin:
	case scalar.ReadsOnly(logical.Outputs(join.Left))(condition):
		return lowestPlace(&join.Left, condition)
	case join.Kind == logical.InnerJoin && scalar.ReadsOnly(logical.Outputs(join.Right))(condition):
		return lowestPlace(&join.Right, condition)
	}
	return place
}
