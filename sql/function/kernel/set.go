package kernel

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Set is the result of a set-returning function. Each call yields one row.
type Set func() (_ types.Value, ok bool)

// SetOf returns the set of the given rows.
func SetOf(rows []types.Value) Set {
	return func() (row types.Value, ok bool) {
		if len(rows) == 0 {
			return types.Null, false
		}
		row, rows = rows[0], rows[1:]
		return row, true
	}
}

// Record returns a row of the call's result type.
func (r *Row) Record(fields ...types.Value) types.Value {
	return types.Value{Bytes: types.AppendRow(nil, r.Result.Fields, fields)}
}

type generator struct {
	row   Row
	start func(*Row) Set
	set   Set
}

func (g *generator) Start(args []*vector.Vector, row int) (err error) {
	defer pgerr.Catch(&err)
	pgerr.CheckInterrupt(g.row.Ctx)
	g.row.args, g.row.i = args, row
	g.set = g.start(&g.row)
	return nil
}

func (g *generator) Next(out []*vector.Vector, limit int) (rows int, err error) {
	defer pgerr.Catch(&err)
	result := g.row.Result
	for ; rows < limit; rows++ {
		pgerr.CheckInterrupt(g.row.Ctx)
		v, ok := g.set()
		if !ok {
			break
		}
		if !result.IsRow() || len(out) != len(result.Fields) {
			out[0].AppendValue(v)
			continue
		}
		for k, field := range types.DecodeRow(v.Bytes, result.Fields) {
			out[k].AppendValue(field)
		}
	}
	return rows, nil
}
