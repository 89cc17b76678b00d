package rewrite

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// simplifyExprs folds constants and brings conditions into the form that the
// other rules look for: flat conjunctions of comparisons on bare columns.
func (r *rewriter) simplifyExprs() {
	r.rewriteNodes(func(n logical.Node) logical.Node {
		mapExprs(n, r.simplify)
		return n
	})
}

// Simplify returns an expression from outside a query in the form that the query's have, so that the two can be compared.
func Simplify(ctx context.Context, e logical.Expr, env function.Env) logical.Expr {
	r := rewriter{eval: &eval.Context{Ctx: ctx, Env: env}}
	return r.simplify(e)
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
			return &logical.In{Arg: scalar.WithoutRelabel(e.Arg), List: e.List}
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
	if fn != nil && fn.Kernel != nil && !fn.CalledOnNull && slices.ContainsFunc(operands, scalar.IsNullConst) {
		return logical.Null(e.Type())
	}
	if fn != nil && (fn.Kernel == nil || fn.UserCode || fn.Volatility != function.Immutable) {
		return e
	}
	if slices.ContainsFunc(operands, func(e logical.Expr) bool {
		_, ok := e.(*logical.Const)
		return !ok
	}) {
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
		return simplifyOr(sliceutil.Map(e.Args, negate))
	case *logical.Or:
		return simplifyAnd(sliceutil.Map(e.Args, negate))
	case *logical.Compare:
		return &logical.Compare{Op: e.Op.Negate(), Left: e.Left, Right: e.Right}
	case *logical.IsNull:
		return &logical.IsNull{Arg: e.Arg, Negated: !e.Negated}
	}
	return &logical.Not{Arg: e}
}

func simplifyAnd(args []logical.Expr) logical.Expr {
	parts := scalar.Conjuncts(args...)
	if slices.ContainsFunc(parts, func(e logical.Expr) bool { return scalar.IsConst(e, false) }) {
		return logical.False
	}
	return scalar.AllOf(parts)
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
			arms = append(arms, sliceutil.Map(or.Args, func(e logical.Expr) []logical.Expr { return scalar.Conjuncts(e) })...)
		} else if !scalar.IsConst(arg, false) {
			arms = append(arms, scalar.Conjuncts(arg))
		}
	}
	if len(arms) == 0 {
		return logical.False
	}
	shared, _ := sliceutil.Partition(arms[0], func(e logical.Expr) bool { return !logical.IsVolatile(e) })
	for _, arm := range arms[1:] {
		if len(shared) > 0 {
			shared, _ = sliceutil.Partition(shared, logical.NewExprSet(arm...).Has)
		}
	}
	risky, safe := sliceutil.Partition(shared, scalar.MayFail)
	isRisky := logical.NewExprSet(risky...).Has
	othersMayFail := risky != nil && slices.ContainsFunc(slices.Concat(arms...), func(e logical.Expr) bool {
		return scalar.MayFail(e) && !isRisky(e)
	})
	if othersMayFail {
		risky, shared = nil, safe
	}
	isShared := logical.NewExprSet(shared...).Has
	var rests []logical.Expr
	for _, arm := range arms {
		_, rest := sliceutil.Partition(arm, isShared)
		if len(rest) == 0 {
			return scalar.AllOf(shared)
		}
		rests = append(rests, scalar.AllOf(rest))
	}
	return scalar.AllOf(slices.Concat(safe, []logical.Expr{scalar.AnyOf(rests)}, risky))
}

func simplifyCase(e *logical.Case) logical.Expr {
	kept := &logical.Case{Else: e.Else, T: e.T}
	for i, when := range e.When {
		if scalar.IsConst(when, true) {
			kept.Else = e.Then[i]
			break
		}
		if _, never := when.(*logical.Const); !never {
			kept.When = append(kept.When, when)
			kept.Then = append(kept.Then, e.Then[i])
		}
	}
	if len(kept.When) == 0 {
		return &logical.Cast{Arg: kept.Else, T: e.T}
	}
	return kept
}

func simplifyCompare(e *logical.Compare) logical.Expr {
	e = &logical.Compare{Op: e.Op, Left: scalar.WithoutRelabel(e.Left), Right: scalar.WithoutRelabel(e.Right)}
	if e.Op < function.NotDistinct && (scalar.IsNullConst(e.Left) || scalar.IsNullConst(e.Right)) {
		return logical.Null(types.Bool)
	}
	widened, ok := scalar.ComparisonOf(e, func(e logical.Expr) bool {
		_, ok := e.(*logical.Cast)
		return ok
	})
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
		word = limit.Word / datetime.Day
		exact = limit.Word%datetime.Day == 0
	case (from.Is(types.Int2) || from.Is(types.Int4) || from.Is(types.Int8)) && cast.T.Is(types.Numeric):
		word, exact = decimal.ExactInt64(limit.Bytes)
		from = types.Int8
	}
	return &logical.Compare{
		Op:    op,
		Left:  scalar.WithoutRelabel(cast.Arg),
		Right: &logical.Const{Value: types.IntValue(word), T: from},
	}, exact
}
