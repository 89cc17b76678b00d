package function

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Quantifier is x op ANY (array), or ALL.
type Quantifier struct {
	Operator *Overload
	All      bool
}

// Overload returns the function of x and the array, whose types are the operator's.
func (q Quantifier) Overload() *Overload {
	name := q.Operator.Name + " ANY"
	if q.All {
		name = q.Operator.Name + " ALL"
	}
	return &Overload{Name: name, Extension: q.Operator.Extension, CalledOnNull: true, Volatility: q.Operator.Volatility, Infallible: q.Operator.Comparison != 0,
		Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
			tellsMembership := q.Operator.Comparison == Equal && !q.All || q.Operator.Comparison == NotEqual && q.All
			switch {
			case q.Operator.Comparison == 0:
				return StateOf[elementwise](c).apply(q, c, out, args[0], args[1])
			case tellsMembership && args[1].Const && c.Rows > 1 && !args[1].IsNull(0):
				q.lookUp(c, out, args[0], args[1].Bytes(0))
				return nil
			}
			return ByRow(q.compare)(c, out, args)
		}}
}

// compare decides one row, for an operator that is a Comparison.
func (q Quantifier) compare(c *Call, args []types.Value) (types.Value, error) {
	value, array := args[0], args[1]
	if array.Null {
		return types.Null, nil
	}
	result := types.BoolValue(q.All)
	for _, members := types.DecodeDims(array.Bytes); len(members) > 0; {
		var element types.Value
		element, members = types.NextMember(members, c.Args[1].Elem)
		if value.Null || element.Null {
			result = types.Null
		} else if q.Operator.Comparison.Holds(c.Args[0].Compare(value, element)) != q.All {
			return types.BoolValue(!q.All), nil
		}
	}
	return result, nil
}

// lookUp decides = ANY or <> ALL of one array for many rows.
func (q Quantifier) lookUp(c *Call, out, values *vector.Vector, array []byte) {
	set := StateOf[MemberSet](c)
	set.Load(array, c.Args[0].Def)
	var scratch [32]byte
	out.Reset(vector.Word, c.Rows)
	for row := range c.Rows {
		found := set.Has(values.Value(row, scratch[:0]))
		out.Words[row] = int64(vector.Bit(found != q.All))
		if !found && (set.HasNull || values.IsNull(row) && set.Len() > 0) {
			out.SetNull(row)
		}
	}
}
