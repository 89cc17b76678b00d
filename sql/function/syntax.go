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
		c.rowValues, c.rowNumbers = vector.Resize(c.rowValues, len(args)), vector.Resize(c.rowNumbers, len(args))
		values, scratch := c.rowValues, c.rowNumbers
		out.Reset(vector.KindOf(c.Result), 0)
		for row := range c.Rows {
			if err := pgerr.Interrupted(c.Ctx); err != nil {
				return err
			}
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
		out.Reset(vector.Bytes, c.Rows)
		for row := range c.Rows {
			heap := out.Heap()
			for i, arg := range args {
				heap = arg.AppendMember(heap, row, c.Args[i].Def)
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

// Spelling gives a value's stored form, which tells apart equal values such as 1.0 and 1.00.
var Spelling = &Overload{Name: "spelling", Infallible: true,
	Kernel: ByRow(func(_ *Call, args []types.Value) (types.Value, error) {
		if args[0].Bytes != nil {
			return types.Value{Bytes: args[0].Bytes}, nil
		}
		return types.Value{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(args[0].Word))}, nil
	})}

// Raise fails with an error that is written as its SQLSTATE and then its message.
var Raise = &Overload{Name: "raise", Kernel: ByRow(func(_ *Call, args []types.Value) (types.Value, error) {
	const codeLength = 5
	text := args[0].Bytes
	return types.Null, pgerr.New(pgerr.Code(text[:codeLength]), "%s", text[codeLength:])
})}

// StoredSize names pg_column_size of a column, whose short values have short headers in PostgreSQL.
const StoredSize = "stored size"
