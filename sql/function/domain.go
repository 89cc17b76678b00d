package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// DomainCheck returns its first argument if that may belong to a domain. The others are
// the domain's name, whether it is NOT NULL, and the name of a check that fails, or NULL.
var DomainCheck = &Overload{Name: "domain check", CalledOnNull: true, Kernel: ByRow(func(_ *Call, args []types.Value) (types.Value, error) {
	var err *pgerr.Error
	switch domain := args[1].Bytes; {
	case args[0].Null && args[2].IsTrue():
		err = pgerr.New(pgerr.NotNullViolation, "domain %s does not allow null values", domain)
	case !args[3].Null:
		err = pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, domain, args[3].Bytes)
		err.Constraint = string(args[3].Bytes)
	default:
		return args[0], nil
	}
	err.DataType = string(args[1].Bytes)
	return types.Null, err
})}

// CheckMembers returns an array or a row that conforms to its type.
var CheckMembers = &Overload{Name: "check members", Kernel: ByRow(func(c *Call, args []types.Value) (types.Value, error) {
	return args[0], c.Conform(c.Result, args[0])
})}

// HoldsDomain reports whether t is a domain, or has one among its elements, bounds or fields.
func HoldsDomain(t types.T) bool {
	return t.Class == types.ClassDomain || t.IsArray() && HoldsDomain(t.Element()) || t.Subtype.Def != nil && HoldsDomain(t.Subtype) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return HoldsDomain(f.Type) })
}

// Conform checks a value that was not built from typed parts, such as one
// read from text, against every domain within its type.
func (c *Call) Conform(t types.T, v types.Value) error {
	var members []types.Value
	switch {
	case !HoldsDomain(t):
		return nil
	case v.Null:
	case t.IsArray():
		members = types.DecodeArray(v.Bytes, t.Elem).Elems
	case t.Subtype.Def != nil:
		for _, r := range t.Ranges(nil, v.Bytes) {
			members = append(members, r.Lower.Value, r.Upper.Value)
		}
		members = slices.DeleteFunc(members, func(bound types.Value) bool { return bound.Null })
	default:
		members = types.DecodeRow(v.Bytes, t.Fields)
	}
	for i, member := range members {
		memberType := t.Subtype
		if t.IsArray() {
			memberType = t.Element()
		} else if t.IsRow() {
			memberType = t.Fields[i].Type
		}
		if err := c.Conform(memberType, member); err != nil {
			return err
		}
	}
	if t.Class != types.ClassDomain {
		return nil
	}
	if c.constraints[t.OID] == nil {
		env, ok := c.Env.(TypeEnv)
		if !ok {
			return pgerr.Unsupported("checking domain %s outside a session", t)
		}
		test, err := env.DomainConstraints(c, t)
		if err != nil {
			return err
		}
		if c.constraints == nil {
			c.constraints = map[types.OID]func(types.Value) error{}
		}
		c.constraints[t.OID] = test
	}
	return c.constraints[t.OID](v)
}
