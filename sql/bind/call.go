package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxArguments = 100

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
		args = append(args, b.Expr(arg))
	}
	if n.AggWithinGroup {
		for _, by := range n.AggOrder {
			args = append(args, b.Expr(by.GetSortBy().Node))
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
	name := pgerr.MustAt(catalog.Qualify(parse.Strings(n.Funcname)))(n.Location)
	if e := b.keyFunction(name, n); e != nil {
		return e, nil
	}
	if e := b.hypotheticalCall(name.Name, n); e != nil {
		return e, nil
	}
	candidates := b.overloads.Candidates(name, n.Location)
	if standard := syntax.StandardCall(name, n); standard != nil && !candidates.HasUserFunction() {
		return b.Expr(standard), nil
	}
	if e := b.executionSegment(name, n); e != nil && !candidates.HasUserFunction() {
		return e, nil
	}
	args, argNames := b.arguments(n)
	match, err := resolveCall(candidates, n, args, argNames)
	if err != nil {
		isPlain := argNames == nil && !n.AggDistinct && n.AggOrder == nil && n.AggFilter == nil && n.Over == nil
		if isPlain {
			if e := b.constructRange(name, n, args); e != nil {
				return e, nil
			}
		}
		if len(args) == 1 && isPlain {
			if e := b.fieldOrCast(name, args[0], n.Location); e != nil {
				return e, nil
			}
		}
		if b.overloads.Lacks(name, n.Location) {
			err = pgerr.Unsupported("function %s", name)
		}
		panic(pgerr.From(err).At(n.Location))
	}
	if build.IsShapeless(match.Result) {
		match.Result = shape
	}
	return b.callResolved(n, name, match, args), match.Overload
}

func resolveCall(candidates overload.Candidates, n *pg.FuncCall, args []logical.Expr, names []string) (overload.Match, error) {
	if n.FuncVariadic {
		return candidates.ResolveSpread(build.TypesOf(args))
	}
	return candidates.Resolve(build.TypesOf(args), names)
}

// fieldOrCast binds name(arg) where no function has that name, or returns nil.
func (b *binder) fieldOrCast(name catalog.QualifiedName, arg logical.Expr, location int32) logical.Expr {
	if at := fieldIndex(arg.Type(), name.Name); at >= 0 && name.Schema == "" {
		return build.Field(arg, at)
	}
	if t, ok := b.findType(name, location); ok && (t.Category != types.CategoryString || !arg.Type().IsRow()) {
		e, _ := b.coerce.Try(arg, t, function.Explicit)
		return e
	}
	return nil
}

// attributeCall binds arg.name as name(arg), or returns nil if there is no such function.
func (b *binder) attributeCall(arg logical.Expr, name string, location int32) logical.Expr {
	qualified := catalog.QualifiedName{Name: name}
	match, err := b.overloads.Candidates(qualified, location).Resolve([]types.T{arg.Type()}, nil)
	if err != nil {
		return nil
	}
	call := &pg.FuncCall{Args: []*pg.Node{b.Sources[arg]}, Location: location}
	return b.expandIfSet(b.callResolved(call, qualified, match, []logical.Expr{arg}), location)
}

// callResolved binds a call of any kind of function, once it is known which.
func (b *binder) callResolved(n *pg.FuncCall, name catalog.QualifiedName, match overload.Match, args []logical.Expr) logical.Expr {
	r, definition := match.Resolved, match.Definition
	overload.CheckForm(n, r.Overload, name.Name)
	switch {
	case definition != nil && definition.Procedure:
		panic(pgerr.New(pgerr.WrongObjectType, "%s is a procedure", callText(name, args)).
			Hint("To call a procedure, use CALL.").At(n.Location))
	case definition != nil:
		b.Names.Record(catalog.Functions, name, definition)
		b.DeparseName(&n.Funcname, definition)
		if definition.Aggregate == nil {
			return b.callUser(definition, r, args, n.FuncVariadic)
		}
		return b.placeCall(n, r.Overload, b.callUserAggregate(definition, r, args, n.FuncVariadic))
	case name.Name == "pg_column_size" && n.Args[0].GetColumnRef() != nil && !args[0].Type().IsRow():
		return b.overloads.Builtin(function.StoredSize, n.Location, args[0])
	case name.Name == "pg_typeof":
		b.coerce.Typed(args[0])
		return &logical.Const{Value: types.IntValue(int64(args[0].Type().OID)), T: types.Regtype}
	case name.Name == "pg_collation_for":
		return b.collationFor(args[0])
	case n.FuncVariadic:
		r.Overload = b.OverloadFor(r.Overload, r.Overload.Spread)
	}
	if extension := match.Overload.Extension; extension != "" {
		b.UseMember(extension, name, &n.Funcname)
		b.callsRoutines = b.callsRoutines || match.Overload.UserCode
	}
	return b.placeCall(n, r.Overload, b.overloads.Apply(r, args))
}

// placeCall registers the call of a window function or an aggregate with its level, and leaves any other as it is.
func (b *binder) placeCall(n *pg.FuncCall, fn *function.Overload, value logical.Expr) logical.Expr {
	switch cast, isRelabelled := value.(*logical.Cast); {
	case isRelabelled && fn.Orders && fn.Aggregate != nil:
		return b.coerce.OutOfOrder(b.placeCall(n, fn, cast.Arg), cast.T)
	case n.Over != nil:
		return b.windowCall(n, value.(*logical.Call))
	case fn.Aggregate != nil:
		return b.aggregateCall(n, value.(*logical.Call))
	default:
		return value
	}
}
