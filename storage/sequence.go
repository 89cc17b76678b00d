package storage

import (
	"errors"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// sequenceLead is how many values the log runs ahead, and so how many a crash may skip.
const sequenceLead = 32

// sequences keeps the positions of sequences. They are logged without a sync,
// since the log is ordered: a commit that holds a value makes its position durable.
type sequences struct {
	positions       sync.Map // of *sequence, by storage OID
	written, synced atomic.Int64
}

// SequencePosition is a sequence's last value or, until it is called, its first.
type SequencePosition struct {
	Value  int64
	Called bool
}

type sequence struct {
	mu sync.Mutex
	SequencePosition
	// lead counts the values after the position that the log covers, under one definition.
	lead       int
	definition *catalog.Sequence
}

func (s *Store) restoreSequence(storage catalog.OID, value []byte) {
	// The sequence may never have been committed, and a new one must not inherit its position.
	s.lastOID.Store(max(s.lastOID.Load(), int64(storage)))
	s.sequences.positions.Store(storage, &sequence{SequencePosition: SequencePosition{int64(be.Uint64(value)), value[8] != 0}})
}

func (q *sequences) noteSynced(written int64) {
	for synced := q.synced.Load(); synced < written && !q.synced.CompareAndSwap(synced, written); {
		synced = q.synced.Load()
	}
}

// lockSequence returns a sequence's state with its mutex held.
func (s *Store) lockSequence(def *catalog.Sequence) *sequence {
	found, ok := s.sequences.positions.Load(def.Storage)
	if !ok {
		first := &sequence{SequencePosition: SequencePosition{Value: def.Start}}
		if def.Restart != nil {
			first.Value = *def.Restart
		}
		found, _ = s.sequences.positions.LoadOrStore(def.Storage, first)
	}
	q := found.(*sequence)
	q.mu.Lock()
	return q
}

func (s *Store) logSequence(storage catalog.OID, p SequencePosition) {
	value := append(be.AppendUint64(nil, uint64(p.Value)), byte(vector.Bit(p.Called)))
	b := s.db.Begin()
	b.Put(oidKey(sequencePrefix, storage), value)
	s.db.WriteUnsynced(b)
	s.sequences.written.Add(1)
}

// advance returns the next position, unless the sequence is exhausted.
func (p SequencePosition) advance(def *catalog.Sequence) (_ SequencePosition, ok bool) {
	next := p.Value + def.Increment
	switch overflowed := next > p.Value != (def.Increment > 0); {
	case !p.Called:
		next = p.Value
	case !overflowed && def.Min <= next && next <= def.Max:
	case !def.Cycle:
		return p, false
	case def.Increment > 0:
		next = def.Min
	default:
		next = def.Max
	}
	return SequencePosition{next, true}, true
}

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
	q := t.store.lockSequence(def)
	defer q.mu.Unlock()
	var ok bool
	position := q.SequencePosition
	for i := range values {
		if position, ok = position.advance(def); !ok {
			limit, value := "maximum", def.Max
			if def.Increment < 0 {
				limit, value = "minimum", def.Min
			}
			return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, limit, def.Name, value)
		}
		values[i] = position.Value
	}
	q.SequencePosition = position
	if q.lead -= len(values); q.lead < 0 || q.definition != def {
		for range sequenceLead {
			position, _ = position.advance(def)
		}
		t.store.logSequence(def.Storage, position)
		q.lead, q.definition = sequenceLead, def
	}
	return nil
}

// SetSequence moves a sequence, as setval does. A rollback does not move it back.
func (t *Txn) SetSequence(def *catalog.Sequence, position SequencePosition) error {
	if err := t.useSequence("setval"); err != nil {
		return err
	}
	if position.Value < def.Min || position.Value > def.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			position.Value, def.Name, def.Min, def.Max)
	}
	q := t.store.lockSequence(def)
	defer q.mu.Unlock()
	q.SequencePosition, q.lead = position, 0
	t.store.logSequence(def.Storage, position)
	return nil
}

// SequencePosition returns where a sequence stands.
func (s *Store) SequencePosition(def *catalog.Sequence) SequencePosition {
	q := s.lockSequence(def)
	defer q.mu.Unlock()
	return q.SequencePosition
}

// syncSequences makes the values durable that a transaction with no other writes has seen.
func (t *Txn) syncSequences() error {
	if q := &t.store.sequences; t.usedSequence && q.synced.Load() < q.written.Load() {
		return t.store.commit(new(change))
	}
	return nil
}

// saveSequences logs the exact positions, so that a clean stop skips no value,
// and drops those of sequences that were never committed.
func (s *Store) saveSequences() (err error) {
	exists := map[catalog.OID]bool{}
	for _, def := range catalog.All[*catalog.Sequence](s.Catalog()) {
		exists[def.Storage] = true
	}
	for key, value := range s.sequences.positions.Range {
		if storage, q := key.(catalog.OID), value.(*sequence); !exists[storage] {
			err = errors.Join(err, s.db.Delete(oidKey(sequencePrefix, storage), pebble.NoSync))
		} else if q.lead > 0 {
			s.logSequence(storage, q.SequencePosition)
		}
	}
	return err
}
