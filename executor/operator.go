package executor

import (
	"slices"
	"time"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// operator is the running state of a plan node on one worker.
type operator interface {
	// next returns a batch with at least one row, or nil after the last. It never
	// returns a batch with an error, so callers need to look only at nil.
	next() (*vector.Batch, error)
	// close may be called at any time, and more than once.
	close()
}

// layout is the columns of a batch.
type layout = []logical.ColumnID

// open returns an operator whose batches hold n's columns.
func (w *worker) open(n plan.Node) operator {
	op, columns := w.build(n)
	op = project(op, columns, n.Head().Columns)
	if subqueries := plan.Subqueries(n); len(subqueries) > 0 {
		op = w.prefetching(op, subqueries)
	}
	if w.run.profile != nil {
		op = &measured{operator: op, w: w, node: n}
	}
	return op
}

func (w *worker) openAs(n plan.Node, columns layout) operator {
	return project(w.open(n), n.Head().Columns, columns)
}

// reopen opens a tree that is opened once for each outer row or round.
func (w *worker) reopen(n plan.Node, columns layout) operator {
	defer func(was bool) { w.rerunning = was }(w.rerunning)
	w.rerunning = true
	return w.openAs(n, columns)
}

// build returns n's operator, and the columns that it yields, which include n's.
func (w *worker) build(n plan.Node) (operator, layout) {
	switch n := n.(type) {
	case *plan.Scan:
		return w.newScan(n)
	case *plan.IndexScan:
		return w.newIndexScan(n)
	case *plan.SourceScan:
		return w.newSourceScan(n)
	case *plan.Values:
		return w.newValues(n)
	case *plan.SharedScan:
		return w.newSharedScan(n)
	case *plan.WorkScan:
		return w.rounds[n.From.Of[0]].reader(w), n.From.Columns
	case *plan.Filter:
		return w.newFilter(n)
	case *plan.Compute:
		return w.newCompute(n)
	case *plan.Expand:
		return w.newExpand(n)
	case *plan.Join:
		return w.newJoin(n)
	case *plan.DependentJoin:
		return w.newDependentJoin(n)
	case *plan.Aggregate:
		return w.newAggregate(n)
	case *plan.Repeat:
		return w.newRepeat(n)
	case *plan.Window:
		return w.newWindow(n)
	case *plan.Sort:
		return w.newSort(n)
	case *plan.Limit:
		return w.newLimit(n)
	case *plan.Append:
		return w.newAppend(n)
	case *plan.Recursive:
		return w.newRecursive(n)
	case *plan.Motion:
		return w.newReceiver(n)
	case *plan.Modify:
		return w.newModify(n)
	}
	panic(pgerr.Internal("cannot execute %T", n))
}

// picker takes some columns from batches.
type picker struct {
	positions []int
	batch     vector.Batch
}

func newPicker(from, wanted layout) *picker {
	p := &picker{positions: make([]int, len(wanted)), batch: vector.Batch{Columns: make([]*vector.Vector, len(wanted))}}
	for i, id := range wanted {
		if p.positions[i] = slices.Index(from, id); p.positions[i] < 0 {
			panic(pgerr.Internal("column %d is not among %v", id, from))
		}
	}
	return p
}

func (p *picker) pick(b *vector.Batch) *vector.Batch {
	p.batch.Rows = b.Rows
	for i, position := range p.positions {
		p.batch.Columns[i] = b.Columns[position]
	}
	return &p.batch
}

// among returns those of the wanted columns that from has.
func among(from, wanted layout) (found layout) {
	for _, id := range wanted {
		if slices.Contains(from, id) {
			found = append(found, id)
		}
	}
	return found
}

type projection struct {
	operator
	*picker
}

func project(op operator, from, to layout) operator {
	if slices.Equal(from, to) {
		return op
	}
	return &projection{op, newPicker(from, to)}
}

func (p *projection) next() (*vector.Batch, error) {
	b, err := p.operator.next()
	if b == nil {
		return nil, err
	}
	return p.pick(b), nil
}

// drain calls f on each of op's batches, and closes it.
func drain(op operator, f func(*vector.Batch) error) error {
	defer op.close()
	for {
		b, err := op.next()
		if b == nil {
			return err
		}
		if err := f(b); err != nil {
			return err
		}
	}
}

// done yields nothing.
type done struct{}

func (done) next() (*vector.Batch, error) { return nil, nil }
func (done) close()                       {}

// sequence yields the batches of the operators that more returns, until it returns nil.
type sequence struct {
	more    func() (operator, error)
	current operator
	// cleanup, if set, runs on close.
	cleanup func()
}

func (s *sequence) next() (*vector.Batch, error) {
	for s.more != nil {
		if s.current == nil {
			var err error
			if s.current, err = s.more(); err != nil {
				return nil, err
			}
			if s.current == nil {
				s.close()
				break
			}
		}
		if b, err := s.current.next(); b != nil || err != nil {
			return b, err
		}
		s.current.close()
		s.current = nil
	}
	return nil, nil
}

func (s *sequence) close() {
	if s.current != nil {
		s.current.close()
	}
	if s.cleanup != nil {
		s.cleanup()
	}
	*s = sequence{}
}

// deferred yields the batches of the operator that start returns on the first call.
func deferred(start func() (operator, error), cleanup func()) operator {
	started := false
	return &sequence{cleanup: cleanup, more: func() (operator, error) {
		if started {
			return nil, nil
		}
		started = true
		return start()
	}}
}

// concatenated yields the batches of each operator in turn.
func concatenated(ops []operator) operator {
	return &sequence{
		more: func() (op operator, _ error) {
			if len(ops) > 0 {
				op, ops = ops[0], ops[1:]
			}
			return op, nil
		},
		cleanup: func() { closeAll(ops) },
	}
}

func closeAll(ops []operator) {
	for _, op := range ops {
		op.close()
	}
}

// generator is an operator made of a function.
type generator func() (*vector.Batch, error)

func (g generator) next() (*vector.Batch, error) { return unlessFailed(g()) }
func (generator) close()                         {}

// unlessFailed drops a batch that an error has left incomplete.
func unlessFailed(b *vector.Batch, err error) (*vector.Batch, error) {
	if err != nil {
		return nil, err
	}
	return b, nil
}

// slicing yields a large batch in pieces.
func slicing(all *vector.Batch) operator {
	out, from := vector.NewBatch(len(all.Columns)), 0
	return generator(func() (*vector.Batch, error) {
		if from == all.Rows {
			return nil, nil
		}
		out.Slice(all, from, min(from+vector.BatchRows, all.Rows))
		from += out.Rows
		return out, nil
	})
}

// measured records an operator's rows and time for EXPLAIN ANALYZE.
type measured struct {
	operator
	w     *worker
	node  plan.Node
	usage plan.Usage
}

func (m *measured) next() (*vector.Batch, error) {
	start := time.Now()
	b, err := m.operator.next()
	m.usage.Loops, m.usage.Time = 1, m.usage.Time+time.Since(start)
	if b != nil {
		m.usage.Rows += int64(b.Rows)
	}
	return b, err
}

func (m *measured) close() {
	m.operator.close()
	m.w.record(m.node, m.usage)
	m.usage = plan.Usage{}
}
