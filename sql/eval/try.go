package eval

import (
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// MustRecheck reports whether a Try of the statement may have let a failing row pass.
func (c *Context) MustRecheck() bool { return c.TryFailed == nil || c.TryFailed.Load() }

// bisect runs attempt on the rows and, where that fails, on each half in turn.
// It calls failed for each single row that fails, so both see the rows in order.
func bisect(rows []int32, attempt func(rows []int32) error, failed func(row int32, err error)) error {
	err := attempt(rows)
	if !pgerr.IsRowError(err) {
		return err
	}
	if len(rows) == 1 {
		failed(rows[0], err)
		return nil
	}
	half := len(rows) / 2
	if err := bisect(rows[:half], attempt, failed); err != nil {
		return err
	}
	return bisect(rows[half:], attempt, failed)
}

// FailingRows returns, in order, the rows of a batch on which any of exprs fails.
func FailingRows(exprs []*Expr, b *vector.Batch) (failing []int32, _ error) {
	attempt := func(rows []int32) error {
		for _, e := range exprs {
			if _, err := e.EvalRows(b, rows); err != nil {
				return err
			}
		}
		return nil
	}
	err := bisect(vector.Sequence(nil, b.Rows), attempt, func(row int32, _ error) { failing = append(failing, row) })
	return failing, err
}

// try evaluates a logical.Try.
type try struct {
	context   *Context
	arg       node
	selector  selector
	t         types.T
	otherwise types.Value

	all, selected []int32
	out           vector.Vector
}

func (c *compiler) try(e *logical.Try) node {
	arg := c.compile(e.Arg)
	return &try{context: c.Context, arg: arg, selector: selectorOf(arg), t: e.Type(), otherwise: e.Otherwise}
}

// retry notes that the argument has failed, and bisects the rows to find where.
func (n *try) retry(b *vector.Batch, rows []int32, attempt func(rows []int32) error, failed func(row int32, err error)) error {
	if n.context.TryFailed != nil {
		n.context.TryFailed.Store(true)
	}
	if rows == nil {
		n.all = vector.Sequence(n.all, b.Rows)
		rows = n.all
	}
	return bisect(rows, attempt, failed)
}

func (n *try) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.arg.eval(b, rows)
	if !pgerr.IsRowError(err) {
		return v, err
	}
	n.out.Reset(vector.KindOf(n.t), 0)
	attempt := func(some []int32) error {
		v, err := n.arg.eval(b, some)
		if err == nil {
			n.out.Append(v, nil)
		}
		return err
	}
	err = n.retry(b, rows, attempt, func(int32, error) { n.out.AppendValue(n.otherwise) })
	return &n.out, err
}

func (n *try) selectRows(b *vector.Batch, rows []int32) ([]int32, error) {
	selected, err := n.selector.selectRows(b, rows)
	if !pgerr.IsRowError(err) {
		return selected, err
	}
	n.selected = vector.Resize(n.selected, b.Rows)[:0]
	attempt := func(some []int32) error {
		selected, err := n.selector.selectRows(b, some)
		if err == nil {
			n.selected = append(n.selected, selected...)
		}
		return err
	}
	err = n.retry(b, rows, attempt, func(row int32, _ error) {
		if n.otherwise.IsTrue() {
			n.selected = append(n.selected, row)
		}
	})
	return n.selected, err
}

// failureOf evaluates a logical.Failure.
type failureOf struct {
	context *Context
	arg     node
	none    constant
	out     vector.Vector
}

func (c *compiler) failureOf(e *logical.Failure) node {
	return &failureOf{context: c.Context, arg: c.compile(e.Arg), none: constant{t: types.Text, value: types.Null}}
}

func (n *failureOf) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if !n.context.MustRecheck() {
		return n.none.eval(b, rows)
	}
	if rows == nil {
		rows = vector.Sequence(nil, b.Rows)
	}
	n.out.Reset(vector.Bytes, 0)
	attempt := func(some []int32) error {
		if _, err := n.arg.eval(b, some); err != nil {
			return err
		}
		for range some {
			n.out.AppendValue(types.Null)
		}
		return nil
	}
	err := bisect(rows, attempt, func(_ int32, err error) {
		e := pgerr.From(err)
		n.out.AppendValue(types.TextValue(string(e.Code) + e.Message))
	})
	return &n.out, err
}

// recheck evaluates a logical.Recheck.
type recheck struct {
	context  *Context
	arg      node
	selector selector
	all      []int32
}

func (c *compiler) recheck(e *logical.Recheck) node {
	arg := c.compile(e.Arg)
	return &recheck{context: c.Context, arg: arg, selector: selectorOf(arg)}
}

func (n *recheck) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	return n.arg.eval(b, rows)
}

func (n *recheck) selectRows(b *vector.Batch, rows []int32) ([]int32, error) {
	switch {
	case n.context.MustRecheck():
		return n.selector.selectRows(b, rows)
	case rows != nil:
		return rows, nil
	}
	n.all = vector.Sequence(n.all, b.Rows)
	return n.all, nil
}
