package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// binding is what a call's polymorphic parameters stand for. A nil Def is undecided.
type binding struct {
	element    types.T // of the anyelement family
	array      types.T // which need not be element's array: it may be an oidvector
	compatible types.T // of the anycompatible family

	elementRange, compatibleRange types.T
}

func isPolymorphic(t types.T) bool {
	return t.Class == types.ClassPseudo && (inElementFamily(t) || inCompatibleFamily(t))
}

// Admits reports whether a type is polymorphic and can stand for another.
func Admits(declared, t types.T) bool {
	_, ok := bindPolymorphic([]types.T{declared}, []types.T{t})
	return ok && isPolymorphic(declared) || declared.Is(types.Any)
}

func inElementFamily(t types.T) bool {
	return t.Is(types.AnyElement) || t.Is(types.AnyArray) || t.Is(types.AnyNonArray) || t.Is(types.AnyEnum) ||
		t.Is(types.AnyRange) || t.Is(types.AnyMultirange)
}

func inCompatibleFamily(t types.T) bool {
	return t.Is(types.AnyCompatible) || t.Is(types.AnyCompatibleArray) || t.Is(types.AnyCompatibleNonArray) ||
		t.Is(types.AnyCompatibleRange) || t.Is(types.AnyCompatibleMultirange)
}

func isAnyRange(t types.T) bool { return t.Is(types.AnyRange) || t.Is(types.AnyCompatibleRange) }

func isAnyMultirange(t types.T) bool {
	return t.Is(types.AnyMultirange) || t.Is(types.AnyCompatibleMultirange)
}

// rangeOf returns where the range of a parameter's family is kept.
func (b *binding) rangeOf(param types.T) *types.T {
	if inCompatibleFamily(param) {
		return &b.compatibleRange
	}
	return &b.elementRange
}

// bindRange notes the range that an argument is, or is the multirange of, and returns its subtype.
func (b *binding) bindRange(param, arg types.T) (subtype types.T, ok bool) {
	if arg = arg.Underlying(); isAnyMultirange(param) {
		arg.Def = arg.Range
	}
	bound := b.rangeOf(param)
	if arg.Def == nil || !arg.IsRange() || bound.Def != nil && !bound.Is(arg) {
		return arg, false
	}
	*bound = arg
	return arg.Subtype, true
}

func bindPolymorphic(params, args []types.T) (b binding, ok bool) {
	var compatible []types.T
	for i, param := range params {
		arg := args[i].Plain()
		if !isPolymorphic(param) || arg.Is(types.Unknown) {
			continue
		}
		if param.Is(types.AnyArray) || param.Is(types.AnyCompatibleArray) {
			if !arg.IsArray() {
				return b, false
			}
			if param.Is(types.AnyArray) {
				b.array = arg.Underlying().Plain()
			}
			arg = arg.Element().Plain()
		}
		if isAnyRange(param) || isAnyMultirange(param) {
			if arg, ok = b.bindRange(param, arg); !ok {
				return b, false
			}
		}
		switch {
		case inCompatibleFamily(param):
			compatible = append(compatible, arg)
		case b.element.Def == nil:
			b.element = arg
		case !b.element.Is(arg):
			return b, false
		}
	}
	var err error
	if b.compatible, err = CommonType("", compatible); err != nil {
		return b, false
	}
	has := func(t types.T) bool { return slices.ContainsFunc(params, t.Is) }
	switch {
	case slices.ContainsFunc(compatible, func(t types.T) bool { return !canCastImplicitly(t, b.compatible) }),
		b.compatibleRange.Def != nil && !b.compatibleRange.Subtype.Is(b.compatible),
		has(types.AnyCompatibleNonArray) && b.compatible.IsArray(),
		has(types.AnyNonArray) && b.element.Def != nil && b.element.IsArray(),
		has(types.AnyEnum) && (b.element.Def == nil || b.element.Class != types.ClassEnum):
		return b, false
	}
	return b, true
}

// substitute returns the type that a declared one has when given arg.
func (b binding) substitute(declared, arg types.T) (types.T, error) {
	switch {
	case declared.Is(types.Any), declared.Is(types.Record) && declared.Fields == nil && arg.IsRow():
		return arg, nil
	case declared.Is(types.Record) && slices.ContainsFunc(declared.Fields, func(f types.Field) bool { return isPolymorphic(f.Type) }):
		fields := slices.Clone(declared.Fields)
		for i, f := range fields {
			var err error
			if fields[i].Type, err = b.substitute(f.Type, f.Type); err != nil {
				return declared, err
			}
		}
		return types.RecordOf(fields), nil
	case !isPolymorphic(declared):
		return declared, nil
	case (isAnyRange(declared) || isAnyMultirange(declared)) && b.rangeOf(declared).Def == nil:
		return declared, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type %s because input has type unknown", declared)
	case isAnyRange(declared):
		return *b.rangeOf(declared), nil
	case isAnyMultirange(declared):
		return types.T{Def: b.rangeOf(declared).Multirange, Mod: types.NoMod}, nil
	case declared.Is(types.AnyCompatibleArray):
		return types.ArrayOf(b.compatible)
	case inCompatibleFamily(declared):
		return b.compatible, nil
	case b.element.Def == nil:
		return declared, pgerr.New(pgerr.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case !declared.Is(types.AnyArray):
		return b.element, nil
	case b.array.Def != nil:
		return b.array, nil
	}
	return types.ArrayOf(b.element)
}

// IsDeterminedBy reports whether a call with the given parameters fixes a result's type.
func IsDeterminedBy(result types.T, params []types.T) bool {
	return !isPolymorphic(result) || slices.ContainsFunc(params, func(param types.T) bool {
		// Several ranges may have one subtype.
		fixesRange := isAnyRange(param) || isAnyMultirange(param) || !isAnyRange(result) && !isAnyMultirange(result)
		return isPolymorphic(param) && inCompatibleFamily(param) == inCompatibleFamily(result) && fixesRange
	})
}

// ExampleOf returns a type that a polymorphic one may stand for. Any other type is its own.
func ExampleOf(t types.T) types.T {
	switch {
	case t.Is(types.AnyArray) || t.Is(types.AnyCompatibleArray):
		return types.T{Def: types.Int4.Array, Mod: types.NoMod}
	case isAnyRange(t):
		return types.Int4Range
	case isAnyMultirange(t):
		return types.T{Def: types.Int4Range.Multirange, Mod: types.NoMod}
	case isPolymorphic(t):
		return types.Int4
	}
	return t
}
