package prune

import (
	"math"
	"sort"
	"strings"

	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
)

// key works out what conditions say of one key of one table.
type key struct {
	*pruner
	axis *partition.Axis
	// expr is nil if no condition can read the key.
	expr logical.Expr
}

func (k key) all() regions { return regions{{0, k.axis.Null()}} }

func (k key) null() span { return span{k.axis.Null(), k.axis.Null()} }

func (k key) notNull() span { return span{0, k.axis.Null() - 1} }

// is reports whether an expression has the key's values, and takes the same ones for equal.
func (k key) is(e logical.Expr) bool {
	if k.expr == nil || !logical.Same(scalar.WithoutRelabel(e), scalar.WithoutRelabel(k.expr)) {
		return false
	}
	bothDeterministic := e.Type().Collating.Collation.IsDeterministic() && k.axis.Type.Collating.Collation.IsDeterministic()
	return bothDeterministic || k.ordersLike(e.Type())
}

// ordersLike reports whether values of a type are compared under the key's collation.
func (k key) ordersLike(t types.T) bool { return t.KeyCollation() == k.axis.Type.KeyCollation() }

// isSortKey reports whether an expression is what comparisons take in place of the key, under a linguistic collation.
func (k key) isSortKey(e logical.Expr) bool {
	call, ok := e.(*logical.Call)
	return ok && call.Fn.Name == function.SortKeyName && k.is(call.Args[0]) && k.axis.Type.KeyCollation() != 0 && k.ordersLike(call.Fn.Args[0])
}

// wanted returns the regions in which a row can pass all the conditions and sets.
func (k key) wanted() regions {
	wanted := k.where(&logical.And{Args: k.Conditions}, true)
	column, _ := k.expr.(*logical.Column)
	for _, set := range k.Sets {
		if column != nil && column.ID == set.Column {
			wanted = k.within(wanted, set)
		}
	}
	return wanted
}

// where returns the regions in which a condition can have the given result, which NULL is not.
func (k key) where(condition logical.Expr, result bool) regions {
	switch c := condition.(type) {
	case *logical.Try:
		return k.where(c.Arg, result)
	case *logical.Not:
		return k.where(c.Arg, !result)
	case *logical.And:
		return k.combined(c.Args, result, result)
	case *logical.Or:
		return k.combined(c.Args, result, !result)
	case *logical.IsNull:
		if !k.is(c.Arg) {
			break
		}
		if c.Negated != result {
			return regions{k.null()}
		}
		return regions{k.notNull()}
	case *logical.Compare:
		return k.compared(c.Left, c.Op, c.Right, result).intersect(k.compared(c.Right, c.Op.Commute(), c.Left, result))
	}
	if k.is(condition) {
		return k.compared(condition, function.Equal, logical.True, result)
	}
	if comparisons, needsAll := k.expanded(condition); comparisons != nil {
		return k.combined(comparisons, result, needsAll == result)
	}
	if v, known := k.valueOf(condition); known && (v.Null || v.IsTrue() != result) {
		return nil
	}
	return k.all()
}

// combined is where for a result that takes all of some conditions, or any one.
func (k key) combined(conditions []logical.Expr, result, takesAll bool) regions {
	if takesAll {
		common := k.all()
		for _, c := range conditions {
			common = common.intersect(k.where(c, result))
		}
		return common
	}
	var spans []span
	for _, c := range conditions {
		spans = append(spans, k.where(c, result)...)
	}
	return union(spans...)
}

var comparisonsBySymbol = map[string]function.Comparison{
	"=": function.Equal, "<>": function.NotEqual, "<": function.Less, "<=": function.LessEqual, ">": function.Greater, ">=": function.GreaterEqual,
}

