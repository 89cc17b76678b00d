package storage

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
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

// changedRows is the given positions of a part, or else those in [from, to).
type changedRows struct {
	storage   catalog.OID
	part      *part
	positions []int32
	from, to  int
}

// NeedsPredicates reports whether BlocksFor has any use for one.
func (s *Snapshot) NeedsPredicates() bool { return s.txn.isolation == Serializable && s.own != future }

func (s *Snapshot) noteRead(table *catalog.Table, kept *Predicate) {
	if !s.NeedsPredicates() {
		return
	}
	t := s.txn
	t.mu.Lock()
	defer t.mu.Unlock()
	reads := t.reads[table.Storage]
	if reads == nil {
		reads = remember(&t.reads, table.Storage, &readSet{table: table})
	}
	if reads.whole = reads.whole || kept == nil || len(reads.predicates) == maxPredicates || table != reads.table; reads.whole {
		reads.predicates = nil
	} else if !slices.Contains(reads.predicates, kept) {
		reads.predicates = append(reads.predicates, kept)
	}
}

// noteLookup remembers a probe's hashes; a collision can only cause a needless retry.
func (s *Snapshot) noteLookup(table *catalog.Table, probe *Probe) {
	if !s.NeedsPredicates() {
		return
	}
	key, hashes := probe.key, slices.Sorted(slices.Values(probe.hashes()))
	s.noteRead(table, &Predicate{Reads: key.Reads, Any: func(reads *vector.Batch) (bool, error) {
		values, err := key.values(reads)
		return err == nil && slices.ContainsFunc(key.normalize(values).hashes(), func(hash uint32) bool {
			_, found := slices.BinarySearch(hashes, hash)
			return found
		}), err
	}})
}

func (t *Txn) validateReads(*state) error {
	for record := t.first.record.next; record != nil; record = record.next {
		for _, rows := range record.changed {
			if reads := t.reads[rows.storage]; reads != nil && reads.includes(t.store, rows) {
				return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to read/write dependencies among transactions").
					Detail(`Another transaction changed rows of table "%s" that this one read.`, reads.table.Name).
					Hint("The transaction might succeed if retried.")
			}
		}
	}
	return nil
}

var errIncluded = errors.New("a changed row was read")

func (reads *readSet) includes(s *Store, rows changedRows) bool {
	positions := rows.positions
	if positions == nil {
		positions = positionRange(rows.from, rows.to)
	}
	r := s.reader(reads.table, rows.part, future)
	return reads.whole || slices.ContainsFunc(reads.predicates, func(p *Predicate) bool {
		return r.eachOf(p.Reads, positions, func(b *vector.Batch) error {
			if found, err := p.Any(b); found || err != nil {
				return errIncluded
			}
			return nil
		}) != nil
	})
}
