package optimizer

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// planner chooses physical operators for a rewritten tree, which it leaves as it is.
type planner struct {
	Options
	estimator
	ctx     context.Context
	query   *logical.Query
	columns *logical.Columns
	plan    *plan.Plan
	// shared has the plan of each CTE, which all its scans read.
	shared map[*logical.CTE]*plan.Materialize
	// top is the top-N whose input is being planned, if that is one table.
	top *topN
	// joinIndexes has the indexes of each scan that a join has thought of looking into.
	joinIndexes map[*plan.Scan][]*usableIndex
	// rerun is set within a tree that runs again and again on one goroutine.
	rerun bool
	// hidden is set below a Barrier, where estimates must not give away the bounds of columns.
	hidden bool
	// counting is set once the data-changing CTEs are planned.
	counting bool
}

func newPlanner(ctx context.Context, q *logical.Query, options Options) *planner {
	return &planner{
		Options:     options,
		estimator:   estimator{stats: map[logical.ColumnID]columnStats{}, unread: map[logical.ColumnID]func() columnStats{}},
		ctx:         ctx,
		query:       q,
		joinIndexes: map[*plan.Scan][]*usableIndex{},
		columns:     q.Columns,
		plan: &plan.Plan{
			Result:   q.Result,
			Columns:  q.Columns,
			Segments: options.Segments,
			SubPlans: map[logical.Node]*plan.SubPlan{},
		},
		shared: map[*logical.CTE]*plan.Materialize{},
	}
}

func (p *planner) planQuery() *plan.Plan {
	p.plan.Effects = sliceutil.Map(p.query.Effects, p.materialized)
	p.counting = true
	root := p.implement(p.query.Root)
	if locus := root.Head().Locus; locus.Distributed() || locus.OnSegment || locus.Kind == distribution.Replicated {
		root = p.motion(plan.Gather, root, nil)
	}
	p.plan.Root = root
	p.planSubqueries()
	p.finish()
	return p.plan
}

// implement returns the physical plan of a tree, with its estimates and its locus.
func (p *planner) implement(n logical.Node) plan.Node {
	pgerr.CheckInterrupt(p.ctx)
	if p.rerun && isWorthKeeping(n) {
		return p.keep(n)
	}
	switch n := n.(type) {
	case *logical.Scan:
		return p.scan(n, nil)
	case *logical.SourceScan:
		return p.sourceScan(n, nil)
	case *logical.Values:
		return values(n.Columns, n.Rows)
	case *logical.CTEScan:
		return p.cteScan(n)
	case *logical.WorkScan:
		return &plan.WorkScan{Header: leafHeader(n.Columns, distribution.General, unknownRows/10), From: n}
	case *logical.Filter:
		return p.implementFilter(n)
	case *logical.Compute:
		return p.compute(p.implement(n.Input), n.Columns, n.Exprs)
	case *logical.Expand:
		return p.expand(n)
	case *logical.Join:
		return p.implementJoin(n, nil)
	case *logical.Aggregate:
		return p.aggregate(p.implement(n.Input), n.Keys, n.Calls)
	case *logical.GroupingSets:
		return p.groupingSets(n)
	case *logical.Window:
		return p.window(n, nil)
	case *logical.Sort:
		return p.sort(n, nil)
	case *logical.Limit:
		return p.limit(n)
	case *logical.SetOp:
		return p.unionAll(n)
	case *logical.Recursive:
		return p.recursive(n)
	case *logical.Modify:
		return p.modify(n)
	case *logical.Barrier:
		return p.barrier(n)
	case *logical.RowByRow:
		return p.rowByRow(n)
	}
	panic(pgerr.Internal("cannot plan %T", n))
}

func leafHeader(columns []logical.ColumnID, kind distribution.LocusKind, rows float64) plan.Header {
	return plan.Header{
		Columns: columns,
		Locus:   distribution.Locus{Kind: kind},
		Rows:    max(rows, 1),
		Cost:    rows * costColumn * float64(1+len(columns)),
	}
}

