package executor

import "github.com/gpgo/gpgo/sql/vector"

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
	out := vector.NewBatch(len(all.Columns))
	from := 0
	return generator(func() (*vector.Batch, error) {
		if from == all.Rows {
			return nil, nil
		}
		out.Slice(all, from, min(from+vector.BatchRows, all.Rows))
		from += out.Rows
		return out, nil
	})
}

// mapped yields what f makes of each input batch, unless that is nil.
type mapped struct {
	operator
	f func(*vector.Batch) (*vector.Batch, error)
}

func (m *mapped) next() (*vector.Batch, error) {
	for {
		b, err := m.operator.next()
		if b == nil {
			return nil, err
		}
		if b, err = m.f(b); b != nil || err != nil {
			return unlessFailed(b, err)
		}
	}
}

// flatMapped yields the batches of the operator that f makes of each input batch.
func flatMapped(input operator, f func(*vector.Batch) operator) operator {
	return &sequence{cleanup: input.close, more: func() (operator, error) {
		b, err := input.next()
		if b == nil {
			return nil, err
		}
		return f(b), nil
	}}
}
