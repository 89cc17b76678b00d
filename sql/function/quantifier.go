package function

import (
	"github.com/gpgo/gpgo/sql/pgerr"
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
			if args[1].Const && c.Rows > 1 && !args[1].IsNull(0) && (q.Operator.Comparison == Equal && !q.All || q.Operator.Comparison == NotEqual && q.All) {
				q.lookUp(c, out, args[0], args[1].Bytes(0))
				return nil
			}
			return ByRow(q.test)(c, out, args)
		}}
}

func (q Quantifier) test(c *Call, args []types.Value) (result types.Value, err error) {
	if args[1].Null {
		return types.Null, nil
	}
	result = types.BoolValue(q.All)
	for _, element := range types.DecodeArray(args[1].Bytes, c.Args[1].Elem).Elems {
		if err := pgerr.Interrupted(c.Ctx); err != nil {
			return types.Null, err
		}
		holds := types.Null
		if q.Operator.Comparison == 0 {
			if holds, err = q.Operator.Apply(c, args[0], element); err != nil {
				return holds, err
			}
		} else if !args[0].Null && !element.Null {
			holds = types.BoolValue(q.Operator.Comparison.Holds(c.Args[0].Compare(args[0], element)))
		}
		if holds.Null {
			result = holds
		} else if holds.IsTrue() != q.All {
			return holds, nil
		}
	}
	return result, nil
}

// memberSet is an array's elements, by key.
type memberSet struct {
	array   string
	keys    map[string]bool
	hasNull bool
}

// lookUp decides = ANY or <> ALL of one array for many rows.
func (q Quantifier) lookUp(c *Call, out, values *vector.Vector, array []byte) {
	t := c.Args[0]
	var key []byte
	keyOf := func(v types.Value) []byte {
		switch {
		case t.Rep == types.RepFloat:
			v.Word = types.FloatKey(v.Word)
		case t.Key != nil:
			return t.Key(key[:0], v.Bytes)
		}
		return types.AppendMember(key[:0], t.Def, v)
	}
	set, _ := c.State.(*memberSet)
	if set == nil || set.array != string(array) {
		set = &memberSet{array: string(array), keys: map[string]bool{}}
		for _, element := range types.DecodeArray(array, c.Args[1].Elem).Elems {
			if set.hasNull = set.hasNull || element.Null; !element.Null {
				set.keys[string(keyOf(element))] = true
			}
		}
		c.State = set
	}
	var scratch [32]byte
	out.Reset(vector.Word, c.Rows)
	for row := range c.Rows {
		found := false
		if !values.IsNull(row) {
			key = keyOf(values.Value(row, scratch[:0]))
			found = set.keys[string(key)]
		}
		out.Words[row] = int64(vector.Bit(found != q.All))
		if !found && (set.hasNull || values.IsNull(row) && len(set.keys) > 0) {
			out.SetNull(row)
		}
	}
}