// above starts a node that has its input's columns and locus, and a share of its rows.
func above(input plan.Node, share, costPerRow float64) plan.Unary {
	h := *input.Head()
	h.Cost += h.Rows * costPerRow
	h.Rows = max(h.Rows*share, 1)
	return plan.Unary{Header: h, Input: input}
}

func values(columns []logical.ColumnID, rows [][]logical.Expr) plan.Node {
	return &plan.Values{Header: leafHeader(columns, distribution.General, float64(len(rows))), Defines: columns, Exprs: rows}
}

func (p *planner) expand(n *logical.Expand) plan.Node {
	input := p.implement(n.Input)
	expand := &plan.Expand{Unary: above(input, p.expandedRows(n.Calls), costExpr), Calls: n.Calls, Ordinality: n.Ordinality}
	expand.Columns = slices.Concat(expand.Columns, logical.Defined(n))
	return expand
}

// recursive plans a recursive CTE, which runs in one place.
func (p *planner) recursive(n *logical.Recursive) plan.Node {
	const steps = 10 // a guess, as in PostgreSQL
	anchor := p.gathered(p.implement(n.Anchor))
	step := p.implementRerun(n.Step, true)
	header := leafHeader(n.Columns, distribution.Single, anchor.Head().Rows+steps*step.Head().Rows)
	header.Cost += anchor.Head().Cost + steps*step.Head().Cost
	return &plan.Recursive{Header: header, Anchor: anchor, Step: step, From: n}
}

func (p *planner) barrier(n *logical.Barrier) plan.Node {
	defer func(was bool) { p.hidden = was }(p.hidden)
	p.hidden = true
	return &plan.Barrier{Unary: above(p.implement(n.Input), 1, 0), View: n.View}
}

func (p *planner) rowByRow(n *logical.RowByRow) plan.Node {
	input := p.gathered(p.implement(n.Input))
	if values, ok := input.(*plan.Values); ok {
		values.RowByRow = true
		return values
	}
	return &plan.RowByRow{Unary: above(input, 1, costRowByRow)}
}

func goesRowByRow(root logical.Node) (found bool) {
	logical.Walk(root, func(n logical.Node) {
		_, ok := n.(*logical.RowByRow)
		found = found || ok
	})
	return found
}

func (p *planner) implementFilter(n *logical.Filter) plan.Node {
	neverHolds := func(e logical.Expr) bool { return scalar.IsConst(e, false) || scalar.IsNullConst(e) }
	if slices.ContainsFunc(n.Conditions, neverHolds) && !logical.IsImpure(n) {
		return values(n.Output(), nil)
	}
	if p.rerun && isWorthKeeping(n.Input) {
		return p.filterKept(n)
	}
	switch input := n.Input.(type) {
	case *logical.Scan:
		return p.scan(input, n.Conditions)
	case *logical.SourceScan:
		return p.filter(p.sourceScan(input, n.Conditions), n.Conditions)
	case *logical.Join:
		return p.implementJoin(input, n.Conditions)
	case *logical.Window:
		return p.filter(p.window(input, n.Conditions), n.Conditions)
	}
	return p.filter(p.implement(n.Input), n.Conditions)
}

func (p *planner) filter(input plan.Node, conditions []logical.Expr) plan.Node {
	if len(conditions) == 0 {
		return input
	}
	conditions = p.cheapestFirst(conditions)
	return &plan.Filter{Unary: above(input, p.restrict(conditions), costExpr), Conditions: conditions}
}

func (p *planner) compute(input plan.Node, columns []logical.ColumnID, exprs []logical.Expr) plan.Node {
	n := &plan.Compute{Unary: above(input, 1, costExpr*float64(len(exprs))), Defines: columns, Exprs: exprs}
	n.Columns = slices.Concat(n.Columns, columns)
	for i, e := range exprs {
		p.stats[columns[i]] = p.statsOf(e)
		if source, ok := sameGroupColumn(e); ok {
			n.Locus = n.Locus.WithEqual(source, columns[i])
		}
	}
	return n
}

