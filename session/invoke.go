package session

import (
	"context"
	"errors"
	"sync"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// maxCallDepth bounds functions that call themselves.
const maxCallDepth = 500

// nested is the session as a function's statements see it. They run while their
// caller does, so they use nothing of the session that changes.
type nested struct {
	*view
	ctx   context.Context
	depth int
	// treeDepth is the sum of the depths of the statements under way, which share a stack.
	treeDepth int
	// turn lets the segments of the calling statement run functions one at a time.
	turn *sync.Mutex
	// snapshot is that of the statement that is running.
	snapshot *storage.Snapshot
}

// PastRows implements keyed.Past.
func (n nested) PastRows(c *function.Call, query *keyed.Query) function.RowGenerator {
	return &pastRows{call: c, Query: query, snapshot: n.snapshot}
}

func (n nested) Lock(relation catalog.OID, access bind.Access) error {
	return lock(n.ctx, n.txn, relation, access)
}

// Invoke implements bind.Invoker.
func (v *view) Invoke(c *function.Call, f *catalog.Function, result types.T, args []types.Value) ([]types.Value, error) {
	return nested{view: v, turn: &v.session.invoking}.Invoke(c, f, result, args)
}

// Invoke implements bind.Invoker.
func (v runningView) Invoke(c *function.Call, f *catalog.Function, result types.T, args []types.Value) ([]types.Value, error) {
	return nested{view: v.view, turn: &v.session.invoking, snapshot: v.execution.options.Snapshot}.Invoke(c, f, result, args)
}

// Invoke implements bind.Invoker. It plans the body at a call's first row.
func (n nested) Invoke(c *function.Call, f *catalog.Function, result types.T, args []types.Value) (values []types.Value, err error) {
	if n.depth == maxCallDepth {
		return nil, pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").Detail("Function calls nest more than %d deep.", maxCallDepth)
	}
	n.turn.Lock()
	defer n.turn.Unlock()
	inner := nested{view: n.view, ctx: c.Ctx, depth: n.depth + 1, turn: new(sync.Mutex)}
	if f.Volatility != function.Volatile {
		inner.snapshot = n.snapshot // so it sees none of its caller's changes
	}
	body, ok := c.State.(plannedBody)
	if !ok {
		if body, err = inner.planBody(f, c.Args, result); err != nil {
			return nil, err
		}
		c.State = body
	}
	if inner.treeDepth = n.treeDepth + body.depth; inner.treeDepth > bind.MaxDepth {
		return nil, bind.ErrTooDeep()
	}
	plans := body.plans
	for i, p := range plans {
		for restart := true; restart; restart = inner.snapshot == nil && errors.Is(err, storage.ErrRestart) {
			values, err = inner.runStatement(p, args, i == len(plans)-1 && !result.Is(types.Void), f.Set)
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// plannedBody is a function's statements, and the depth of the deepest.
type plannedBody struct {
	plans []*plan.Plan
	depth int
}

func (n nested) planBody(f *catalog.Function, args []types.T, result types.T) (body plannedBody, err error) {
	statements, err := bind.Body(n, f, args, result)
	if err != nil {
		return body, err
	}
	snapshot := n.txn.Latest()
	defer snapshot.Close()
	for _, bound := range statements {
		// The function sees the catalog of its caller, so a table must not have changed while it waited for the lock.
		for _, use := range bound.Uses {
			if o := use.Object; o.Head().OID >= catalog.FirstUserOID && n.txn.Catalog().Object(o.Head().OID) != o {
				return body, pgerr.New(pgerr.SerializationFailure, `%s "%s" was changed while function %s ran`, o.Kind(), o.Head().Name, f.Name)
			}
		}
		if err := n.authorize(bound, "a function that changes data"); err != nil {
			return body, err
		}
		p, err := optimizer.Optimize(n.ctx, bound.Query, n.optimizerOptions(n, snapshot.Stats))
		if err != nil {
			return body, err
		}
		body.plans = append(body.plans, p)
		body.depth = max(body.depth, bound.Depth)
	}
	return body, nil
}

// runStatement runs a plan to its end and, if they are wanted, returns its first value or all of them.
func (n nested) runStatement(p *plan.Plan, args []types.Value, wanted, all bool) (values []types.Value, err error) {
	if n.snapshot == nil {
		n.snapshot = n.txn.Snapshot()
		defer func() {
			if errors.Is(err, storage.ErrRestart) {
				n.snapshot.Restart()
			}
			n.snapshot.Close()
		}()
	}
	run := executor.Start(n.ctx, p, n.executorOptions(n, n.snapshot, args))
	defer run.Close()
	for {
		batch, err := run.Next()
		if batch == nil || err != nil {
			return values, err
		}
		for row := 0; wanted && row < batch.Rows && (all || values == nil); row++ {
			values = append(values, batch.Columns[0].Value(row, nil).Clone())
		}
	}
}
