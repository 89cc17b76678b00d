package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register((*worker).newDependentJoin)
	register((*worker).newRecursive)
	register((*worker).newWorkScan)
}

// awaiting is an operator with no rows that completes the jobs of a rerun tree.
func (w *worker) awaiting(rerun plan.Node) operator {
	jobs := w.treeJobs(nil, rerun)
	return generator(func() (*vector.Batch, error) {
		for _, await := range jobs {
			if err := await(); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
}

// dependentJoin reruns its inner side for each outer row.
type dependentJoin struct {
	w            *worker
	node         *plan.DependentJoin
	params, kept *picker
	outer        []*types.Value
	innerTypes   []types.T
	own          *vector.Batch
	repeats      []int32
	out          vector.Batch
}

func (w *worker) newDependentJoin(n *plan.DependentJoin) (operator, outputColumns) {
	outerColumns := n.Outer.Head().Columns
	innerColumns := n.Inner.Head().Columns
	kept := among(outerColumns, n.Columns)
	j := &dependentJoin{
		w: w, node: n, params: newPicker(outerColumns, n.Params), kept: newPicker(outerColumns, kept),
		innerTypes: w.typesOf(innerColumns), own: vector.NewBatch(len(kept)),
	}
	for _, id := range n.Params {
		j.outer = append(j.outer, w.eval.Outer(id))
	}
	jobs := w.awaiting(n.Inner)
	joined := flatMapped(w.open(n.Outer), j.joinBatch)
	return concatenated([]operator{jobs, joined}), slices.Concat(kept, innerColumns)
}

func (j *dependentJoin) joinBatch(b *vector.Batch) operator {
	row, found := -1, true
	return &sequence{more: func() (operator, error) {
		var inner operator
		if !found && j.node.Padded {
			inner = slicing(j.padding())
		} else if row++; row < b.Rows {
			bind(j.outer, j.params.pick(b), row)
			inner = j.w.reopen(j.node.Inner, j.node.Inner.Head().Columns)
			found = false
		} else {
			return nil, nil
		}
		return &mapped{inner, func(matches *vector.Batch) (*vector.Batch, error) {
			found = true
			j.repeats = j.repeats[:0]
			for range matches.Rows {
				j.repeats = append(j.repeats, int32(row))
			}
			j.own.Gather(j.kept.pick(b), j.repeats)
			j.out.Rows = matches.Rows
			j.out.Columns = append(append(j.out.Columns[:0], j.own.Columns...), matches.Columns...)
			return &j.out, nil
		}}, j.w.interrupted()
	}}
}

func (j *dependentJoin) padding() *vector.Batch {
	b := vector.NewBatch(len(j.innerTypes))
	for i, t := range j.innerTypes {
		b.Columns[i].Fill(t, types.Null, 1)
	}
	b.Rows = 1
	return b
}

// recursive yields each round's rows as it stores them for the next.
type recursive struct {
	w    *worker
	node *plan.Recursive
	// last is the round that the step reads, and current the one that it adds to.
	last, current *rowStore
	seen          *seenRows // for UNION without ALL
}

func (w *worker) newRecursive(n *plan.Recursive) (operator, outputColumns) {
	r := &recursive{w: w, node: n}
	if n.From.Distinct {
		r.seen = w.newSeenRows(n, w.typesOf(n.From.Columns))
	}
	if w.rounds == nil {
		w.rounds = map[logical.ColumnID]*rowStore{}
	}
	anchor := concatenated([]operator{w.awaiting(n.Step), w.openAs(n.Anchor, n.From.AnchorColumns)})
	return &sequence{
		cleanup: func() {
			anchor.close()
			r.last.close()
			r.current.close()
			r.seen.close()
		},
		more: func() (operator, error) {
			if r.current == nil {
				return r.round(anchor), nil
			}
			if err := r.current.seal(); err != nil || r.current.rows == 0 {
				return nil, err
			}
			r.last.close()
			r.last = r.current
			w.rounds[n.From.Columns[0]] = r.current
			return r.round(w.reopen(n.Step, n.From.StepColumns)), nil
		},
	}, n.From.Columns
}

func (r *recursive) round(input operator) operator {
	r.current = r.w.newRowStore(r.node)
	if r.seen != nil {
		input = &mapped{input, r.seen.add}
	}
	return &mapped{input, func(b *vector.Batch) (*vector.Batch, error) { return b, r.current.add(b, nil) }}
}

func (w *worker) newWorkScan(n *plan.WorkScan) (operator, outputColumns) {
	return w.rounds[n.From.Of[0]].reader(w), n.From.Columns
}