// sameGroupColumn returns the column of e if e only converts it, without loss,
// within its placement family.
func sameGroupColumn(e logical.Expr) (logical.ColumnID, bool) {
	switch e := e.(type) {
	case *logical.Column:
		return e.ID, true
	case *logical.Cast:
		if isWidening(e) && distribution.Family(e.Arg.Type()) == distribution.Family(e.T) {
			return sameGroupColumn(e.Arg)
		}
	}
	return 0, false
}

func (p *planner) materialized(cte *logical.CTE) *plan.Materialize {
	if p.shared[cte] == nil {
		p.shared[cte] = &plan.Materialize{Unary: above(p.implement(cte.Plan), 1, costMove), Name: cte.Name, Prefetched: true}
	}
	return p.shared[cte]
}

func (p *planner) cteScan(n *logical.CTEScan) plan.Node {
	source := p.materialized(n.CTE)
	available := logical.SetOf(source.Columns...)
	from := logical.Keep(n.CTE.Columns, n.CTE.Columns, available)
	to := logical.Keep(n.Columns, n.CTE.Columns, available)
	return p.sharedScan(source, from, to)
}

func (p *planner) sharedScan(source *plan.Materialize, from, to []logical.ColumnID) plan.Node {
	n := &plan.SharedScan{Header: leafHeader(to, 0, source.Rows), Source: source, From: from, Defines: to}
	n.Locus = source.Locus.Renamed(from, to)
	for i, id := range to {
		p.stats[id] = p.column(from[i]).among(source.Rows)
	}
	return n
}

func (p *planner) unionAll(n *logical.SetOp) plan.Node {
	union := &plan.Append{Header: plan.Header{Columns: n.Columns}, ArmColumns: n.ArmColumns, Defines: n.Columns}
	inOrder := goesRowByRow(n)
	for i, arm := range n.Arms {
		input := p.implement(arm)
		if inOrder {
			input = p.gathered(input)
		}
		union.Arms = append(union.Arms, input)
		h := input.Head()
		union.Rows += h.Rows
		union.Cost += h.Cost
		locus := h.Locus.Renamed(n.ArmColumns[i], n.Columns)
		if i > 0 {
			locus = commonLocus(union.Locus, locus)
		}
		union.Locus = locus
		for j, id := range n.Columns {
			p.stats[id] = p.column(n.ArmColumns[i][j]).among(h.Rows).merged(p.stats[id])
		}
	}
	return union
}

// commonLocus returns the locus of two sets of rows together.
func commonLocus(a, b distribution.Locus) distribution.Locus {
	if !a.Distributed() && !b.Distributed() {
		return distribution.Locus{Kind: max(a.Kind, b.Kind), OnSegment: a.OnSegment || b.OnSegment}
	}
	common := distribution.Locus{Kind: distribution.Hashed}
	for i, key := range a.Keys {
		if len(a.Keys) == len(b.Keys) && key.Meets(b.Keys[i]) {
			common.Keys = append(common.Keys, key.Intersect(b.Keys[i]))
		}
	}
	if len(common.Keys) == 0 || len(common.Keys) < len(a.Keys) {
		return distribution.Locus{Kind: distribution.Scattered}
	}
	return common
}

// modify inserts on every segment at once where it can, since storage places
// each row itself. Other changes lock their rows in order, on one goroutine.
func (p *planner) modify(n *logical.Modify) plan.Node {
	input := p.implement(n.Input)
	if !n.Parallel() {
		input = p.gathered(input)
	}
	modify := &plan.Modify{Unary: above(input, 1, costBuild), From: n, Counted: p.counting}
	modify.Columns = n.Output()
	// A user's volatile function may read the table, and sees the rows that are changed so far.
	mayLook := func(fn *function.Overload) bool { return fn.UserCode && fn.Effects != function.NoEffects }
	modify.Immediate = logical.TreeCalls(n.Input, mayLook)
	if modify.Locus.Distributed() {
		modify.Locus = distribution.Locus{Kind: distribution.Scattered}
	} else {
		modify.Locus = distribution.Locus{Kind: distribution.Single}
	}
	return modify
}
