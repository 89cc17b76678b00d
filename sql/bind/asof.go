package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// finishAsOf gives an ASOF JOIN the form that logical.AsOfJoin promises, and returns the conditions to test above it.
func (b *binder) finishAsOf(j *pg.JoinExpr, n *logical.Join) (above []logical.Expr) {
	at := parse.Location(j.Rarg)
	if n.IsDependent() {
		panic(pgerr.Unsupported("an ASOF JOIN whose right side reads its left").At(at))
	}
	left, right := b.Projection(n.Left), b.Projection(n.Right)
	var kept, ofRight []logical.Expr
	for _, condition := range n.On {
		reads := logical.Reads(condition)
		if !reads.Meets(right.Has) {
			kept = append(kept, condition)
			continue
		}
		if !reads.Meets(left.Has) {
			ofRight = append(ofRight, condition)
			continue
		}
		c := comparisonOfSides(condition, left.Has, right.Has)
		isKey := c != nil && (c.Op == function.Equal || c.Op == function.NotDistinct)
		if c == nil || !isKey && n.Nearest != nil {
			panic(pgerr.New(pgerr.FeatureNotSupported, "an ASOF JOIN can compare its sides only by equalities and one inequality").
				Hint("Test other conditions in WHERE, once the nearest row is found.").At(b.LocationOf(condition)))
		}
		l, r := left.Add("key", c.Left), right.Add("key", c.Right)
		if isKey {
			kept = append(kept, &logical.Compare{Op: c.Op, Left: b.Columns.Ref(l), Right: b.Columns.Ref(r)})
		} else {
			n.Nearest = &logical.Nearest{Left: l, Right: r, Op: c.Op}
		}
	}
	if n.Nearest == nil {
		panic(pgerr.New(pgerr.SyntaxError, "an ASOF JOIN must compare its sides by one of <, <=, > and >=").At(at))
	}
	n.On = kept
	n.Left = left.Over(n.Left)
	n.Right = right.Over(build.Filter(n.Right, ofRight))
	if j.Jointype == pg.JoinType_JOIN_LEFT {
		return nil
	}
	return []logical.Expr{&logical.IsNull{Arg: b.Columns.Ref(n.Nearest.Right), Negated: true}}
}

// comparisonOfSides returns a condition as an equality or an inequality with one side in each operand, the left first, or nil.
func comparisonOfSides(condition logical.Expr, left, right logical.Set) *logical.Compare {
	c, ok := condition.(*logical.Compare)
	if !ok || c.Op == function.NotEqual || c.Op == function.Distinct {
		return nil
	}
	if logical.Reads(c.Left).Meets(right) {
		c = &logical.Compare{Op: c.Op.Commute(), Left: c.Right, Right: c.Left}
	}
	if logical.Reads(c.Left).Meets(right) || logical.Reads(c.Right).Meets(left) {
		return nil
	}
	return c
}
