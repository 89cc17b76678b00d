package function

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Resolved is the overload that a call means.
type Resolved struct {
	Overload *Overload
	// Args are the types to which the arguments must be cast, in the overload's
	// order, with variadic and polymorphic parameters spelled out.
	Args   []types.T
	Result types.T
	// Source is nil unless the call names arguments or leaves some out. Then it
	// gives, for each of Args, its position in the call, or -1 for Overload.Default.
	Source []int
}

// candidate is an overload with its parameters laid out as the call's arguments are.
type candidate struct {
	overload *Overload
	params   []types.T
	source   []int
}

// Resolve finds the built-in function that a call means. An untyped literal or
// parameter has type Unknown. argNames is nil, or has "" for a positional argument.
func Resolve(name string, args []types.T, argNames []string) (Resolved, error) {
	return ResolveAmong(overloads[name], name, args, argNames)
}

// ResolveAmong is Resolve over the given overloads, which are in the order of the search path.
func ResolveAmong(among []*Overload, name string, args []types.T, argNames []string) (Resolved, error) {
	best := choose(layOutAll(among, len(args), argNames), args)
	if len(best) == 1 {
		return best[0].resolve(args)
	}
	if len(among) == 0 && isMissing(name) {
		return Resolved{}, pgerr.Unsupported("function %s", name)
	}
	spelled := make([]string, len(args))
	for i, t := range args {
		if spelled[i] = t.Plain().String(); i < len(argNames) && argNames[i] != "" {
			spelled[i] = argNames[i] + " => " + spelled[i]
		}
	}
	if len(best) > 1 {
		return Resolved{}, pgerr.New(pgerr.AmbiguousFunction, "function %s(%s) is not unique", name, strings.Join(spelled, ", ")).
			Hint("Could not choose a best candidate function. You might need to add explicit type casts.")
	}
	return Resolved{}, pgerr.New(pgerr.UndefinedFunction, "function %s(%s) does not exist", name, strings.Join(spelled, ", ")).
		Hint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// ResolveOperator finds a prefix or binary operator. Both Args of a comparison have one type.
// An extension's type brings that extension's operators with it.
func ResolveOperator(symbol string, args ...types.T) (Resolved, error) {
	among := slices.Clip(overloads[symbol])
	for _, o := range extensionOverloads[symbol] {
		if slices.ContainsFunc(args, func(t types.T) bool { return t.Underlying().Extension == o.Extension }) {
			among = append(among, o)
		}
	}
	return ResolveOperatorAmong(among, symbol, args)
}

// ResolveOperatorAmong is ResolveOperator over the given overloads.
func ResolveOperatorAmong(among []*Overload, symbol string, args []types.T) (Resolved, error) {
	candidates := layOutAll(among, len(args), nil)
	if slices.ContainsFunc(args, types.Unknown.Is) {
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.overload.TypedOnly })
	}
	if len(args) == 2 && args[0].Is(types.Unknown) != args[1].Is(types.Unknown) {
		known := args[0].Underlying()
		if known.Is(types.Unknown) {
			known = args[1].Underlying()
		}
		if i := exactMatch(candidates, []types.T{known, known}); i >= 0 {
			return candidates[i].resolve(args)
		}
	}
	best := choose(candidates, args)
	if len(best) == 1 {
		return best[0].resolve(args)
	}
	if len(candidates) == 0 && isMissing(symbol) {
		return Resolved{}, pgerr.Unsupported("operator %s", symbol)
	}
	spelled := symbol + " " + args[len(args)-1].Plain().String()
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		spelled = args[0].Plain().String() + " " + spelled
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if len(best) > 1 {
		return Resolved{}, pgerr.New(pgerr.AmbiguousFunction, "operator is not unique: %s", spelled).
			Hint("Could not choose a best candidate operator. You might need to add explicit type casts.")
	}
	return Resolved{}, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", spelled).Hint("%s", hint)
}

// Builtin resolves a function or operator that is known to exist, and panics if it does not.
func Builtin(name string, args ...types.T) Resolved {
	r, err := Resolve(name, args, nil)
	if err != nil {
		panic(pgerr.Internal("missing built-in: %w", err))
	}
	return r
}

func layOutAll(among []*Overload, args int, argNames []string) []candidate {
	candidates := make([]candidate, 0, len(among))
	for _, o := range among {
		if c, ok := layOut(o, args, argNames); ok {
			candidates = append(candidates, c)
		}
	}
	return candidates
}

func layOut(o *Overload, args int, argNames []string) (_ candidate, ok bool) {
	named := slices.ContainsFunc(argNames, func(name string) bool { return name != "" })
	switch {
	case !named && args == len(o.Args):
		return candidate{overload: o, params: o.Args}, true
	case !named && args > len(o.Args) && o.Variadic:
		return candidate{overload: o, params: slices.Concat(o.Args, slices.Repeat(o.Args[len(o.Args)-1:], args-len(o.Args)))}, true
	case args > len(o.Args) || args < len(o.Args)-len(o.Defaults):
		return candidate{}, false
	}
	c := candidate{o, make([]types.T, args), slices.Repeat([]int{-1}, len(o.Args))}
	for i := range args {
		param := i
		if named && argNames[i] != "" {
			param = slices.Index(o.ArgNames, argNames[i])
		}
		if param < 0 || c.source[param] >= 0 {
			return c, false
		}
		c.params[i], c.source[param] = o.Args[param], i
	}
	return c, !slices.Contains(c.source[:len(o.Args)-len(o.Defaults)], -1)
}

func (c candidate) resolve(args []types.T) (r Resolved, err error) {
	o := c.overload
	bound, ok := bindPolymorphic(c.params, args)
	if !ok { // an argument has the very pseudo-type that the parameter has
		return r, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because an input has a pseudo-type")
	}
	r = Resolved{Overload: o, Args: make([]types.T, max(len(args), len(o.Args))), Source: c.source}
	for i := range r.Args {
		param, arg := o.Args[min(i, len(o.Args)-1)], types.Unknown
		if c.source == nil {
			arg = args[i]
		} else if c.source[i] >= 0 {
			arg = args[c.source[i]]
		}
		if r.Args[i], err = bound.substitute(param, arg); err != nil {
			return r, err
		}
	}
	if o.Comparison != 0 {
		return r, unifyOperands(&r)
	}
	// A built-in function that takes any record and returns one, as max does, keeps its fields.
	like := o.Result
	if o.Schema == 0 && like.Is(types.Record) && len(o.Args) > 0 && o.Args[0].Is(types.Record) {
		like = r.Args[0]
	}
	r.Result, err = bound.substitute(o.Result, like)
	return r, err
}

// unifyOperands gives both sides of a comparison the type whose key compares them.
func unifyOperands(r *Resolved) error {
	t, err := CommonType(r.Overload.Name, r.Args)
	if r.Overload.Args[0].Is(types.Record) {
		t, err = commonRow(r.Args[0], r.Args[1])
	}
	if err != nil {
		return err
	}
	if t.Incomparable {
		return pgerr.New(pgerr.UndefinedFunction, "could not identify a comparison function for type %s", t)
	}
	r.Args[0], r.Args[1], r.Result = t.Plain(), t.Plain(), types.Bool
	return nil
}
