package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// joinSpec is a join's conditions, sorted by how they can be evaluated. Keys and
// bounds have an expression of the left side on the left.
type joinSpec struct {
	kind         logical.JoinKind
	keys, bounds []*logical.Compare
	others       []logical.Expr
	mark         logical.ColumnID
	test         logical.Expr
	nearest      *logical.Nearest
	// risky has the keys and bounds that may fail, each with the condition that it came from.
	risky map[*logical.Compare]logical.Expr
	// tries is set if something else could drop a row on which one of those fails.
	// The join then computes them under a Try, and has a plan.Fallback for such rows.
	tries bool
}

func (p *planner) specifyJoin(kind logical.JoinKind, on []logical.Expr, left, right logical.Set) *joinSpec {
	spec := &joinSpec{kind: kind}
	guarded := slices.ContainsFunc(on, func(e logical.Expr) bool { return !scalar.MayFail(scalar.Untried(e)) })
	for _, condition := range on {
		c, ok := scalar.ComparisonOf(scalar.Untried(condition), scalar.ReadsOnly(left))
		ok = ok && scalar.ReadsOnly(right)(c.Right) && !logical.IsVolatile(c) && c.Op != function.NotEqual && c.Op != function.Distinct
		risky := ok && scalar.MayFail(c)
		switch {
		case !ok, risky && guarded && !canTryAsKey(c):
			spec.others = append(spec.others, condition)
			continue
		case c.Op == function.Equal || c.Op == function.NotDistinct:
			spec.keys = append(spec.keys, c)
		default:
			spec.bounds = append(spec.bounds, c)
		}
		if risky {
			if spec.risky == nil {
				spec.risky = map[*logical.Compare]logical.Expr{}
			}
			spec.risky[c] = condition
		}
	}
	spec.tries = guarded || len(spec.keys) == 0
	return spec
}

// takeFrom adds what a join has besides its conditions.
func (s *joinSpec) takeFrom(n *logical.Join) { s.mark, s.test, s.nearest = n.Mark, n.Test, n.Nearest }

// canTryAsKey reports whether NULL can stand for an operand of c that fails.
func canTryAsKey(c *logical.Compare) bool { return c.Op != function.NotDistinct && logical.CanRetry(c) }

// isTried reports whether the operands of a key or bound are computed under a Try.
func (s *joinSpec) isTried(c *logical.Compare) bool {
	return s.tries && s.risky != nil && scalar.MayFail(c) && canTryAsKey(c)
}

// asCondition returns a key or bound as it is tested on a pair of rows.
func (s *joinSpec) asCondition(c *logical.Compare) logical.Expr {
	if written, ok := s.risky[c]; ok {
		return written
	}
	return c
}

// keptInput returns what n reads, if it is just a rerun tree's kept rows.
func keptInput(n plan.Node) plan.Node {
	if scan, ok := n.(*plan.SharedScan); ok && scan.Source.Name == "" {
		return scan.Source.Input
	}
	return nil
}

func outputsOf(n plan.Node) logical.Set { return logical.SetOf(n.Head().Columns...) }

// rangeSearch is the inequalities by which a join can search its inner rows, with the inner expression on their left.
type rangeSearch struct {
	// bounds are on one expression, and reach, which may be nil, is plan.Join's.
	bounds []*logical.Compare
	reach  *logical.Compare
}

func (s rangeSearch) limits() int {
	if s.reach != nil {
		return len(s.bounds) + 1
	}
	return len(s.bounds)
}

func isLowerBound(c *logical.Compare) bool {
	return c.Op == function.Greater || c.Op == function.GreaterEqual
}

// rangeSearch returns the search with the most limits. Beside keys, or as a reach,
// none may fail, since its operands are computed for rows that may have no pair.
func (s *joinSpec) rangeSearch(buildLeft bool) (best rangeSearch) {
	var usable, safe []*logical.Compare
	for _, c := range s.bounds {
		_, risky := s.risky[c]
		if !buildLeft {
			c = commuted(c)
		}
		if !risky {
			safe = append(safe, c)
		}
		if !risky || len(s.keys) == 0 {
			usable = append(usable, c)
		}
	}
	for _, candidate := range usable {
		isOnCandidate := func(c *logical.Compare) bool { return logical.Same(c.Left, candidate.Left) }
		var search rangeSearch
		search.bounds, _ = sliceutil.Partition(usable, isOnCandidate)
		reach := slices.IndexFunc(safe, isLowerBound)
		if reach >= 0 && !slices.ContainsFunc(search.bounds, isLowerBound) {
			search.reach = safe[reach]
		}
		if search.limits() > best.limits() {
			best = search
		}
	}
	return best
}

