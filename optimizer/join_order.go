package optimizer

import (
	"math/bits"
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// searchBudget is how many joins dynamic programming may cost before the greedy search takes over.
const searchBudget = 2500

// mostSearched is the most relations that dynamic programming is tried on.
const mostSearched = 24

// joinTree is the best known way to join a set of relations.
type joinTree struct {
	side
	set, neighbours relations
	outputs         logical.Set

	left, right *joinTree
	spec        *joinSpec
	choice      joinChoice
	// after are conditions that filter the join's rows, where they cannot be its own.
	after []logical.Expr
}

func (t *joinTree) relation(g *joinGraph) *relation {
	return g.relations[bits.TrailingZeros64(uint64(t.set))]
}

// isAttached reports whether t is an attached relation that is not joined yet.
func (t *joinTree) isAttached(g *joinGraph) bool {
	return t.left == nil && t.relation(g).attachedBy != nil
}

func (g *joinGraph) search() *joinTree {
	var leaves []*joinTree
	for i, r := range g.relations {
		leaves = append(leaves, &joinTree{side: sideOf(r.node), set: 1 << i, neighbours: r.neighbours, outputs: r.columns})
	}
	return g.greedy(g.exhaustive(leaves))
}

// exhaustive joins connected sets by dynamic programming, small sets first. It
// returns a tree for each connected part of the graph, or the leaves if it gave up.
func (g *joinGraph) exhaustive(leaves []*joinTree) []*joinTree {
	bySize := [][]*joinTree{nil, leaves}
	budget := searchBudget
	for size := 2; size <= len(leaves); size++ {
		var level []*joinTree
		position := map[relations]int{}
		for smaller := 1; smaller <= size/2; smaller++ {
			for _, a := range bySize[smaller] {
				for _, b := range bySize[size-smaller] {
					overlap := a.set&b.set != 0
					connected := a.neighbours&b.set != 0
					mirrored := 2*smaller == size && a.set > b.set // the pair comes up as (b, a) too
					if overlap || !connected || mirrored {
						continue
					}
					budget--
					if budget < 0 || len(leaves) > mostSearched {
						return leaves
					}
					t := g.combine(a, b)
					if t == nil {
						continue
					}
					if i, seen := position[t.set]; !seen {
						position[t.set] = len(level)
						level = append(level, t)
					} else if t.cost < level[i].cost {
						level[i] = t
					}
				}
			}
		}
		bySize = append(bySize, level)
	}
	return largestTrees(bySize)
}

// largestTrees picks trees, the largest first, until each relation is in one.
func largestTrees(bySize [][]*joinTree) (parts []*joinTree) {
	var covered relations
	for _, level := range slices.Backward(bySize) {
		for _, t := range level {
			if t.set&covered == 0 {
				parts = append(parts, t)
				covered |= t.set
			}
		}
	}
	return parts
}

// greedy joins, again and again, the connected pair that shrinks its rows the
// most, or the smallest pair if none is connected.
func (g *joinGraph) greedy(trees []*joinTree) *joinTree {
	tried := map[[2]*joinTree]*joinTree{}
	bestPair := func(connected bool) (best *joinTree) {
		growth := func(t *joinTree) float64 {
			if connected {
				preferSmall := 1 + 1e-9*t.rows // breaks ties
				return t.rows / max(t.left.rows, t.right.rows) * preferSmall
			}
			return t.rows
		}
		for i, a := range trees {
			for _, b := range trees[:i] {
				if connected && a.neighbours&b.set == 0 {
					continue
				}
				t, ok := tried[[2]*joinTree{a, b}]
				if !ok {
					t = g.combine(b, a)
					tried[[2]*joinTree{a, b}] = t
				}
				if t != nil && (best == nil || growth(t) < growth(best)) {
					best = t
				}
			}
		}
		return best
	}
	for len(trees) > 1 {
		best := bestPair(true)
		if best == nil {
			best = bestPair(false)
		}
		trees = slices.DeleteFunc(trees, func(t *joinTree) bool { return t.set&best.set != 0 })
		trees = append(trees, best)
	}
	return trees[0]
}

// combine costs the join of two trees, or returns nil if it is not legal.
func (g *joinGraph) combine(left, right *joinTree) *joinTree {
	pgerr.CheckInterrupt(g.ctx)
	if left.isAttached(g) {
		left, right = right, left
	}
	if left.isAttached(g) || right.isAttached(g) && right.relation(g).needs&^left.set != 0 {
		return nil
	}
	t := &joinTree{set: left.set | right.set, neighbours: left.neighbours | right.neighbours, left: left, right: right}
	t.outputs = left.outputs.Union(right.outputs)
	if right.isAttached(g) {
		join := right.relation(g).attachedBy
		t.spec = g.specifyJoin(join.Kind, join.On, left.outputs, right.outputs)
		t.after = g.between(left, right)
		t.spec.takeFrom(join)
	} else {
		t.spec = g.specifyJoin(logical.InnerJoin, g.between(left, right), left.outputs, right.outputs)
		for key := range t.spec.risky {
			if scalar.MayFail(key.Left) && g.isGuarded(left) || scalar.MayFail(key.Right) && g.isGuarded(right) {
				t.spec.tries = true
			}
		}
	}
	t.choice = g.chooseJoin(t.spec, left.side, right.side, false)
	t.side = t.choice.side
	for _, condition := range t.after {
		t.rows = max(t.rows*max(g.selectivity(condition), unknownEquality), 1)
	}
	return t
}

func (g *joinGraph) build(t *joinTree) plan.Node {
	if t.left == nil {
		return t.relation(g).node
	}
	n := g.filter(g.join(t.spec, g.build(t.left), g.build(t.right), t.choice), t.after)
	n.Head().Rows = t.rows
	return n
}
