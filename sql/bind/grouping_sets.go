package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	maxGroupingSets = 4096
	maxCube         = 12
)

func crossSets(left, right [][]int) (sets [][]int) {
	if len(left)*len(right) > maxGroupingSets {
		panic(pgerr.New(pgerr.StatementTooComplex, "too many grouping sets present (maximum %d)", maxGroupingSets))
	}
	for _, l := range left {
		for _, r := range right {
			sets = append(sets, slices.Concat(l, r))
		}
	}
	return sets
}

// groupingSets returns the sets that an item of GROUP BY stands for.
func (b *binder) groupingSets(g *grouping, list *targetList, n *pg.Node) (sets [][]int) {
	spec := n.GetGroupingSet()
	if spec == nil {
		return [][]int{b.groupKeys(g, list, n)}
	}
	if spec.Kind == pg.GroupingSetKind_GROUPING_SET_CUBE && len(spec.Content) > maxCube {
		panic(pgerr.New(pgerr.TooManyColumns, "CUBE is limited to %d elements", maxCube).At(spec.Location))
	}
	if spec.Kind != pg.GroupingSetKind_GROUPING_SET_SETS {
		sets = [][]int{nil}
	}
	for _, element := range spec.Content {
		switch spec.Kind {
		case pg.GroupingSetKind_GROUPING_SET_ROLLUP:
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], b.groupKeys(g, list, element)))
		case pg.GroupingSetKind_GROUPING_SET_CUBE:
			sets = crossSets(sets, [][]int{b.groupKeys(g, list, element), nil})
		default:
			sets = crossSets([][]int{nil}, append(sets, b.groupingSets(g, list, element)...))
		}
	}
	return sets
}

// groupingCall is a use of GROUPING(), whose value is in column.
type groupingCall struct {
	column logical.ColumnID
	args   []logical.Expr
}

// groupingValue returns GROUPING()'s bits for the set that setIndex names.
func (b *binder) groupingValue(g *grouping, call *groupingCall, setIndex logical.ColumnID) logical.Expr {
	choice := &logical.Case{T: types.Int4}
	for i, set := range g.sets {
		var bits int64
		for _, arg := range call.args {
			position := g.find(arg)
			if position < 0 {
				panic(pgerr.New(pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").At(b.at(arg)))
			}
			if bits <<= 1; !slices.Contains(set, position) {
				bits |= 1
			}
		}
		if i == len(g.sets)-1 {
			choice.Else = int4(bits)
			break
		}
		choice.When = append(choice.When, &logical.Compare{Op: function.Equal, Left: b.columns.Ref(setIndex), Right: logical.Int8(int64(i))})
		choice.Then = append(choice.Then, int4(bits))
	}
	if choice.When == nil {
		return choice.Else
	}
	return choice
}

func (b *binder) groupingCall(n *pg.GroupingFunc) logical.Expr {
	if len(n.Args) > 31 {
		panic(pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments").At(n.Location))
	}
	args := b.exprs(n.Args)
	l := b.aggregateLevel(args, "grouping operations", n.Location)
	at := slices.IndexFunc(l.groupings, func(other *groupingCall) bool { return sameExprs(other.args, args) })
	if at < 0 {
		at, l.groupings = len(l.groupings), append(l.groupings, &groupingCall{b.pendingColumn(l, "grouping", types.Int4), args})
	}
	return b.columns.Ref(l.groupings[at].column)
}