func commuted(c *logical.Compare) *logical.Compare {
	return &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}
}

// keyType returns the type in whose key form both sides of an equality are compared.
func keyType(c *logical.Compare) types.T {
	left := c.Left.Type().Underlying()
	right := c.Right.Type().Underlying()
	if left.Mod != right.Mod {
		return left.Plain()
	}
	return left
}

// asColumn returns a column of the node that holds e, computing one if need be.
func (p *planner) asColumn(n *plan.Node, e logical.Expr) logical.ColumnID {
	if column, ok := e.(*logical.Column); ok {
		return column.ID
	}
	id := p.columns.New("", "key", e.Type())
	*n = p.compute(*n, []logical.ColumnID{id}, []logical.Expr{e})
	return id
}

// join builds the node that chooseJoin costed.
func (p *planner) join(spec *joinSpec, left, right plan.Node, choice joinChoice) plan.Node {
	if choice.byIndex != nil {
		return p.indexJoin(spec, left, right, choice)
	}
	n := &plan.Join{Kind: spec.kind, Outer: left, Inner: right, Mark: spec.mark, Test: spec.test, Prefetched: p.uses(Prefetching)}
	n.Columns = left.Head().Columns
	n.Rows = choice.rows
	n.Cost = choice.cost
	n.Locus = choice.locus
	if spec.kind.KeepsRight() {
		n.Columns = slices.Concat(n.Columns, right.Head().Columns)
	} else if spec.mark != 0 {
		n.Columns = append(slices.Clone(n.Columns), spec.mark)
	}
	keys := spec.keys
	if choice.buildLeft {
		n.Outer = right
		n.Inner = left
		keys = sliceutil.Map(keys, commuted)
		n.Flipped = spec.kind != logical.InnerJoin && spec.kind != logical.FullJoin
	}
	if kept := keptInput(n.Inner); kept != nil && n.Prefetched && !n.TracksInner() {
		n.Inner = kept
	} else if p.rerun {
		n.Prefetched = false
	}

	fallback := &plan.Fallback{}
	// operand gives a side the column of an operand of c.
	operand := func(c *logical.Compare, side *plan.Node, e logical.Expr, tried *[]logical.Expr) logical.ColumnID {
		if spec.isTried(c) && scalar.MayFail(e) {
			*tried = append(*tried, e)
			e = &logical.Try{Arg: e, Otherwise: types.Null}
		}
		return p.asColumn(side, e)
	}
	for _, c := range keys {
		n.Keys = append(n.Keys, plan.JoinKey{
			Outer:      operand(c, &n.Outer, c.Left, &fallback.Outer),
			Inner:      operand(c, &n.Inner, c.Right, &fallback.Inner),
			Type:       keyType(c),
			NullsMatch: c.Op == function.NotDistinct,
			Tried:      spec.isTried(c),
		})
	}
	bounds := choice.search.bounds
	for i, c := range bounds {
		bound := plan.JoinBound{Outer: operand(c, &n.Outer, c.Right, &fallback.Outer), Op: c.Op}
		if i == 0 {
			bound.Inner = operand(c, &n.Inner, c.Left, &fallback.Inner)
		} else {
			bound.Inner = n.Bounds[0].Inner
		}
		n.Bounds = append(n.Bounds, bound)
	}
	if c := choice.search.reach; c != nil {
		n.Reach = &plan.JoinBound{Outer: p.asColumn(&n.Outer, c.Right), Inner: p.asColumn(&n.Inner, c.Left), Op: c.Op}
	}
	if c := spec.nearest; c != nil {
		n.Bounds = []plan.JoinBound{{Outer: c.Left, Inner: c.Right, Op: c.Op.Commute()}}
	}
	n.Conditions = p.cheapestFirst(spec.conditionsBesides(bounds))
	if len(fallback.Outer)+len(fallback.Inner) > 0 {
		triedKeys, _ := sliceutil.Partition(spec.keys, spec.isTried)
		fallback.Conditions = p.cheapestFirst(append(spec.conditionsBesides(nil), sliceutil.Map(triedKeys, spec.asCondition)...))
		n.Fallback = fallback
	}
	p.addMotions(n, choice.placement)
	return n
}

// conditionsBesides returns what is left to test on pairs that the keys and some of the bounds have found.
func (s *joinSpec) conditionsBesides(used []*logical.Compare) []logical.Expr {
	conditions := slices.Clone(s.others)
	for _, c := range s.bounds {
		isUsed := func(bound *logical.Compare) bool { return logical.Same(bound, c) || logical.Same(bound, commuted(c)) }
		if !slices.ContainsFunc(used, isUsed) {
			conditions = append(conditions, s.asCondition(c))
		}
	}
	return conditions
}
