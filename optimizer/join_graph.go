package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
)

// relations is a set of a join graph's relations.
type relations uint64

const maxRelations = 64

// joinGraph is a tree of joins taken apart into what can be reordered.
//
// Inner joins may go in any order. The right side of a left, semi, anti or mark
// join is attached: it joins alone, by its own kind and conditions, to any set
// that has the relations which those conditions read.
type joinGraph struct {
	*planner
	relations  []*relation
	conditions []graphCondition
	// classes are columns that inner joins make equal. Any two can be a join's key.
	classes [][]classMember
	// last are the conditions that wait until everything is joined.
	last []logical.Expr
}

type relation struct {
	node       plan.Node
	columns    logical.Set
	attachedBy *logical.Join
	needs      relations
	neighbours relations
	// guards are the neighbours by conditions that cannot fail.
	guards relations
}

type graphCondition struct {
	expr  logical.Expr
	reads relations
}

type classMember struct {
	column *logical.Column
	of     relations
}

func (p *planner) implementJoin(n *logical.Join, conditions []logical.Expr) plan.Node {
	if n.IsDependent() {
		return p.filter(p.dependentJoin(n), conditions)
	}
	if n.Kind == logical.FullJoin || !p.uses(joinOrdering) {
		left := p.implement(n.Left)
		right := p.implement(n.Right)
		spec := p.specifyJoin(n.Kind, n.On, outputsOf(left), outputsOf(right))
		spec.takeFrom(n)
		return p.filter(p.join(spec, left, right, p.chooseJoin(spec, sideOf(left), sideOf(right), !p.uses(joinOrdering))), conditions)
	}
	g := &joinGraph{planner: p}
	g.connect(append(g.addJoin(n, maxRelations), conditions...))
	return p.filter(g.build(g.search()), g.last)
}

// add adds at most room relations for a tree, and returns its inner conditions.
func (g *joinGraph) add(n logical.Node, room int) []logical.Expr {
	below, conditions := n, []logical.Expr(nil)
	if filter, ok := n.(*logical.Filter); ok && !slices.ContainsFunc(filter.Conditions, logical.IsVolatile) {
		below = filter.Input
		conditions = filter.Conditions
	}
	join, ok := below.(*logical.Join)
	if !ok || room < 2 || join.Kind == logical.FullJoin || join.IsDependent() || g.rerun && isWorthKeeping(join) {
		g.addRelation(n)
		return nil
	}
	return append(g.addJoin(join, room), conditions...)
}

func (g *joinGraph) addRelation(n logical.Node) *relation {
	node := g.implement(n)
	r := &relation{node: node, columns: outputsOf(node)}
	g.relations = append(g.relations, r)
	return r
}

func (g *joinGraph) addJoin(n *logical.Join, room int) []logical.Expr {
	first := len(g.relations)
	conditions := g.add(n.Left, room-1)
	if n.Kind == logical.InnerJoin {
		return slices.Concat(conditions, g.add(n.Right, room-(len(g.relations)-first)), n.On)
	}
	left := relations(1)<<len(g.relations) - relations(1)<<first
	r := g.addRelation(n.Right)
	r.attachedBy = n
	r.needs = g.reading(logical.NodeReads(n)) & left
	// An error, such as a second match, is only for the rows that survive the other joins.
	risky := n.Kind == logical.SingleJoin || slices.ContainsFunc(n.On, scalar.MayFail) || n.Test != nil && scalar.MayFail(n.Test)
	if r.needs == 0 || risky || slices.ContainsFunc(n.On, logical.IsVolatile) {
		r.needs = left
	}
	if n.Mark != 0 {
		r.columns.Add(n.Mark)
	}
	return conditions
}

func (g *joinGraph) reading(columns logical.Set) (set relations) {
	for i, r := range g.relations {
		if r.columns.Meets(columns) {
			set |= 1 << i
		}
	}
	return set
}

// link makes some relations neighbours, by a condition that is safe if it cannot fail.
func (g *joinGraph) link(set relations, safe bool) {
	for i, r := range g.relations {
		if set>>i&1 == 0 {
			continue
		}
		r.neighbours |= set
		if safe {
			r.guards |= set
		}
	}
}

// isGuarded reports whether a later join, by a safe condition, could drop rows of a tree.
func (g *joinGraph) isGuarded(t *joinTree) bool {
	for i, r := range g.relations {
		if t.set>>i&1 != 0 && r.guards&^t.set != 0 {
			return true
		}
	}
	return false
}

func (g *joinGraph) connect(conditions []logical.Expr) {
	var attached relations
	for i, r := range g.relations {
		if r.attachedBy != nil {
			attached |= 1 << i
			g.link(r.needs|1<<i, true)
		}
	}
	var classes scalar.Equivalence
	for _, c := range conditions {
		reads := g.reading(logical.Reads(c))
		a, b, isEquality := scalar.EqualColumns(c)
		switch {
		case reads == 0 || logical.IsVolatile(c) || scalar.IsRecheck(c) || reads&(reads-1) == 0 && reads&attached == 0:
			g.last = append(g.last, c)
		case isEquality && reads&attached == 0:
			classes.Join(a, b)
		default:
			g.conditions = append(g.conditions, graphCondition{c, reads})
			g.link(reads, !scalar.MayFail(scalar.Untried(c)))
		}
	}
	for _, class := range classes {
		var all relations
		g.classes = append(g.classes, sliceutil.Map(class, func(c *logical.Column) classMember {
			member := classMember{c, g.reading(logical.SetOf(c.ID))}
			all |= member.of
			return member
		}))
		g.link(all, true)
	}
}

// between returns the conditions that joining two sets makes it possible to test.
func (g *joinGraph) between(left, right *joinTree) (on []logical.Expr) {
	for _, class := range g.classes {
		l := g.representatives(class, left)
		r := g.representatives(class, right)
		for i := range max(len(l), len(r)) * min(len(l), len(r), 1) {
			// Pairing each extra member with the other side's first makes them all equal.
			if i < len(l) {
				on = append(on, &logical.Compare{Op: function.Equal, Left: l[i], Right: r[0]})
			}
			if i > 0 && i < len(r) {
				on = append(on, &logical.Compare{Op: function.Equal, Left: l[0], Right: r[i]})
			}
		}
	}
	for _, c := range g.conditions {
		if c.reads&^(left.set|right.set) == 0 && c.reads&^left.set != 0 && (c.reads&^right.set != 0 || right.isAttached(g)) {
			on = append(on, c.expr)
		}
	}
	return on
}

// representatives returns the members of a class to join a tree by: all of them
// if no join has made them equal yet, and else the one with the fewest values.
func (g *joinGraph) representatives(class []classMember, t *joinTree) (columns []*logical.Column) {
	var from relations
	for _, member := range class {
		if member.of&t.set != 0 {
			columns = append(columns, member.column)
			from |= member.of
		}
	}
	if from&(from-1) == 0 {
		return columns
	}
	fewest := columns[0]
	for _, c := range columns {
		if g.column(c.ID).distinct < g.column(fewest.ID).distinct {
			fewest = c
		}
	}
	return []*logical.Column{fewest}
}
