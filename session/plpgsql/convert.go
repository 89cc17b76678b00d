package plpgsql

import (
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// conversion is the compiled cast between two types.
type conversion struct {
	from, to types.T
	input    variable
	scalar   *frame.Scalar
}

// convert returns a value as one of another type. The result lasts until the next conversion between the same types.
func (a *activation) convert(value typedValue, to types.T) types.Value {
	from := value.t
	switch base := to.Underlying(); {
	case from.Def == to.Def && (from.Mod == to.Mod || to.Mod == types.NoMod):
		return value.Value
	case value.Null && to.Class != types.ClassDomain:
		return types.Null
	case value.Null:
		value.t = base
	case from.IsRow() && base.Fields != nil && from.Def != base.Def:
		return a.convert(typedValue{a.convertFields(shaped(value), base), base}, to)
	}
	c := a.conversion(value.t, to)
	a.set(&c.input, value)
	return a.evalScalar(c.scalar)
}

func (a *activation) conversion(from, to types.T) *conversion {
	for _, c := range a.conversions {
		if c.from == from && c.to == to {
			return c
		}
	}
	c := &conversion{from: from, to: to}
	c.scalar = must(a.frame.CompileConversion(from, to, &c.input.value))
	a.conversions = append(a.conversions, c)
	return c
}

// convertFields converts a row field by field. Fields that it lacks are NULL, and those beyond the type's are dropped.
func (a *activation) convertFields(row typedValue, to types.T) types.Value {
	a.checkFieldCount(row, len(to.Fields))
	converted := make([]byte, 0, len(row.Bytes)+len(to.Fields))
	members := row.Bytes
	for i, field := range to.Fields {
		member := typedValue{types.Null, field.Type.Underlying()}
		if i < len(row.t.Fields) {
			member.t = row.t.Fields[i].Type
			member.Value, members = types.NextMember(members, member.t.Def)
		}
		converted = types.AppendMember(converted, field.Type.Def, a.convert(member, field.Type))
	}
	return types.Value{Bytes: converted}
}

// requireSameFields fails with the given message unless the fields of two row types have the same types.
func requireSameFields(returned, expected []types.Field, message string) {
	mismatch := func() *pgerr.Error { return pgerr.New(pgerr.DatatypeMismatch, "%s", message) }
	for i := range min(len(returned), len(expected)) {
		if has, wanted := returned[i].Type, expected[i].Type; !has.Is(wanted) {
			panic(mismatch().Detail(`Returned type %s does not match expected type %s in column "%s" (position %d).`,
				has, wanted, expected[i].Name, i+1))
		}
	}
	if len(returned) != len(expected) {
		panic(mismatch().Detail("Number of returned columns (%d) does not match expected column count (%d).", len(returned), len(expected)))
	}
}

// text returns a value as it is printed, or the given text for NULL.
func (a *activation) text(value typedValue, null string) string {
	if value.Null {
		return null
	}
	return string(value.t.Print(nil, value.Value, a.frame.Format()))
}
