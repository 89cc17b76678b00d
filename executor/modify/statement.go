// Package modify changes tables: it locks rows, enforces constraints, fires
// triggers, and carries out the actions of foreign keys.
//
// A row is written first and checked against other rows at once. What fails then
// is only a suspect, since a later row may put it right: it is checked again when
// the statement ends or, if its constraint is deferred, the transaction.
//
// Rows are changed a batch at a time, unless a trigger could tell. The events of AFTER
// triggers wait with the checks and actions, and all are run in the order in which they arose.
//
// This package is part of the engine's inside and has no stable API.
package modify

import (
	"context"
	"sync"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/turn"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/storage"
)

// Env is what an Operator works with.
type Env struct {
	Statement *Statement
	// Eval belongs to the operator's goroutine, and to Statement.Finish afterwards.
	Eval *eval.Context
	// Memory pays for the rows that the operator yields; beyond it they spill.
	Memory *memory.Budget
	// Immediate changes each batch as it comes, rather than collect many.
	Immediate bool
}

// Statement is what all the Operators of one statement share.
type Statement struct {
	snapshot *storage.Snapshot
	txn      *storage.Txn
	turn     turn.Turn

	mu sync.Mutex
	// touched has the rows that have been changed, which no statement does twice.
	touched idset.Set
	pending []task
	// actions counts those of pending that are no checks.
	actions int
	written []*catalog.Table
	// hasActed is set by a foreign key's action, which leaves its state in the writers.
	hasActed bool

	events eventQueue
}

// task is a check or an action that waits for the end of the statement.
type task struct {
	run func(context.Context) error
	// deferrable is the constraint that may put it off further.
	deferrable *catalog.Constraint
	// after is the number of triggers' events that come before it.
	after int
}

// NewStatement returns the state of a statement that reads the given snapshot.
// It writes only while it has the turn, which may be nil.
func NewStatement(snapshot *storage.Snapshot, turn turn.Turn) *Statement {
	return &Statement{snapshot: snapshot, txn: snapshot.Txn(), turn: turn}
}

// Finish ends the statement, after all its Operators have finished.
func (s *Statement) Finish(ctx context.Context) error {
	// Actions and events add others, and checks wait for all actions.
	var checks []task
	for len(s.pending)+len(checks) > 0 || s.events.fired < s.events.len() {
		var err error
		switch {
		case len(s.pending) > 0 && s.pending[0].after <= s.events.fired:
			next := s.pending[0]
			if s.pending = s.pending[1:]; next.deferrable != nil {
				checks = append(checks, next)
			} else {
				s.actions--
				err = next.run(ctx)
			}
		case len(checks) > 0 && s.actions == 0:
			if !s.txn.Defer(checks[0].deferrable, checks[0].run) {
				err = checks[0].run(ctx)
			}
			checks = checks[1:]
		default:
			err = s.events.fireNext(ctx)
		}
		if err == nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		if err != nil {
			return err
		}
	}
	for _, table := range s.written {
		if err := s.txn.FinishWrites(table); err != nil {
			return err
		}
	}
	return nil
}

// Rewind readies a closed statement and its Operators for another snapshot, and reports whether it could.
func (s *Statement) Rewind(snapshot *storage.Snapshot) bool {
	if s.hasActed {
		return false
	}
	s.snapshot = snapshot
	s.touched = idset.Set{}
	s.pending, s.actions = nil, 0
	s.events = eventQueue{txn: s.events.txn, memory: s.events.memory, host: s.events.host}
	return true
}

// Close frees the events of triggers, and their transition tables.
func (s *Statement) Close() error { return s.events.close() }

func (s *Statement) later(t task) {
	t.after = s.events.len()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, t)
	if t.deferrable == nil {
		s.actions++
	}
}

func (s *Statement) writes(table *catalog.Table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.written = append(s.written, table)
}

// touch notes that rows are being changed, and returns the places of those that had not been.
func (s *Statement) touch(ids []int64) []int32 {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := make([]int32, 0, len(ids))
	for i, id := range ids {
		if s.touched.Add(id) {
			fresh = append(fresh, int32(i))
		}
	}
	return fresh
}

func (s *Statement) hasTouched(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.touched.Has(id)
}
