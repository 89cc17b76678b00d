package storage

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/sequence"
)

func (t *Txn) useSequence(function string) error {
	if t.readOnly {
		return pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s() in a read-only transaction", function)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usedSequence = true
	return nil
}

// NextValues fills values from a sequence. A rollback does not give them back.
func (t *Txn) NextValues(def *catalog.Sequence, values []int64) error {
	if err := t.useSequence("nextval"); err != nil {
		return err
	}
	return t.store.sequences.Next(def, values)
}

// SetSequence moves a sequence, as setval does. A rollback does not move it back.
func (t *Txn) SetSequence(def *catalog.Sequence, value int64, called bool) error {
	if err := t.useSequence("setval"); err != nil {
		return err
	}
	return t.store.sequences.Set(def, sequence.Position{Value: value, Called: called})
}

// SequencePosition returns where a sequence stands.
func (s *Store) SequencePosition(def *catalog.Sequence) sequence.Position {
	return s.sequences.Position(def)
}

// syncSequences makes the values durable that a transaction with no other writes has seen.
func (t *Txn) syncSequences() error {
	if t.usedSequence && !t.store.sequences.AllSynced() {
		return t.store.commit(new(change))
	}
	return nil
}
