package eval

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

type call struct {
	fn    *function.Overload
	state *function.Call
	args  []node

	values       []*vector.Vector
	subset       *vector.Batch
	result, out  vector.Vector
	present      vector.RowMask
	resultOfRows []int32
}

func (c *compiler) call(fn *function.Overload, args []logical.Expr, result types.T) node {
	if fn.Kernel == nil {
		return failure{pgerr.Unsupported("function %s in this place", fn.Name)}
	}
	state := c.NewCall(args, result)
	state.Divisible = c.divisible && result.Rep == types.RepBytes
	return &call{fn: fn, state: state, args: c.compileAll(args)}
}

func (n *call) eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	if n.values, err = evalAll(n.values, n.args, b, rows); err != nil {
		return nil, err
	}
	length := count(b, rows)
	constant := n.fn.Volatility != function.Volatile
	hasBytes := false
	hasMask := false
	for _, v := range n.values {
		constant = constant && v.Const
		hasBytes = hasBytes || v.Kind == vector.Bytes
		hasMask = hasMask || v.Nulls != nil
	}
	switch {
	case length == 0:
		n.out.Reset(vector.KindOf(n.state.Result), 0)
		return &n.out, nil
	case constant && length > 1:
		return n.once(length)
	case !hasMask || n.fn.CalledOnNull:
		return &n.result, n.run(n.values, length)
	case n.fn.Cheap && !hasBytes && n.run(n.values, length) == nil:
		for _, v := range n.values {
			n.result.AddNulls(v.Nulls)
		}
		return &n.result, nil
	}
	return n.skippingNulls(length)
}

func (n *call) run(args []*vector.Vector, length int) error {
	n.state.Rows = length
	if n.state.Divisible {
		// Kernels that copy their arguments, as || does, do not watch their results.
		copied := vector.Batch{Columns: args}
		if err := n.state.CheckWidth(length, copied.StringBytes()); err != nil {
			return err
		}
	}
	return n.fn.Kernel(n.state, &n.result, args)
}

func (n *call) runOn(rows []int32) error {
	if n.subset == nil {
		n.subset = vector.NewBatch(len(n.values))
	}
	for i, v := range n.values {
		if n.fn.CalledOnNull {
			n.subset.Columns[i].Gather(v, rows)
		} else {
			n.subset.Columns[i].GatherNotNull(v, rows)
		}
		n.subset.Columns[i].Const = v.Const
	}
	return n.run(n.subset.Columns, len(rows))
}

var firstRow = []int32{0}

// once computes a call with constant arguments for one row, and repeats the result.
func (n *call) once(length int) (*vector.Vector, error) {
	value := types.Null
	if n.fn.CalledOnNull || !slices.ContainsFunc(n.values, func(v *vector.Vector) bool { return v.IsNull(0) }) {
		if err := n.runOn(firstRow); err != nil {
			return nil, err
		}
		value = n.result.Value(0, nil)
	}
	n.out.Fill(n.state.Result, value, length)
	return &n.out, nil
}

func (n *call) skippingNulls(length int) (*vector.Vector, error) {
	present := n.present.NotNull(n.values, length)
	if len(present) == 0 {
		n.out.Fill(n.state.Result, types.Null, length)
		return &n.out, nil
	}
	if err := n.runOn(present); err != nil || len(present) == length {
		return &n.result, err
	}
	n.resultOfRows = vector.Resize(n.resultOfRows, length)
	for i := range n.resultOfRows {
		n.resultOfRows[i] = -1
	}
	for i, row := range present {
		n.resultOfRows[row] = int32(i)
	}
	n.out.GatherPadded(&n.result, n.resultOfRows)
	return &n.out, nil
}
