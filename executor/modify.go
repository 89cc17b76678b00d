package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newModify) }

func (w *worker) newModify(n *plan.Modify) (operator, outputColumns) {
	if n.From.Sink != nil {
		return w.newExport(n), nil
	}
	input := w.open(n.Input)
	var op *modify.Operator
	output := generator(func() (*vector.Batch, error) { return op.Next() })
	return w.rewinding(func() (_ operator, err error) {
		if op == nil {
			env := modify.Env{Statement: w.run.changes(), Eval: w.eval, Memory: w.run.options.Memory, Immediate: n.Immediate}
			op, err = modify.New(w.ctx, n.From, n.Input.Head().Columns, env)
		} else {
			err = op.Rewind()
		}
		if err != nil {
			return nil, err
		}
		for !op.Satisfied() {
			b, err := input.next()
			if b == nil && err == nil {
				break
			}
			if err == nil {
				err = op.Push(b)
			}
			if err != nil {
				return nil, err
			}
		}
		input.close()
		affected, err := op.Finish()
		if n.Counted && n.From.Command != logical.Lock {
			w.run.affected.Add(affected)
		}
		return output, err
	}, func() {
		if input.close(); op != nil {
			_ = op.Close() // only a temporary file, which start-up removes if this cannot
		}
	}), n.From.Output()
}

// changes returns what the statement's Modify operators share.
func (r *Run) changes() *modify.Statement {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.statement == nil {
		r.statement = modify.NewStatement(r.options.Snapshot, r.options.Turn)
	}
	return r.statement
}

// finishChanges runs the data-changing CTEs that nothing has read, the last first as PostgreSQL
// does, and then the checks, actions and triggers that wait for the statement's end.
func (r *Run) finishChanges() error {
	for _, effect := range slices.Backward(r.plan.Effects) {
		j := shared[materializeJob](r, effect)
		if err := j.result(r.top, j.spec(r, effect)); err != nil {
			return err
		}
	}
	if r.statement == nil {
		return nil
	}
	return r.statement.Finish(r.ctx)
}
