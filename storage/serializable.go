package storage

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// A serializable transaction that writes commits only if no commit since its
// snapshot added or removed a row that it read, or would have. It then is as if
// it had run at its commit, and one that only reads is as if at its snapshot.

// Predicate says which rows a read depends on.
type Predicate struct {
	Reads []catalog.ColumnID
	// Any reports whether a batch of Reads has such a row. It is called at commit,
	// when the statement has ended, and an error counts as yes.
	Any func(*vector.Batch) (bool, error)
}

// through returns the predicate, which may be nil, for a partition with other columns.
func (p *Predicate) through(columns catalog.ColumnMap) *Predicate {
	if p == nil || columns == nil {
		return p
	}
	return &Predicate{Reads: columns.All(p.Reads), Any: p.Any}
}

// maxPredicates is how many are kept for a table before all of it counts as read.
const maxPredicates = 1000

// readSet is what a serializable transaction has read of one table.
type readSet struct {
	table      *catalog.Table
	whole      bool
	predicates []*Predicate
}

// commitRecord lists the rows that a commit added and removed. Records link to
// later ones, so they last only while a transaction holds an earlier one.
type commitRecord struct {
	changed []changedRows
	next    *commitRecord
}

// changedRows is the given positions of a fragment, or else those in [from, to).
type changedRows struct {
	storage   catalog.OID
	fragment  *table.Fragment
	positions []int32
	from, to  int
}

// NeedsPredicates reports whether BlocksFor has any use for one.
func (s *Snapshot) NeedsPredicates() bool {
	return s.txn.isolation == Serializable && s.ownSeq != table.Future
}

func (s *Snapshot) noteRead(def *catalog.Table, kept *Predicate) {
	if !s.NeedsPredicates() {
		return
	}
	t := s.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	reads := t.reads[def.Storage]
	if reads == nil {
		reads = &readSet{table: def}
		lazymap.Set(&t.reads, def.Storage, reads)
	}
	wasAltered := def != reads.table
	if kept == nil || wasAltered || len(reads.predicates) == maxPredicates {
		reads.whole = true
		reads.predicates = nil
	}
	if !reads.whole && !slices.Contains(reads.predicates, kept) {
		reads.predicates = append(reads.predicates, kept)
	}
}

// noteLookup remembers a probe's hashes; a collision can only cause a needless retry.
func (s *Snapshot) noteLookup(def *catalog.Table, probe *index.Probe) {
	if s.NeedsPredicates() {
		reads, mayMatch := probe.Fingerprint()
		s.noteRead(def, &Predicate{Reads: reads, Any: mayMatch})
	}
}

// validateReads fails if a commit since the transaction's snapshot changed a row that it read.
func (t *Txn) validateReads(*state) error {
	for record := t.first.record.next; record != nil; record = record.next {
		for _, rows := range record.changed {
			if reads := t.reads[rows.storage]; reads != nil && reads.includes(t.store.space, rows) {
				return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
					Detail(`Another transaction changed rows of table "%s" that this one read.`, reads.table.Name).
					Hint("The transaction might succeed if retried.")
			}
		}
	}
	return nil
}

var errIncluded = errors.New("a changed row was read")

// includes reports whether any of some changed rows may have been read.
func (reads *readSet) includes(space *table.Space, rows changedRows) bool {
	if reads.whole {
		return true
	}
	positions := rows.positions
	if positions == nil {
		positions = table.PositionRange(rows.from, rows.to)
	}
	r := space.Reader(reads.table, rows.fragment, table.Future)
	for _, p := range reads.predicates {
		err := r.Each(p.Reads, positions, func(b *vector.Batch) error {
			found, err := p.Any(b)
			if found {
				return errIncluded
			}
			return err
		})
		if err != nil {
			return true
		}
	}
	return false
}
