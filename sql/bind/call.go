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
		return &logical.Compare{Op: r.Overload.Comparison, Left: compared(args[0]), Right: compared(args[1])}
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

// functionCall binds a call of any kind, outside FROM.
func (b *binder) functionCall(n *pg.FuncCall) logical.Expr {
	value, _ := b.callValue(n, types.Record)
	return b.expandIfSet(value, n.Location)
}

func (b *binder) expandIfSet(value logical.Expr, location int32) logical.Expr {
	if call, ok := value.(*logical.Call); ok && call.Fn.Rows != nil {
		return b.setCall(call, location)
	}
	return value
}

// callValue binds a call, and leaves a set-returning one for the caller to
// run. A function that returns records of no set shape gets the given one.
// The overload is nil if the call turns out to be other syntax.
func (b *binder) callValue(n *pg.FuncCall, shape types.T) (logical.Expr, *function.Overload) {
	name := must(catalog.Qualify(parse.Strings(n.Funcname)))(n.Location)
	if e := b.keyFunction(name, n); e != nil {
		return e, nil
	}
	if e := b.hypotheticalCall(name.Name, n); e != nil {
		return e, nil
	}
	candidates, definitions := b.overloads(name, n.Location)
	if standard := greenplumCall(name, n); standard != nil && len(definitions) == 0 {
		return b.expr(standard), nil
	}
	args, argNames := b.arguments(n)
	r, err := function.ResolveAmong(candidates, name.String(), typesOf(args), argNames)
	if n.FuncVariadic {
		r, err = function.ResolveSpread(candidates, name.String(), typesOf(args))
	}
	if err != nil {
		if len(args) == 1 && argNames == nil && !n.AggDistinct && n.AggOrder == nil && n.AggFilter == nil && n.Over == nil {
			if e := b.fieldOrCast(name, args[0], n.Location); e != nil {
				return e, nil
			}
		}
		panic(pgerr.From(err).At(n.Location))
	}
	if isShapeless(r.Result) {
		r.Result = shape
	}
	return b.callResolved(n, name, r, definitions[r.Overload], args), r.Overload
}

func isShapeless(t types.T) bool { return t.Is(types.Record) && t.Fields == nil }

// fieldOrCast binds name(arg) where no function has that name, or returns nil.
func (b *binder) fieldOrCast(name catalog.QualifiedName, arg logical.Expr, location int32) logical.Expr {
	if at := fieldIndex(arg.Type(), name.Name); at >= 0 && name.Schema == "" {
		return b.field(arg, at)
	}
	if t, ok := b.findType(name, location); ok && (t.Category != types.CategoryString || !arg.Type().IsRow()) {
		e, _ := b.tryCast(arg, t, function.Explicit)
		return e
	}
	return nil
}

// attributeCall binds arg.name as name(arg), or returns nil if there is no such function.
func (b *binder) attributeCall(arg logical.Expr, name string, location int32) logical.Expr {
	n, qualified := &pg.FuncCall{Args: []*pg.Node{b.sources[arg]}, Location: location}, catalog.QualifiedName{Name: name}
	candidates, definitions := b.overloads(qualified, location)
	r, err := function.ResolveAmong(candidates, name, []types.T{arg.Type()}, nil)
	if err != nil {
		return nil
	}
	return b.expandIfSet(b.callResolved(n, qualified, r, definitions[r.Overload], []logical.Expr{arg}), location)
}

// callResolved calls a built-in function or, if there is a definition, a user's.
func (b *binder) callResolved(n *pg.FuncCall, name catalog.QualifiedName, r function.Resolved, definition *catalog.Function, args []logical.Expr) logical.Expr {
	checkCallForm(n, r.Overload, name.Name)
	switch {
	case definition != nil:
		b.record(catalog.Functions, name, definition)
		b.respellName(&n.Funcname, definition)
		return b.callUser(definition, r, args, n.FuncVariadic)
	case name.Name == "pg_typeof":
		b.typed(args[0])
		return &logical.Const{Value: types.IntValue(int64(args[0].Type().OID)), T: types.Regtype}
	case n.FuncVariadic:
		r.Overload = b.overloadFor(r.Overload, r.Overload.Spread)
	}
	switch value := b.apply(r, args); {
	case n.Over != nil:
		return b.windowCall(n, value.(*logical.Call))
	case r.Overload.Aggregate != nil:
		return b.aggregateCall(n, value.(*logical.Call))
	default:
		return value
	}
}

// checkCallForm refuses the clauses of a call that its kind of function does not take.
func checkCallForm(n *pg.FuncCall, fn *function.Overload, name string) {
	refuse := func(message string) {
		panic(pgerr.New(pgerr.WrongObjectType, "%s", strings.ReplaceAll(message, "%s", name)).At(n.Location))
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
	case fn.Window:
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
