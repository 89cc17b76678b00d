package frame

import (
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// functionBody is the planned statements of an SQL function.
type functionBody struct {
	plans []*Plan
	// depth is that of the deepest statement's tree.
	depth int
	// transient is set if the plans may hold the arguments of one call, as that of read_csv does.
	transient bool
}

// Invoke implements bind.Invoker. It plans the body at a call's first row, and keeps it for the others.
func (e *Env) Invoke(call *function.Call, fn *catalog.Function, result types.T, args []types.Value) ([]types.Value, error) {
	var values []types.Value
	err := e.Call(call.Ctx, fn.Volatility, func(f *Frame) (err error) {
		// The plans serve all rows, so the body sees the catalog and the settings as its caller does.
		f.lastContext = e.statementContext
		f.pinned = true
		f.args = Arguments{Types: call.Args, Values: args}

		body, planned := call.State.(*functionBody)
		if !planned {
			if body, err = f.planBody(fn, result); err != nil {
				return err
			}
			if !body.transient {
				call.State = body
			}
		}
		values, err = f.runBody(body, fn, result)
		return err
	})
	return values, err
}

func (f *Frame) planBody(fn *catalog.Function, result types.T) (*functionBody, error) {
	statements, err := bind.Body(f, fn, f.args.Types, result)
	if err != nil {
		return nil, err
	}
	latest := f.txn.Latest() // for estimates alone
	defer latest.Close()
	body := &functionBody{}
	for _, bound := range statements {
		if err := f.requireUnchanged(bound, fn); err != nil {
			return nil, err
		}
		if err := f.Authorize(bound, "a function that changes data"); err != nil {
			return nil, err
		}
		p, err := f.optimize(bound, latest)
		if err != nil {
			return nil, err
		}
		body.plans = append(body.plans, p)
		body.transient = body.transient || bound.Transient
		body.depth = max(body.depth, bound.Depth)
	}
	return body, nil
}

// requireUnchanged fails if an object was changed while the function waited for
// its lock, since the statement is bound to the object as the caller saw it.
func (f *Frame) requireUnchanged(bound *bind.Result, fn *catalog.Function) error {
	for _, use := range bound.Uses {
		head := use.Object.Head()
		if head.OID >= catalog.FirstUserOID && f.txn.Catalog().Object(head.OID) != use.Object {
			return pgerr.New(pgerr.SerializationFailure, `%s "%s" was changed while function %s ran`, use.Object.Kind(), head.Name, fn.Name)
		}
	}
	return nil
}

// runBody returns the last statement's values: all for a set, none for void, and otherwise the first.
func (f *Frame) runBody(body *functionBody, fn *catalog.Function, result types.T) ([]types.Value, error) {
	if err := f.addTreeDepth(body.depth); err != nil {
		return nil, err
	}
	var values []types.Value
	keep := func(batch *vector.Batch) error {
		for row := range batch.Rows {
			if !fn.Set && len(values) > 0 {
				break
			}
			values = append(values, batch.Columns[0].Value(row, nil).Clone())
		}
		return nil
	}
	for i, p := range body.plans {
		var consume func(*vector.Batch) error
		if i == len(body.plans)-1 && !result.Is(types.Void) {
			consume = keep
		}
		e := f.start(p, f.takeSnapshot(), false)
		e.discardRows = func() { values = nil }
		if err := e.runToEnd(consume); err != nil {
			return nil, err
		}
	}
	return values, nil
}
