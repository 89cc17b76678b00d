package kernel

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Set is the result of a set-returning function. The zero Set is empty.
type Set struct {
	rows   []types.Value
	stream func() (_ types.Value, ok bool)
}

// SetOf returns the set of the given rows.
func SetOf(rows []types.Value) Set { return Set{rows: rows} }

// Stream returns the set of which each call of next yields one row.
func Stream(next func() (_ types.Value, ok bool)) Set { return Set{stream: next} }

// Next takes the set's first row.
func (s *Set) Next() (row types.Value, ok bool) {
	if len(s.rows) > 0 {
		row, s.rows = s.rows[0], s.rows[1:]
		return row, true
	}
	if s.stream == nil {
		return types.Null, false
	}
	return s.stream()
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
	g.row.arrays.Reset()
	g.set = g.start(&g.row)
	return nil
}

func (g *generator) Next(out []*vector.Vector, limit int) (rows int, err error) {
	defer pgerr.Catch(&err)
	result := g.row.Result
	spreads := result.IsRow() && len(out) == len(result.Fields)
	for ; rows < limit; rows++ {
		if g.set.stream != nil {
			pgerr.CheckInterrupt(g.row.Ctx)
		}
		v, ok := g.set.Next()
		if !ok {
			break
		}
		if !spreads {
			out[0].AppendValue(v)
			continue
		}
		for k, field := range types.DecodeRow(v.Bytes, result.Fields) {
			out[k].AppendValue(field)
		}
	}
	return rows, nil
}
