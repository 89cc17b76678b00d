package optimizer

import (
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// simplifyExprs folds constants and brings conditions into the form that the
// other rules look for: flat conjunctions of comparisons on bare columns.
func (r *rewriter) simplifyExprs() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		mapExprs(n, r.simplify)
		return n
	})
}

func (r *rewriter) simplify(e logical.Expr) logical.Expr {
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		switch e := r.fold(e).(type) {
		case *logical.Not:
			return negate(e.Arg)
		case *logical.And:
			return simplifyAnd(e.Args)
		case *logical.Or:
			return simplifyOr(e.Args)
		case *logical.Compare:
			return simplifyCompare(e)
		case *logical.In:
			if len(e.List) == 1 {
				return simplifyCompare(&logical.Compare{Op: function.Equal, Left: e.Arg, Right: e.List[0]})
			}
			return &logical.In{Arg: withoutRelabel(e.Arg), List: e.List}
		case *logical.Case:
			return simplifyCase(e)
		default:
			return e
		}
	})
}

// fold evaluates an immutable operation on constants, and a strict one on NULL. One that
// fails is left for the executor, which raises the error only if a row gets there.
func (r *rewriter) fold(e logical.Expr) logical.Expr {
	operands := e.Operands()
	fn := logical.Overload(e)
	if _, isSubquery := e.(*logical.Subquery); isSubquery || fn == nil && len(operands) == 0 {
		return e
	}
	if fn != nil && fn.Kernel != nil && !fn.CalledOnNull && slices.ContainsFunc(operands, isNullConst) {
		return logical.Null(e.Type())
	}
	if fn != nil && (fn.Kernel == nil || fn.UserCode || fn.Volatility != function.Immutable) {
		return e
	}
	if slices.ContainsFunc(operands, func(e logical.Expr) bool { _, ok := e.(*logical.Const); return !ok }) {
		return e
	}
	value, err := eval.Value(r.eval, e)
	if err != nil {
		return e
	}
	return &logical.Const{Value: value, T: e.Type()}
}

func negate(e logical.Expr) logical.Expr {
	switch e := e.(type) {
	case *logical.Not:
		return e.Arg
	case *logical.And:
		return simplifyOr(mapSlice(e.Args, negate))
	case *logical.Or:
		return simplifyAnd(mapSlice(e.Args, negate))
	case *logical.Compare:
		return &logical.Compare{Op: e.Op.Negate(), Left: e.Left, Right: e.Right}
	case *logical.IsNull:
		return &logical.IsNull{Arg: e.Arg, Negated: !e.Negated}
	}
	return &logical.Not{Arg: e}
}

func simplifyAnd(args []logical.Expr) logical.Expr {
	parts := conjuncts(args...)
	if slices.ContainsFunc(parts, func(e logical.Expr) bool { return isConst(e, false) }) {
		return logical.False
	}
	return allOf(parts)
}

// simplifyOr also pulls out what all arms share, which is often a join's key:
//
//	(a AND b) OR (a AND c) => a AND (b OR c)
//
// A shared part that may fail goes after the rest, which may guard it. If the
// rest may fail too, neither can safely go first, so the part stays where it is.
func simplifyOr(args []logical.Expr) logical.Expr {
	var arms [][]logical.Expr
	for _, arg := range args {
		if or, ok := arg.(*logical.Or); ok {
			arms = append(arms, mapSlice(or.Args, func(e logical.Expr) []logical.Expr { return conjuncts(e) })...)
		} else if !isConst(arg, false) {
			arms = append(arms, conjuncts(arg))
		}
	}
	if len(arms) == 0 {
		return logical.False
	}
	shared, _ := partition(arms[0], func(e logical.Expr) bool {
		return !slices.ContainsFunc(arms, func(arm []logical.Expr) bool { return !contains(arm, e) }) && !logical.IsVolatile(e)
	})
	risky, safe := partition(shared, mayFail)
	othersMayFail := risky != nil && slices.ContainsFunc(slices.Concat(arms...), func(e logical.Expr) bool { return mayFail(e) && !contains(risky, e) })
	if othersMayFail {
		risky, shared = nil, safe
	}
	var rests []logical.Expr
	for _, arm := range arms {
		_, rest := partition(arm, func(e logical.Expr) bool { return contains(shared, e) })
		if len(rest) == 0 {
			return allOf(shared)
		}
		rests = append(rests, allOf(rest))
	}
	return allOf(slices.Concat(safe, []logical.Expr{anyOf(rests)}, risky))
}

func simplifyCase(e *logical.Case) logical.Expr {
	kept := &logical.Case{Else: e.Else, T: e.T}
	for i, when := range e.When {
		if isConst(when, true) {
			kept.Else = e.Then[i]
			break
		}
		if _, never := when.(*logical.Const); !never {
			kept.When, kept.Then = append(kept.When, when), append(kept.Then, e.Then[i])
		}
	}
	if len(kept.When) == 0 {
		return &logical.Cast{Arg: kept.Else, T: e.T}
	}
	return kept
}

// withoutRelabel strips casts that change neither a value nor how it compares.
func withoutRelabel(e logical.Expr) logical.Expr {
	for {
		cast, ok := e.(*logical.Cast)
		if !ok || cast.Fn != nil {
			return e
		}
		from, to := cast.Arg.Type().Underlying(), cast.T.Underlying()
		if !from.Is(to) && (from.Rep != to.Rep || from.Rep != types.RepFloat && (!vector.IsOwnKey(from) || !vector.IsOwnKey(to))) {
			return e
		}
		e = cast.Arg
	}
}

func simplifyCompare(e *logical.Compare) logical.Expr {
	e = &logical.Compare{Op: e.Op, Left: withoutRelabel(e.Left), Right: withoutRelabel(e.Right)}
	if e.Op < function.NotDistinct && (isNullConst(e.Left) || isNullConst(e.Right)) {
		return logical.Null(types.Bool)
	}
	widened, ok := comparisonOf(e, func(e logical.Expr) bool { _, ok := e.(*logical.Cast); return ok })
	if !ok {
		return e
	}
	if limit, ok := widened.Right.(*logical.Const); ok && !limit.Value.Null {
		if narrow, ok := compareUnwidened(widened.Left.(*logical.Cast), widened.Op, limit.Value); ok {
			return narrow
		}
	}
	return e
}

// compareUnwidened moves a widening cast from a column to the constant that it
// is compared with, so that scans can use their bounds and keys:
//
//	d::timestamp < '2020-01-02 00:00' => d < '2020-01-02'
func compareUnwidened(cast *logical.Cast, op function.Comparison, limit types.Value) (_ logical.Expr, exact bool) {
	from := cast.Arg.Type()
	var word int64
	switch {
	case cast.T.Mod != types.NoMod:
	case from.Is(types.Date) && cast.T.Is(types.Timestamp):
		word, exact = limit.Word/datetime.Day, limit.Word%datetime.Day == 0
	case (from.Is(types.Int2) || from.Is(types.Int4) || from.Is(types.Int8)) && cast.T.Is(types.Numeric):
		word, exact = decimal.ExactInt64(limit.Bytes)
		from = types.Int8
	}
	return &logical.Compare{Op: op, Left: withoutRelabel(cast.Arg), Right: &logical.Const{Value: types.IntValue(word), T: from}}, exact
}
