package index

import (
	"sync"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/storage/hashindex"
	"github.com/gpgo/gpgo/storage/table"
)

// memIndexes is a memtable's indexes.
type memIndexes struct {
	mu    sync.Mutex
	byKey map[string]*memIndex
}

// memIndex indexes a memtable by one key.
type memIndex struct {
	all hashindex.Index
	// pruned, if set, lacks some rows that were deleted up to prunedUpTo. Without it,
	// a row that is updated again and again would have ever more versions to go through.
	pruned     *hashindex.Index
	prunedUpTo uint64
}

func newMemIndexes() table.Indexes { return new(memIndexes) }

// UndoAfter drops each pruned index that may lack a row which is back.
func (indexes *memIndexes) UndoAfter(seq uint64) {
	indexes.mu.Lock()
	defer indexes.mu.Unlock()
	for _, m := range indexes.byKey {
		if m.prunedUpTo > seq {
			m.pruned = nil
			m.prunedUpTo = table.Past
		}
	}
}

// candidatesInMemtable returns the rows whose key has the same hash as one of the
// given rows of a probe. It may leave out those that were deleted up to seq.
func candidatesInMemtable(r *table.Reader, p *Probe, rows []int32, seq uint64) ([]table.Hit, error) {
	const manyVersions = 8
	indexes := r.Memtable().Indexes(newMemIndexes).(*memIndexes)
	indexes.mu.Lock()
	defer indexes.mu.Unlock()
	m := indexes.byKey[p.key.Name]
	if m == nil {
		m = new(memIndex)
		lazymap.Set(&indexes.byKey, p.key.Name, m)
	}

	// An older reader may still see the rows that were pruned.
	isRecent := seq >= m.prunedUpTo
	index := &m.all
	if isRecent && m.pruned != nil {
		index = m.pruned
	}
	if err := extend(index, r, p.key); err != nil {
		return nil, err
	}
	hits := hitsIn(index, r, p, rows)
	if isRecent && len(hits) > manyVersions*len(rows) {
		m.prune(r, p, rows, seq)
	}
	return hits, nil
}

// prune unlinks the deleted versions of the given rows of a probe.
func (m *memIndex) prune(r *table.Reader, p *Probe, rows []int32, seq uint64) {
	if !r.Fragment.Uncommitted() {
		seq = r.Horizon() // so that every snapshot gains by it
	}
	seq = min(seq, r.Fragment.LastDelete())
	deleted := r.Fragment.DeletedBy(seq, r.Inserted)
	if deleted == nil {
		return
	}
	if m.pruned == nil {
		m.pruned = m.all.Clone()
	}
	m.prunedUpTo = max(m.prunedUpTo, seq)
	hashes := p.hashes()
	for _, row := range rows {
		m.pruned.Unlink(hashes[row], deleted.Has)
	}
}
