package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

func exactMatch(candidates []candidate, args []types.T) int {
	return slices.IndexFunc(candidates, func(c candidate) bool { return slices.EqualFunc(c.params, args, types.T.Is) })
}

// choose narrows the candidates by the rules in the chapter "Type Conversion" of
// PostgreSQL's manual. More than one survivor means that the call is ambiguous.
func choose(candidates []candidate, args []types.T) []candidate {
	if i := exactMatch(candidates, args); i >= 0 {
		return amongTwins(candidates, candidates[i].params)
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
		return amongTwins(candidates, candidates[0].params)
	}
	return candidates
}

// amongTwins chooses among the candidates that have the same parameters for this call. The first schema
// wins, and within it a function that is not variadic. Defaults decide nothing.
func amongTwins(candidates []candidate, params []types.T) []candidate {
	twins := slices.DeleteFunc(candidates, func(c candidate) bool { return !slices.EqualFunc(c.params, params, types.T.Is) })
	schema := twins[0].overload.Schema
	if schema == 0 {
		return twins[:1]
	}
	twins = slices.DeleteFunc(twins, func(c candidate) bool { return c.overload.Schema != schema })
	if fixed := slices.DeleteFunc(slices.Clone(twins), func(c candidate) bool { return c.overload.Variadic }); len(fixed) > 0 {
		return fixed
	}
	return twins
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
