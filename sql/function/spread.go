package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// ResolveSpread is ResolveAmong for a call whose last argument is marked VARIADIC:
// an array that holds the arguments that repeat. The last of Args is that array's type.
func ResolveSpread(among []*Overload, name string, args []types.T) (r Resolved, err error) {
	last := len(args) - 1
	among = slices.DeleteFunc(slices.Clone(among), func(o *Overload) bool { return !o.Variadic || len(o.Args) != len(args) })
	array, args := args[last], slices.Clone(args)
	if array.IsArray() {
		args[last] = array.Element()
	}
	if r, err = ResolveAmong(among, name, args, nil); err != nil {
		return r, err
	}
	if !array.IsArray() && (!array.Is(types.Unknown) || r.Args[last].Is(types.Unknown)) {
		return r, pgerr.New(pgerr.DatatypeMismatch, "VARIADIC argument must be an array")
	}
	r.Args[last], err = types.ArrayOf(r.Args[last])
	return r, err
}

// Spread returns a variadic scalar function as one that takes its last arguments in an array.
func (o *Overload) Spread() *Overload {
	return &Overload{Name: o.Name, Volatility: o.Volatility, CalledOnNull: true, IsSpread: true, Kernel: ByRow(func(c *Call, args []types.Value) (types.Value, error) {
		last := len(args) - 1
		var elements []types.Value
		if !args[last].Null {
			elements = types.DecodeArray(args[last].Bytes, c.Args[last].Elem).Elems
		} else if o.Name != "format" { // which alone takes NULL as no arguments
			return types.Null, nil
		}
		each := *o
		each.Args, each.Result = slices.Concat(c.Args[:last], slices.Repeat([]types.T{c.Args[last].Element()}, len(elements))), c.Result
		return each.Apply(c, slices.Concat(args[:last], elements)...)
	})}
}

// VariadicElement returns the type of each argument that a VARIADIC parameter takes.
func VariadicElement(t types.T) (_ types.T, ok bool) {
	switch {
	case t.Is(types.AnyArray):
		return types.AnyElement, true
	case t.Is(types.AnyCompatibleArray):
		return types.AnyCompatible, true
	}
	return t.Element(), t.IsArray()
}
