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

// ResolveAmong is Resolve over the given overloads. Of two with the same
// parameters, the earlier wins.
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
func ResolveOperator(symbol string, args ...types.T) (Resolved, error) {
	candidates := layOutAll(overloads[symbol], len(args), nil)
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

func exactMatch(candidates []candidate, args []types.T) int {
	return slices.IndexFunc(candidates, func(c candidate) bool { return slices.EqualFunc(c.params, args, types.T.Is) })
}

// choose narrows the candidates by the rules in the chapter "Type Conversion" of
// PostgreSQL's manual. More than one survivor means that the call is ambiguous.
func choose(candidates []candidate, args []types.T) []candidate {
	if i := exactMatch(candidates, args); i >= 0 {
		return candidates[i : i+1]
	}
	candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return !accepts(c.params, args) })
	if len(candidates) <= 1 {
		return candidates
	}
	base := make([]types.T, len(args))
	for i, t := range args {
		base[i] = t.Underlying()
	}
	candidates = keepBest(candidates, base, types.T.Is)
	candidates = keepBest(candidates, base, func(param, arg types.T) bool {
		return param.Is(arg) || param.Preferred && param.Category == arg.Category
	})
	if len(candidates) > 1 {
		candidates = narrowUnknowns(candidates, base)
	}
	if len(candidates) > 1 {
		candidates = assumeKnownType(candidates, base)
	}
	if !slices.ContainsFunc(candidates, func(c candidate) bool { return !slices.EqualFunc(c.params, candidates[0].params, types.T.Is) }) {
		return candidates[:1]
	}
	return candidates
}

// keepBest keeps the candidates with the most parameters that match a typed argument.
func keepBest(candidates []candidate, args []types.T, matches func(param, arg types.T) bool) []candidate {
	best, bestScore := candidates[:0], -1
	for _, c := range candidates {
		score := 0
		for i, arg := range args {
			if !arg.Is(types.Unknown) && matches(c.params[i], arg) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = best[:0], score
		}
		if score == bestScore {
			best = append(best, c)
		}
	}
	return best
}

// narrowUnknowns takes each untyped argument to be a string if it can be, or else
// of the one category that all candidates agree on, and favours that category's preferred type.
func narrowUnknowns(candidates []candidate, args []types.T) []candidate {
	kept := slices.Clone(candidates)
	for i, arg := range args {
		if !arg.Is(types.Unknown) {
			continue
		}
		has := func(test func(types.T) bool) bool {
			return slices.ContainsFunc(candidates, func(c candidate) bool { return test(c.params[i]) })
		}
		category := types.CategoryString
		if !has(func(t types.T) bool { return t.Category == category }) {
			category = candidates[0].params[i].Category
			if has(func(t types.T) bool { return t.Category != category }) {
				return candidates
			}
		}
		preferred := has(func(t types.T) bool { return t.Category == category && t.Preferred })
		kept = slices.DeleteFunc(kept, func(c candidate) bool {
			return c.params[i].Category != category || preferred && !c.params[i].Preferred
		})
	}
	if len(kept) == 0 {
		return candidates
	}
	return kept
}

// assumeKnownType gives untyped arguments the type of the others, if they have only one.
func assumeKnownType(candidates []candidate, args []types.T) []candidate {
	known := slices.DeleteFunc(slices.Clone(args), types.Unknown.Is)
	if len(known) == len(args) || len(slices.CompactFunc(known, types.T.Is)) != 1 {
		return candidates
	}
	assumed := slices.Repeat(known[:1], len(args))
	kept := slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return !accepts(c.params, assumed) })
	if len(kept) == 1 {
		return kept
	}
	return candidates
}

func accepts(params, args []types.T) bool {
	polymorphic := false
	for i, param := range params {
		switch {
		case isPolymorphic(param):
			polymorphic = true
		case param.Is(types.Any), param.Is(types.Record) && args[i].IsRow():
		case !canCastImplicitly(args[i], param):
			return false
		}
	}
	if polymorphic {
		_, ok := bindPolymorphic(params, args)
		return ok
	}
	return true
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
	if o.ResultOf != nil {
		r.Result, err = o.ResultOf(r.Args)
	} else {
		r.Result, err = bound.substitute(o.Result, o.Result)
	}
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
