package executor

import (
	"reflect"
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
	build := builders[reflect.TypeOf(n)]
	if build == nil {
		panic(pgerr.Internal("cannot execute %T", n))
	}
	op, columns := build(w, n)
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

// builders has, for each type of plan node, what returns its operator and the columns
// that it yields, which include the node's. An operator's file registers its own.
var builders = map[reflect.Type]func(*worker, plan.Node) (operator, layout){}

func register[N plan.Node](build func(*worker, N) (operator, layout)) {
	builders[reflect.TypeFor[N]()] = func(w *worker, n plan.Node) (operator, layout) { return build(w, n.(N)) }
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
	m.usage.Time += time.Since(start)
	if m.usage.Loops == 0 {
		m.usage.Loops = 1
		m.usage.Startup = m.usage.Time
	}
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
