package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxArguments = 100

// apply calls a resolved function or operator on arguments as they were written.
func (b *binder) apply(r function.Resolved, written []logical.Expr) logical.Expr {
	args := make([]logical.Expr, len(r.Args))
	for i, t := range r.Args {
		switch {
		case r.Source == nil:
			args[i] = b.coerce(written[i], t)
		case r.Source[i] >= 0:
			args[i] = b.coerce(written[r.Source[i]], t)
		default:
			args[i] = &logical.Const{Value: r.Overload.Default(i), T: t}
		}
	}
	if r.Overload.Comparison != 0 {
		return &logical.Compare{Op: r.Overload.Comparison, Left: args[0], Right: args[1]}
	}
	return &logical.Call{Fn: r.Overload, Args: args, T: r.Result}
}

// overloadFor returns one overload for each key, since two calls are the same expression only if they share it.
func (b *binder) overloadFor(key any, build func() *function.Overload) *function.Overload {
	if b.made[key] == nil {
		b.made[key] = build()
	}
	return b.made[key]
}

// callNamed calls a built-in function that syntax stands for.
func (b *binder) callNamed(name string, location int32, args ...logical.Expr) logical.Expr {
	return b.apply(must(function.Resolve(name, typesOf(args), nil))(location), args)
}

// arguments binds those of a call. Names is nil if all are positional.
func (b *binder) arguments(n *pg.FuncCall) (args []logical.Expr, names []string) {
	if len(n.Args) > maxArguments {
		panic(pgerr.New(pgerr.TooManyArguments, "cannot pass more than %d arguments to a function", maxArguments).At(n.Location))
	}
	for i, arg := range n.Args {
		if named := arg.GetNamedArgExpr(); named != nil {
			if names == nil {
				names = make([]string, len(n.Args))
			}
			if slices.Contains(names, named.Name) {
				panic(pgerr.New(pgerr.SyntaxError, `argument name "%s" used more than once`, named.Name).At(named.Location))
			}
			names[i], arg = named.Name, named.Arg
		} else if names != nil {
			panic(pgerr.New(pgerr.SyntaxError, "positional argument cannot follow named argument").At(parse.Location(arg)))
		}
		args = append(args, b.expr(arg))
	}
	if n.AggWithinGroup {
		for _, by := range n.AggOrder {
			args = append(args, b.expr(by.GetSortBy().Node))
		}
	}
	return args, names
}

// functionCall binds a call of any kind. In FROM, a set-returning one is left for the caller to run.
func (b *binder) functionCall(n *pg.FuncCall, inFrom bool) logical.Expr {
	name := must(catalog.Qualify(parse.Strings(n.Funcname)))(n.Location)
	if e := b.keyFunction(name, n); e != nil {
		return e
	}
	if e := b.hypotheticalCall(name.Name, n); e != nil {
		return e
	}
	candidates, definitions := b.overloads(name, n.Location)
	if standard := greenplumCall(name, n); standard != nil && len(definitions) == 0 {
		return b.expr(standard)
	}
	args, argNames := b.arguments(n)
	r, err := function.ResolveAmong(candidates, name.String(), typesOf(args), argNames)
	if n.FuncVariadic {
		r, err = function.ResolveSpread(candidates, name.String(), typesOf(args))
	}
	if err != nil {
		// A type's name is also a cast to it.
		if t, ok := b.findType(name, n.Location); ok && len(args) == 1 && argNames == nil {
			if e, ok := b.tryCast(args[0], t, function.Explicit); ok {
				return e
			}
		}
		panic(pgerr.From(err).At(n.Location))
	}
	checkCallForm(n, r.Overload, name.Name)
	if name.Name == "pg_typeof" && isSystem(name) {
		b.typed(args[0])
		return &logical.Const{Value: types.IntValue(int64(args[0].Type().OID)), T: types.Regtype}
	}
	var value logical.Expr
	if f := definitions[r.Overload]; f == nil {
		if n.FuncVariadic {
			r.Overload = b.overloadFor(r.Overload, r.Overload.Spread)
		}
		value = b.apply(r, args)
	} else {
		b.record(catalog.Functions, name, f)
		b.respellName(&n.Funcname, f)
		if value = b.callUser(f, r, args, n.FuncVariadic); !f.Set {
			return value
		}
	}
	call, ok := value.(*logical.Call)
	switch {
	case !ok:
		return value
	case n.Over != nil:
		return b.windowCall(n, call)
	case call.Fn.Aggregate != nil:
		return b.aggregateCall(n, call)
	case call.Fn.Rows != nil && !inFrom:
		return b.setCall(call, n.Location)
	}
	return call
}

// checkCallForm refuses the clauses of a call that its kind of function does not take.
func checkCallForm(n *pg.FuncCall, fn *function.Overload, name string) {
	refuse := func(format string) {
		panic(pgerr.New(pgerr.WrongObjectType, strings.ReplaceAll(format, "%s", "%[1]s"), name).At(n.Location))
	}
	switch {
	case fn.Aggregate != nil:
		switch {
		case fn.Aggregate.WithinGroup && !n.AggWithinGroup:
			refuse("WITHIN GROUP is required for ordered-set aggregate %s")
		case !fn.Aggregate.WithinGroup && n.AggWithinGroup:
			refuse("%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP")
		case len(n.Args) == 0 && !n.AggStar && !n.AggWithinGroup:
			refuse("%s(*) must be used to call a parameterless aggregate function")
		}
	case fn.Window != nil:
		if n.Over == nil {
			refuse("window function %s requires an OVER clause")
		}
	case n.AggStar:
		refuse("%s(*) specified, but %s is not an aggregate function")
	case n.AggDistinct:
		refuse("DISTINCT specified, but %s is not an aggregate function")
	case n.AggWithinGroup:
		refuse("WITHIN GROUP specified, but %s is not an aggregate function")
	case n.AggOrder != nil:
		refuse("ORDER BY specified, but %s is not an aggregate function")
	case n.AggFilter != nil:
		refuse("FILTER specified, but %s is not an aggregate function")
	case n.Over != nil:
		refuse("OVER specified, but %s is not a window function nor an aggregate function")
	}
}