// expanded returns the comparisons of IN, ANY or ALL with the key, and whether all must hold. It returns nil for anything else.
func (k key) expanded(condition logical.Expr) (comparisons []logical.Expr, needsAll bool) {
	switch c := condition.(type) {
	case *logical.In:
		if _, isKey := k.conversion(c.Arg); isKey {
			for _, item := range c.List {
				comparisons = append(comparisons, &logical.Compare{Op: function.Equal, Left: c.Arg, Right: item})
			}
		}
	case *logical.Call:
		symbol, quantifier, _ := strings.Cut(c.Fn.Name, " ")
		op := comparisonsBySymbol[symbol]
		if op == 0 || quantifier == "" || !c.Fn.Infallible {
			return nil, false
		}
		array, known := k.valueOf(c.Args[1])
		if _, isKey := k.conversion(c.Args[0]); !isKey || !known || array.Null {
			return nil, false
		}
		t := c.Args[1].Type().Underlying()
		for _, v := range types.DecodeArray(array.Bytes, t.Elem).Elems {
			comparisons = append(comparisons, &logical.Compare{Op: op, Left: c.Args[0], Right: &logical.Const{Value: v, T: t.Element()}})
		}
		needsAll = quantifier == "ALL"
	}
	return comparisons, needsAll
}

// compared is where for left op right. It understands a key on the left.
func (k key) compared(left logical.Expr, op function.Comparison, right logical.Expr, result bool) regions {
	cast, isKey := k.conversion(left)
	isEquality := op == function.Equal || op == function.NotEqual || op == function.Distinct || op == function.NotDistinct
	if !k.isSortKey(left) && (!isKey || !isEquality && !k.ordersLike(left.Type())) {
		return k.all()
	}
	limit, known := k.valueOf(right)
	if !known {
		return k.all()
	}
	if !result {
		op = op.Negate()
	}
	switch {
	case limit.Null && op == function.NotDistinct:
		return regions{k.null()}
	case limit.Null && op == function.Distinct:
		return regions{k.notNull()}
	case limit.Null:
		return nil
	}
	var less, equal, greater span
	switch {
	case k.isSortKey(left):
		less, equal, greater = k.around(k.axis.RegionOfKey(limit.Bytes))
	case cast == nil:
		less, equal, greater = k.around(k.axis.RegionOf(limit))
	default:
		less, equal, greater, known = k.aroundAfter(cast, limit)
		if !known {
			return k.all()
		}
	}
	switch op {
	case function.Less:
		return union(less)
	case function.LessEqual:
		return union(less, equal)
	case function.Greater:
		return union(greater)
	case function.GreaterEqual:
		return union(equal, greater)
	case function.NotEqual:
		return union(less, greater)
	case function.Distinct:
		return union(less, greater, k.null())
	default:
		return union(equal)
	}
}

// orderedCasts never make a greater value the lesser, but for a timestamp's near a change of the clocks.
var orderedCasts = map[[2]types.OID]bool{
	{types.Int2.OID, types.Numeric.OID}: true, {types.Int4.OID, types.Numeric.OID}: true, {types.Int8.OID, types.Numeric.OID}: true,
	{types.Date.OID, types.Timestamp.OID}: true, {types.Date.OID, types.Timestamptz.OID}: true,
	{types.Timestamp.OID, types.Date.OID}: true, {types.Timestamp.OID, types.Timestamptz.OID}: true,
}

// conversion reports whether an expression is the key, or one of the orderedCasts of it, which it then returns.
func (k key) conversion(e logical.Expr) (_ *logical.Cast, isKey bool) {
	if k.is(e) {
		return nil, true
	}
	cast, ok := e.(*logical.Cast)
	if !ok || cast.T.Mod != types.NoMod || !k.is(cast.Arg) {
		return nil, false
	}
	return cast, orderedCasts[[2]types.OID{k.axis.Type.OID, cast.T.OID}]
}

// around returns the regions that can have a value less than one in the given region, equal to it and greater.
func (k key) around(r partition.Region) (less, equal, greater span) {
	isPoint := r % 2
	return span{0, r - isPoint}, span{r, r}, span{r + isPoint, k.axis.Null() - 1}
}

