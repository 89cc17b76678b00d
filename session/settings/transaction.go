package settings

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Transaction is what decides whether a transaction's modes may still change.
type Transaction interface {
	// Queried reports whether a statement has taken a snapshot.
	Queried() bool
	HasSavepoint() bool
}

// transactionModes has the settings that last for one transaction, and for each the one that it starts from.
var transactionModes = map[string]string{
	Isolation:  "default_" + Isolation,
	ReadOnly:   "default_" + ReadOnly,
	Deferrable: "default_" + Deferrable,
}

func isTransactionMode(name string) bool { return transactionModes[name] != "" }

// BeginTransaction gives a new transaction the default modes.
func (s *State) BeginTransaction(txn Transaction) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.txn = txn
	for mode, defaultMode := range transactionModes {
		s.current, _ = s.current.With(mode, s.current.Get(defaultMode)) // both take the same values
	}
}

// ChainTransaction gives the transaction the modes that an earlier one had.
func (s *State) ChainTransaction(earlier *Values) (err error) {
	for mode := range transactionModes {
		err = cmp.Or(err, s.assign(mode, earlier.Get(mode), true))
	}
	return err
}

// EndTransaction ends what SET LOCAL did. A rollback must Restore first.
func (s *State) EndTransaction() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.txn = nil
	s.current = s.kept
}

func (s *State) setTransactionMode(name, value string) error {
	s.mu.Lock()
	txn, before := s.txn, s.current
	s.mu.Unlock()
	after, err := before.With(name, value)
	if err != nil || txn == nil {
		return err
	}
	changesIsolation := after.Isolation != before.Isolation
	allowsWrites := before.ReadOnly && !after.ReadOnly
	switch {
	case changesIsolation && txn.Queried():
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must be called before any query")
	case changesIsolation && txn.HasSavepoint():
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction")
	case allowsWrites && txn.HasSavepoint():
		return pgerr.New(pgerr.ActiveSQLTransaction, "cannot set transaction read-write mode inside a read-only transaction")
	case allowsWrites && txn.Queried():
		return pgerr.New(pgerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
	}
	return s.assign(name, value, true)
}
