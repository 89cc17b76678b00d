package storage

// A partitioned table has no storage. Whatever reads one reads its leaves in turn, each
// through a map of the columns. Rows are written to the leaves themselves.

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
)

// OfLeaves returns the snapshot of only some leaves of a partitioned table. It lasts as long as s, and needs no closing.
func (s *Snapshot) OfLeaves(leaves []*partition.Node) *Snapshot {
	if leaves == nil {
		leaves = []*partition.Node{} // nil would choose them all
	}
	return &Snapshot{
		txn:       s.txn,
		commit:    s.commit,
		catalog:   s.catalog,
		manifests: s.manifests,
		ownSeq:    s.ownSeq,
		closed:    true,
		chosen:    leaves,
	}
}

// storedTables yields the tables whose storage has a table's rows, each with the map from its columns to theirs.
func (s *Snapshot) storedTables(def *catalog.Table) iter.Seq2[*catalog.Table, catalog.ColumnMap] {
	return func(yield func(*catalog.Table, catalog.ColumnMap) bool) {
		if !def.IsPartitioned() {
			yield(def, nil)
			return
		}
		leaves := s.chosen
		if leaves == nil {
			leaves = partition.Of(s.txn.Catalog(), def).Leaves
		}
		if len(leaves) == 0 {
			return
		}
		node := leaves[0].Tree.Node(def.OID)
		for _, leaf := range leaves {
			if leaf.Table.HasStorage() && !yield(leaf.Table, node.ColumnsIn(leaf)) {
				return
			}
		}
	}
}

// probeFor returns a probe as a table has its key, which may be that of another in its tree of partitions.
func (t *Txn) probeFor(def *catalog.Table, probe *index.Probe) *index.Probe {
	if def.Partition == nil {
		return probe
	}
	return probe.In(t.Catalog(), def)
}

// rootOf returns the table under which a table's rows are locked. A row keeps its lock when it moves to another partition.
func (t *Txn) rootOf(def *catalog.Table) catalog.OID {
	if def.Partition == nil {
		return def.OID
	}
	return catalog.RootOf(t.Catalog(), def).OID
}

// lockWithAncestors locks an object and, if it is a partition, first the tables above it for that one's sake.
// The committed catalog serves, since a transaction that has changed a tree has it locked already.
func (t *Txn) lockWithAncestors(ctx context.Context, oid catalog.OID, mode LockMode, policy lock.WaitPolicy) error {
	ancestorsIn := func(c *catalog.Catalog) []*catalog.Table {
		if def := c.Table(oid); def != nil {
			return catalog.Ancestors(c, def)
		}
		return nil
	}
	for {
		seen := t.store.Catalog()
		for _, ancestor := range slices.Backward(ancestorsIn(seen)) {
			if err := t.locks.Lock(ctx, lock.Resource{Object: ancestor.OID}, mode.InPartition(), policy); err != nil {
				return err
			}
		}
		if err := t.locks.Lock(ctx, lock.Resource{Object: oid}, mode, policy); err != nil {
			return err
		}
		// Whoever was waited for may have attached it.
		if now := t.store.Catalog(); now == seen || slices.Equal(ancestorsIn(now), ancestorsIn(seen)) {
			return nil
		}
	}
}

// changedInPartitions is Changed for a partitioned table. A row that has moved has changed in two leaves.
func (s *Snapshot) changedInPartitions(def *catalog.Table, ids []int64) (changed []int32, _ error) {
	latest := s.txn.Latest()
	defer latest.Close()
	for leaf := range s.storedTables(def) {
		if !s.isOutdated(leaf) {
			continue
		}
		for _, moment := range []*Snapshot{s, latest} {
			found, err := moment.Find(leaf, ids)
			if err != nil {
				return nil, err
			}
			own := make([]int64, len(found.Probes))
			for i, place := range found.Probes {
				own[i] = ids[place]
			}
			among, err := s.Changed(leaf, own)
			if err != nil {
				return nil, err
			}
			for _, i := range among {
				changed = append(changed, found.Probes[i])
			}
		}
	}
	slices.Sort(changed)
	return slices.Compact(changed), nil
}

// writtenToPartitions is WrittenRows for a partitioned table. All the rows of a leaf
// come or go with it, and one that has new storage counts as another leaf.
func (t *Txn) writtenToPartitions(def *catalog.Table, columns []catalog.ColumnID, visit func(*vector.Batch, int64) error) error {
	now := partition.Of(t.Catalog(), def)
	then := partition.Of(t.store.Catalog(), t.store.Catalog().Table(def.OID))
	latest := t.Latest()
	defer latest.Close()
	committed := Snapshot{txn: t, commit: latest.commit, manifests: latest.manifests}

	var added, removed []*partition.Node
	if t.EditedCatalog() {
		added = now.LeavesNotIn(then)
		removed = then.LeavesNotIn(now)
	}
	err := committed.OfLeaves(removed).Scan(then.Table, columns, func(b *vector.Batch) error { return visit(b, -1) })
	if err != nil {
		return err
	}
	if err := latest.OfLeaves(added).Scan(def, columns, func(b *vector.Batch) error { return visit(b, 1) }); err != nil {
		return err
	}
	for _, storage := range slices.Sorted(maps.Keys(t.writes)) {
		leaf := now.Tree.Node(t.writes[storage].table)
		if !now.HasLeaf(leaf, storage) || !then.HasLeaf(then.Tree.Node(leaf.Table.OID), storage) {
			continue
		}
		if err := t.WrittenRows(leaf.Table, now.ColumnsIn(leaf).All(columns), visit); err != nil {
			return err
		}
	}
	return nil
}
