package executor

import (
	"reflect"
	"slices"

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

// outputColumns says which column each vector of an operator's batches holds.
type outputColumns = []logical.ColumnID

// open returns an operator whose batches hold n's columns.
func (w *worker) open(n plan.Node) operator {
	build := builders[reflect.TypeOf(n)]
	if build == nil {
		panic(pgerr.Internal("cannot execute %T", n))
	}
	op, columns := build(w, n)
	op = project(op, columns, n.Head().Columns)
	op = w.narrow(op, n.Head().Columns)
	if subqueries := plan.Subqueries(n); len(subqueries) > 0 {
		op = w.prefetching(op, subqueries)
	}
	if w.run.options.Profile != nil {
		op = w.measure(op, n)
	}
	return op
}

// openAs is open for a caller that wants only some of n's columns, or another order.
func (w *worker) openAs(n plan.Node, columns outputColumns) operator {
	return project(w.open(n), n.Head().Columns, columns)
}

// reopen opens a tree that is opened once for each outer row or round.
func (w *worker) reopen(n plan.Node, columns outputColumns) operator {
	wasRerunning := w.rerunning
	defer func() { w.rerunning = wasRerunning }()
	w.rerunning = true
	return w.openAs(n, columns)
}

// builders has, for each type of plan node, what returns its operator and the columns
// that it yields, which include the node's. An operator's file registers its own.
var builders = map[reflect.Type]func(*worker, plan.Node) (operator, outputColumns){}

func register[N plan.Node](build func(*worker, N) (operator, outputColumns)) {
	builders[reflect.TypeFor[N]()] = func(w *worker, n plan.Node) (operator, outputColumns) { return build(w, n.(N)) }
}

// picker takes some columns from batches, without copying them.
type picker struct {
	positions []int
	batch     vector.Batch
}

func newPicker(from, wanted outputColumns) *picker {
	p := &picker{
		positions: make([]int, len(wanted)),
		batch:     vector.Batch{Columns: make([]*vector.Vector, len(wanted))},
	}
	for i, id := range wanted {
		p.positions[i] = slices.Index(from, id)
		if p.positions[i] < 0 {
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
func among(from, wanted outputColumns) (found outputColumns) {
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

// project narrows or reorders the columns of op's batches.
func project(op operator, from, to outputColumns) operator {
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
