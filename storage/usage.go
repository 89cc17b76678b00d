package storage

import (
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/usage"
)

// Only the executor can tell a statement's scan from a constraint's check, or one scan from each segment's part of it. So it counts through these.

// Usage returns the counters of all tables, indexes and databases.
func (s *Store) Usage() *usage.Registry { return &s.space.Usage }

// ForgetDroppedUsage drops the counters of the objects that are gone.
func (s *Store) ForgetDroppedUsage() {
	// An object that a transaction is still making is in no catalog yet, but it is locked.
	locked := sync.OnceValue(func() map[catalog.OID]bool {
		objects := map[catalog.OID]bool{}
		for _, entry := range s.locks.List() {
			objects[entry.Resource.Object] = true
		}
		return objects
	})
	s.Usage().Forget(func(oid catalog.OID) bool {
		// Its transaction may commit before the locks are listed, so the catalog has the last word.
		return s.Catalog().Object(oid) == nil && !locked()[oid] && s.Catalog().Object(oid) == nil
	})
}

// LastCommit returns the number of the newest commit.
func (s *Store) LastCommit() uint64 { return s.published.Load().commit }

// CachedBytes returns how much of the cache is in use.
func (s *Store) CachedBytes() int64 { return s.space.Cache.Used() }

// Count adds to one of a table's counters.
func (t *Txn) Count(def *catalog.Table, counter usage.Counter, amount int) {
	t.store.Usage().Of(&def.Header).Add(counter, int64(amount))
}

// CountScan counts a scan of a table, or of each of its leaves that the snapshot reads.
func (s *Snapshot) CountScan(def *catalog.Table) {
	for stored := range s.storedTables(def) {
		s.txn.store.Usage().Of(&stored.Header).AddScans(usage.Scans, 1)
	}
}

// CountIndexScans is CountScan for searches of one of the table's indexes.
func (s *Snapshot) CountIndexScans(def *catalog.Table, searched *catalog.Index, scans int) {
	for stored := range s.storedTables(def) {
		if own := s.indexOn(stored, searched); own != nil {
			s.txn.store.Usage().Of(&own.Header).AddScans(usage.IndexScans, int64(scans))
		}
	}
}

// CountFetched counts the rows that an index has found, and returns their number.
func (s *Snapshot) CountFetched(searched *catalog.Index, found *table.Selection) (total int64) {
	for stored, rows := range found.Tables {
		total += int64(rows)
		if own := s.indexOn(stored, searched); own != nil {
			s.txn.store.Usage().Of(&own.Header).Add(usage.FetchedRows, int64(rows))
		}
	}
	return total
}

// indexOn returns a table's own index, or its copy of an ancestor's. What finds rows by their ids has none.
func (s *Snapshot) indexOn(stored *catalog.Table, searched *catalog.Index) *catalog.Index {
	if searched.Table == stored.OID && searched.OID != 0 {
		return searched
	}
	all := s.txn.Catalog()
	for _, own := range catalog.Dependents[*catalog.Index](all, stored.OID) {
		for above := own; above != nil; above = catalog.Get[*catalog.Index](all, above.PartitionOf) {
			if above.OID == searched.OID {
				return own
			}
		}
	}
	return nil
}
