package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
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

// groupingValue returns GROUPING()'s bits, or group_id(), for the set that setIndex names.
func (b *binder) groupingValue(g *grouping, call *scope.GroupingCall, setIndex logical.ColumnID) logical.Expr {
	choice := &logical.Case{T: types.Int4}
	repeats := earlierRepeats(g.sets)
	for i, set := range g.sets {
		var bits int64
		if len(call.Args) == 0 {
			bits = repeats[i]
		}
		for _, arg := range call.Args {
			position := g.find(arg)
			if position < 0 {
				panic(pgerr.New(pgerr.GroupingError, "arguments to GROUPING must be grouping expressions of the associated query level").
					At(b.LocationOf(arg)))
			}
			if bits <<= 1; !slices.Contains(set, position) {
				bits |= 1
			}
		}
		if i == len(g.sets)-1 {
			choice.Else = build.Int4(bits)
			break
		}
		choice.When = append(choice.When, &logical.Compare{Op: function.Equal, Left: b.Columns.Ref(setIndex), Right: logical.Int8(int64(i))})
		choice.Then = append(choice.Then, build.Int4(bits))
	}
	if choice.When == nil {
		return choice.Else
	}
	return choice
}

// earlierRepeats counts, for each set, the equal ones before it.
func earlierRepeats(sets [][]int) []int64 {
	repeats := make([]int64, len(sets))
	seen := map[string]int64{}
	for i, set := range sets {
		members := fmt.Sprint(slices.Compact(slices.Sorted(slices.Values(set))))
		repeats[i] = seen[members]
		seen[members]++
	}
	return repeats
}

// groupingCall binds GROUPING or, without arguments, Greenplum's group_id.
func (b *binder) groupingCall(n *pg.GroupingFunc) logical.Expr {
	if len(n.Args) > 31 {
		panic(pgerr.New(pgerr.TooManyArguments, "GROUPING must have fewer than 32 arguments").At(n.Location))
	}
	args := b.exprs(n.Args)
	l := b.aggregateLevel(args, "grouping operations", n.Location)
	at := slices.IndexFunc(l.Groupings, func(other *scope.GroupingCall) bool { return sameExprs(other.Args, args) })
	if at < 0 {
		at = len(l.Groupings)
		result := b.PendingColumn(l, "grouping", types.Int4)
		l.Groupings = append(l.Groupings, &scope.GroupingCall{Column: result, Args: args})
	}
	return b.Columns.Ref(l.Groupings[at].Column)
}