// aroundAfter is around for a limit that the key is compared with after a cast.
func (k key) aroundAfter(cast *logical.Cast, limit types.Value) (less, equal, greater span, known bool) {
	last := k.axis.Null() - 1
	known = true
	convert := func(word int64) types.Value {
		v, err := eval.Value(k.Eval, cast.With([]logical.Expr{&logical.Const{Value: types.IntValue(word), T: cast.Arg.Type()}}))
		known = known && err == nil
		return v
	}
	if !k.CanEvaluate(cast.With([]logical.Expr{logical.Null(cast.Arg.Type())})) {
		return less, equal, greater, false
	}
	orderOf := func(word int64) int {
		if v := convert(word); known {
			return cast.T.Compare(v, limit)
		}
		return 0
	}
	if k.axis.Type.Is(types.Timestamp) && cast.T.Is(types.Timestamptz) {
		// The times that a change of the clocks skips come out of order, so a limit near one says nothing.
		const twoDays = 2 * 86_400_000_000
		before, after := limit.Word-twoDays, limit.Word+twoDays
		converted := convert(after).Word - convert(before).Word
		known = known && converted == after-before
	}
	points := k.axis.Points
	from := sort.Search(len(points), func(i int) bool { return orderOf(points[i].Word) >= 0 })
	to := sort.Search(len(points), func(i int) bool { return orderOf(points[i].Word) > 0 })
	below, above := partition.PointRegion(from)-1, partition.PointRegion(to)-1
	equal = span{below, above}
	if from < to && orderOf(points[from].Word-1) < 0 {
		equal.first++
	}
	if from < to && orderOf(points[to-1].Word+1) > 0 {
		equal.last--
	}
	return span{0, below}, equal, span{above, last}, known
}

// within returns those of some regions that can have a value of a set. NULL is in none.
func (k key) within(wanted regions, set Set) regions {
	points := k.axis.Points
	mayHave := func(r partition.Region) bool {
		next := int(r / 2)
		switch {
		case r == k.axis.Null():
			return false
		case r%2 == 1:
			return set.MayHave(points[next])
		case !k.axis.IsDiscrete():
			return true
		}
		least, greatest := int64(math.MinInt64), int64(math.MaxInt64)
		if next > 0 {
			least = min(points[next-1].Word, math.MaxInt64-1) + 1
		}
		if next < len(points) {
			greatest = max(points[next].Word, math.MinInt64+1) - 1
		}
		return least <= greatest && set.MayHaveBetween(least, greatest)
	}
	var kept []span
	for _, s := range wanted {
		for r := s.first; r <= s.last; r++ {
			if mayHave(r) {
				kept = append(kept, span{r, r})
			}
		}
	}
	return union(kept...)
}

// listedBy returns values among which the key's must be if a condition is true.
func (k key) listedBy(condition logical.Expr) (values []types.Value, known bool) {
	switch c := scalar.Untried(condition).(type) {
	case *logical.And:
		for _, arg := range c.Args {
			if own, ok := k.listedBy(arg); ok && (!known || len(own) < len(values)) {
				values, known = own, true
			}
		}
		return values, known
	case *logical.Or:
		for _, arg := range c.Args {
			own, ok := k.listedBy(arg)
			if !ok {
				return nil, false
			}
			values = append(values, own...)
		}
		return values, true
	case *logical.IsNull:
		return []types.Value{types.Null}, !c.Negated && k.is(c.Arg)
	case *logical.Compare:
		c, ok := scalar.ComparisonOf(c, k.is)
		if !ok || c.Op != function.Equal && c.Op != function.NotDistinct {
			return nil, false
		}
		v, known := k.valueOf(c.Right)
		return []types.Value{v}, known
	}
	if comparisons, needsAll := k.expanded(scalar.Untried(condition)); comparisons != nil && !needsAll {
		return k.listedBy(&logical.Or{Args: comparisons})
	}
	return nil, false
}
