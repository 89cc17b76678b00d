package eval

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

type column struct {
	position int
	out      vector.Vector
}

func (n *column) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if rows == nil {
		return b.Columns[n.position], nil
	}
	n.out.Gather(b.Columns[n.position], rows)
	return &n.out, nil
}

// constant fills its vector once, and afterwards only changes its length.
type constant struct {
	t      types.T
	value  types.Value
	filled int
	out    vector.Vector
}

func (n *constant) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	length := count(b, rows)
	if length > n.filled || n.filled == 0 {
		n.filled = max(length, 1)
		n.out.Fill(n.t, n.value, n.filled)
	}
	n.out.Words = n.out.Words[:length]
	if n.value.Null {
		n.out.Nulls = n.out.Nulls[:length]
	}
	return &n.out, nil
}

// parameter is one whose value changes from statement to statement.
type parameter struct {
	t       types.T
	context *Context
	index   int
	out     vector.Vector
}

func (n *parameter) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n.out.Fill(n.t, n.context.Params[n.index], count(b, rows))
	return &n.out, nil
}

type outerColumn struct {
	t     types.T
	value *types.Value
	out   vector.Vector
}

func (n *outerColumn) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n.out.Fill(n.t, *n.value, count(b, rows))
	return &n.out, nil
}

// nested runs a function over a batch made of its arguments.
type nested struct {
	args  []node
	run   BatchFunc
	batch vector.Batch
}

func (n *nested) eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	n.batch.Rows = count(b, rows)
	if n.batch.Columns, err = evalAll(n.batch.Columns, n.args, b, rows); err != nil {
		return nil, err
	}
	return n.run(&n.batch)
}

func evalAll(buf []*vector.Vector, nodes []node, b *vector.Batch, rows []int32) ([]*vector.Vector, error) {
	buf = buf[:0]
	for _, n := range nodes {
		v, err := n.eval(b, rows)
		if err != nil {
			return buf, err
		}
		buf = append(buf, v)
	}
	return buf, nil
}

type failure struct{ err error }

func (n failure) eval(*vector.Batch, []int32) (*vector.Vector, error) { return nil, n.err }
