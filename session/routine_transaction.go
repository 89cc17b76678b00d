package session

import (
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// subtransaction implements frame.Subtransaction. It is a savepoint without a name.
type subtransaction struct {
	transactions *transactionManager
	// depth is the number of savepoints before it.
	depth int
}

func (h host) BeginSubtransaction(state *settings.State) frame.Subtransaction {
	t := h.transactions.current
	h.transactions.setSavepoint("", state)
	return subtransaction{&h.transactions, len(t.savepoints) - 1}
}

func (s subtransaction) End(keep bool) {
	if !keep {
		s.transactions.undo(s.depth + 1)
	}
	s.transactions.release(s.depth)
}

// NextTransaction ends the open transaction, and begins another in the same place, to which the running frames point.
func (h host) NextTransaction(f *frame.Frame, commit, chain bool) error {
	m := &h.transactions
	t := m.current
	verb := "roll back"
	if commit {
		verb = "commit"
	}
	switch {
	case t.explicit || t.implicitBlock:
		return frame.ErrCannotEndTransaction()
	case t.HasSavepoint():
		return pgerr.New(pgerr.InvalidTransactionTermination, "cannot %s while a subtransaction is active", verb)
	}
	if err := m.portals.holdPinned(t); err != nil {
		return err
	}
	modes := m.settings.Current()
	if !commit {
		m.rollback()
	} else if err := m.commit(f); err != nil {
		return err
	}
	m.backend.Account.EndStatement() // so that it takes its place in the queues again
	m.beginIn(t)
	if chain {
		if err := m.settings.ChainTransaction(modes); err != nil {
			return err
		}
	}
	m.configure()
	return nil
}
