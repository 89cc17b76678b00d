package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// memberCast is the steps that convert an element or a field, and fit it to its modifier.
type memberCast []*Overload

func findMemberCast(from, to types.T, context CastContext) (memberCast, bool) {
	convert, ok := FindCast(from, to, context)
	return slices.DeleteFunc(memberCast{convert, FitCast(to, context == Explicit)}, func(o *Overload) bool { return o == nil }), ok
}

func (steps memberCast) volatility() (most Volatility) {
	for _, step := range steps {
		most = max(most, step.Volatility)
	}
	return most
}

func (steps memberCast) apply(c *Call, v types.Value) (_ types.Value, err error) {
	for _, step := range steps {
		if v, err = step.Apply(c, v); err != nil {
			break
		}
	}
	return v, err
}

func arrayCast(from, to types.T, context CastContext) (*Overload, bool) {
	element, ok := findMemberCast(from.Element(), to.Element().Plain(), context)
	if !ok || len(element) == 0 {
		return nil, ok
	}
	return &Overload{Name: to.Name, Args: []types.T{from}, Result: to, Volatility: element.volatility(),
		Kernel: mapValues(to, func(c *Call, _ *scratch, v types.Value) (_ types.Value, err error) {
			a := types.DecodeArray(v.Bytes, from.Elem)
			for i, e := range a.Elems {
				if a.Elems[i], err = element.apply(c, e); err != nil {
					return v, err
				}
			}
			return types.Value{Bytes: types.AppendArray(nil, to.Elem, a)}, nil
		})}, true
}

func rowCast(from, to types.T, context CastContext) (*Overload, bool) {
	if len(from.Fields) != len(to.Fields) {
		return nil, false
	}
	o := &Overload{Name: to.Name, Args: []types.T{from}, Result: to}
	fields := make([]memberCast, len(to.Fields))
	for i, f := range to.Fields {
		var ok bool
		if fields[i], ok = findMemberCast(from.Fields[i].Type, f.Type, context); !ok {
			return nil, false
		}
		o.Volatility = max(o.Volatility, fields[i].volatility())
	}
	o.Kernel = mapValues(to, func(c *Call, _ *scratch, v types.Value) (_ types.Value, err error) {
		values := types.DecodeRow(v.Bytes, from.Fields)
		for i := range values {
			if values[i], err = fields[i].apply(c, values[i]); err != nil {
				return v, err
			}
		}
		return types.Value{Bytes: types.AppendRow(nil, to.Fields, values)}, nil
	})
	return o, true
}
