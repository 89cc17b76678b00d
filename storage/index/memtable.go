package index

import (
	"sync"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/hashindex"
	"github.com/gpgo/gpgo/storage/indexfile"
	"github.com/gpgo/gpgo/storage/table"
)

// memIndexes is a memtable's indexes.
type memIndexes struct {
	mu    sync.Mutex
	byKey map[hashedKey]*memIndex
	runs  map[string][]run // by the key's name
}

// hashedKey is the first values of a key.
type hashedKey struct {
	name   string
	values int
}

// run is the sorted index of a memtable's rows in [from, to).
type run struct {
	from, to int
	image    *indexfile.Image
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
	hashed := hashedKey{name: p.key.Name, values: len(p.values)}
	m := indexes.byKey[hashed]
	if m == nil {
		m = new(memIndex)
		lazymap.Set(&indexes.byKey, hashed, m)
	}

	// An older reader may still see the rows that were pruned.
	isRecent := seq >= m.prunedUpTo
	index := &m.all
	if isRecent && m.pruned != nil {
		index = m.pruned
	}
	if err := extend(index, r, p.key, hashed.values); err != nil {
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

func hitsIn(index *hashindex.Index, r *table.Reader, p *Probe, rows []int32) (hits []table.Hit) {
	hashes := p.hashes()
	for _, row := range rows {
		for position := range index.Rows(hashes[row]) {
			if int(position) < r.Inserted {
				hits = append(hits, table.Hit{Position: position, Key: row})
			}
		}
	}
	return hits
}

// extend adds the reader's rows that an index of a key's first values lacks.
func extend(index *hashindex.Index, r *table.Reader, key *Key, values int) error {
	if index.Len() >= r.Rows() {
		return nil
	}
	return r.EachInRange(key.Reads, index.Len(), r.Rows(), func(reads *vector.Batch) error {
		return key.evaluateEach(reads, func(keys keyRows, rows int) {
			if keys == nil {
				index.Add(make([]uint32, rows))
			} else {
				index.Add(keys[:values].hashes())
			}
		})
	})
}

// openRuns returns the sorted runs of a memtable. New rows make a new run, together with
// the last runs that are not much longer. So runs are few, and no row is sorted often.
func openRuns(r *table.Reader, key *Key) ([]*table.IndexReader, error) {
	indexes := r.Memtable().Indexes(newMemIndexes).(*memIndexes)
	indexes.mu.Lock()
	defer indexes.mu.Unlock()
	runs := indexes.runs[key.Name]
	next := run{to: r.Rows()}
	if len(runs) > 0 {
		next.from = runs[len(runs)-1].to
	}
	if next.from < next.to {
		for len(runs) > 0 {
			last := runs[len(runs)-1]
			if last.to-last.from > 2*(next.to-next.from) {
				break
			}
			next.from = last.from
			runs = runs[:len(runs)-1]
		}
		var err error
		if next.image, err = derive(r, key, next.from, next.to, 0); err != nil {
			return nil, err
		}
		runs = append(runs, next)
		lazymap.Set(&indexes.runs, key.Name, runs)
	}
	return sliceutil.Map(runs, func(r run) *table.IndexReader { return table.ImageReader(r.image) }), nil
}
