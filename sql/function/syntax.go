package function

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The overloads in this file and in subscript.go stand behind syntax that has no
// function name. They take their types from the call.

// ByRow returns a kernel that works on one row of values at a time, for
// functions whose speed matters little. The values last only for the call.
func ByRow(f func(c *Call, args []types.Value) (types.Value, error)) Kernel {
	return func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		values, scratch := make([]types.Value, len(args)), make([][32]byte, len(args))
		out.Reset(vector.KindOf(c.Result), 0)
		for row := range c.Rows {
			for i, arg := range args {
				values[i] = arg.Value(row, scratch[i][:0])
			}
			v, err := f(c, values)
			if err != nil {
				return err
			}
			out.AppendValue(v)
		}
		return nil
	}
}

// MakeRow is ROW(...).
var MakeRow = &Overload{Name: "row", CalledOnNull: true, Infallible: true,
	Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		var scratch [32]byte
		out.Reset(vector.Bytes, c.Rows)
		for row := range c.Rows {
			heap := out.Heap()
			for i, arg := range args {
				heap = types.AppendMember(heap, c.Args[i].Def, arg.Value(row, scratch[:0]))
			}
			out.SetAppended(row, heap)
		}
		return nil
	}}

// RowField is (row).field. Its second argument is the field's position, from 0.
var RowField = &Overload{Name: "field", Infallible: true,
	Kernel: ByRow(func(c *Call, args []types.Value) (v types.Value, _ error) {
		members := args[0].Bytes
		for _, f := range c.Args[0].Underlying().Fields[:args[1].Word+1] {
			v, members = types.NextMember(members, f.Type.Def)
		}
		return v, nil
	})}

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
	return &Overload{Name: name, CalledOnNull: true, Volatility: q.Operator.Volatility, Infallible: q.Operator.Comparison != 0,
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

// Sample is TABLESAMPLE: whether the row with an id is among a percentage of all, for a seed.
var Sample = &Overload{Name: "tablesample", CalledOnNull: true, Kernel: ByRow(func(_ *Call, args []types.Value) (types.Value, error) {
	switch percent := args[1].Float(); {
	case args[1].Null:
		return types.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "TABLESAMPLE parameter cannot be null")
	case args[2].Null:
		return types.Null, pgerr.New(pgerr.InvalidTablesampleRepeat, "TABLESAMPLE REPEATABLE parameter cannot be null")
	case 0 <= percent && percent <= 100:
		var key [8]byte
		binary.LittleEndian.PutUint64(key[:], uint64(args[0].Word))
		return types.BoolValue(float64(xxh3.HashSeed(key[:], uint64(args[2].Word))>>11) < percent/100*(1<<53)), nil
	}
	return types.Null, pgerr.New(pgerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
})}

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
