package optimizer

import (
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
)

// finish settles what depends on the whole plan.
func (p *planner) finish() {
	passDemand(p.plan.Root, plan.FetchedRows)
	slice := 0
	p.plan.Walk(func(n plan.Node) {
		exprs, _ := n.Reads()
		p.plan.Volatile = p.plan.Volatile || !logical.CanRetry(&logical.And{Args: exprs})
		n.Head().ID = p.plan.Nodes
		p.plan.Nodes++
		switch n := n.(type) {
		case *plan.Motion:
			slice++
			n.Slice = slice
		case *plan.Limit:
			if n.Count != nil {
				passDemand(n.Input, plan.FirstRows)
			}
		case *plan.Join:
			if p.uses(joinFilters) {
				p.placeJoinFilters(n)
			}
		case *plan.Sort:
			if n.Count != nil && p.uses(topNCutoff) {
				placeCutoff(n, n.Input, n.Keys[0].Column)
			}
		}
		if usesLocus(n) || !p.uses(sharedScans) {
			pinScans(n)
		}
	})
	p.narrow()
}

// passDemand tells n, and the nodes that stream rows into it, that not all may be wanted.
func passDemand(n plan.Node, demand plan.Demand) {
	n.Head().Demand = demand
	inputs := n.Inputs()
	switch n.(type) {
	case *plan.Join:
		inputs = inputs[:1]
	case *plan.Sort, *plan.Aggregate, *plan.Window, *plan.Modify:
		return
	}
	for _, input := range inputs {
		passDemand(input, demand)
	}
}

// usesLocus reports whether a node counts on each goroutine getting its own segment's rows.
func usesLocus(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Join:
		return !n.Shared
	case *plan.Aggregate:
		return !n.Partial
	case *plan.Window, *plan.Materialize:
		return true
	}
	return false
}

func pinScans(n plan.Node) {
	inputs := n.Inputs()
	switch n := n.(type) {
	case *plan.Scan:
		n.Pinned = true
	case *plan.Motion:
		return
	case *plan.Join:
		if n.Shared {
			inputs = inputs[:1]
		}
	}
	for _, input := range inputs {
		pinScans(input)
	}
}

// narrow cuts each node's columns down to those that are read above it.
func (p *planner) narrow() {
	needs := map[plan.Node]logical.Set{}
	for _, root := range p.plan.Roots() {
		p.collectNeeds(root, logical.SetOf(p.plan.Result...), needs)
	}
	for n, needed := range needs {
		h := n.Head()
		h.Columns = logical.SetOf(h.Columns...).Intersect(needed).List()
	}
}

func (p *planner) collectNeeds(n plan.Node, needed logical.Set, needs map[plan.Node]logical.Set) {
	if before, seen := needs[n]; seen && needed.Within(before) {
		return
	}
	needed = needed.Union(needs[n])
	if motion, ok := n.(*plan.Motion); ok {
		needed.Add(plan.SortColumns(motion.Merge)...)
	}
	needs[n] = needed
	for _, subquery := range plan.Subqueries(n) {
		sub := p.plan.SubPlans[subquery.Plan]
		read := logical.Reads(subquery.Operands()...)
		read.Add(subquery.Result)
		for _, key := range sub.Keys {
			read.Add(key.Inner)
		}
		p.collectNeeds(sub.Root, read, needs)
	}
	if scan, ok := n.(*plan.SharedScan); ok {
		p.collectNeeds(scan.Source, logical.SetOf(logical.Keep(scan.From, scan.Defines, needed)...), needs)
	}
	exprs, columns := n.Reads()
	below := logical.Reads(exprs...).Union(needed)
	below.Add(columns...)
	for _, input := range n.Inputs() {
		p.collectNeeds(input, below, needs)
	}
}
