package storage

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/hashindex"
)

// candidates returns the rows whose key has the same hash as one of the given
// rows of a probe. It may leave out those that were deleted up to a stamp.
func (r *reader) candidates(p *Probe, rows []int32, stamp uint64) ([]hit, error) {
	if r.mem != nil {
		return r.candidatesInMemory(p, rows, stamp)
	}
	return r.candidatesInFile(p, rows)
}

// candidatesInFile asks the file's filter first. The filters of a table far larger than
// the cache still fit it, and spare a lookup the indexes of all other files.
func (r *reader) candidatesInFile(p *Probe, rows []int32) ([]hit, error) {
	whole, key := *r, p.key
	var built *hashindex.Index
	build := func() (*hashindex.Index, error) {
		if built == nil {
			built = hashindex.New(whole.Rows())
		}
		return built, whole.extend(built, key)
	}
	filter, err := cache.Get(r.store.cache, &r.file.cached, cache.Key{Kind: cachedFilter, Name: key.Name}, func() (hashindex.Filter, error) {
		index, err := build()
		return index.Filter(), err
	})
	if err != nil {
		return nil, err
	}
	var passing []int32
	hashes := p.hashes()
	for _, i := range rows {
		if filter.MayHave(hashes[i]) {
			passing = append(passing, i)
		}
	}
	if passing == nil {
		return nil, nil
	}
	index, err := cache.Get(r.store.cache, &r.file.cached, cache.Key{Kind: cachedIndex, Name: key.Name}, build)
	if err != nil {
		return nil, err
	}
	return r.hitsIn(index, p, passing), nil
}

func (r *reader) hitsIn(index *hashindex.Index, p *Probe, rows []int32) (hits []hit) {
	hashes := p.hashes()
	for _, i := range rows {
		for position := range index.Rows(hashes[i]) {
			if int(position) < r.born {
				hits = append(hits, hit{position, i})
			}
		}
	}
	return hits
}

// memIndex indexes a part in memory by one key.
type memIndex struct {
	all hashindex.Index
	// pruned, if set, lacks some rows that were deleted up to the stamp prunedBy. Without
	// it, a row that is updated again and again would have ever more versions to go through.
	pruned   *hashindex.Index
	prunedBy uint64
}

func (r *reader) candidatesInMemory(p *Probe, rows []int32, stamp uint64) ([]hit, error) {
	const manyVersions = 8
	r.mem.indexMu.Lock()
	defer r.mem.indexMu.Unlock()
	m := r.mem.indexes[p.key.Name]
	if m == nil {
		m = remember(&r.mem.indexes, p.key.Name, new(memIndex))
	}
	index, isRecent := &m.all, stamp >= m.prunedBy
	if isRecent && m.pruned != nil {
		index = m.pruned
	}
	if err := r.extend(index, p.key); err != nil {
		return nil, err
	}
	hits := r.hitsIn(index, p, rows)
	if isRecent && len(hits) > manyVersions*len(rows) {
		r.prune(m, p, rows, stamp)
	}
	return hits, nil
}

func (r *reader) prune(m *memIndex, p *Probe, rows []int32, stamp uint64) {
	if !r.part.uncommitted {
		stamp = r.store.horizon() // so that every snapshot gains by it
	}
	stamp = min(stamp, r.part.lastDeath())
	gone := r.part.deadBy(stamp, r.born)
	if gone == nil {
		return
	}
	if m.pruned == nil {
		m.pruned = m.all.Clone()
	}
	m.prunedBy = max(m.prunedBy, stamp)
	for _, i := range rows {
		m.pruned.Unlink(p.hashes()[i], func(position int32) bool { return hasBit(gone, position) })
	}
}

// unpruneAfter prepares the indexes for the return of the rows that were deleted after a stamp.
func (m *memRows) unpruneAfter(stamp uint64) {
	m.indexMu.Lock()
	defer m.indexMu.Unlock()
	for _, index := range m.indexes {
		if index.prunedBy > stamp {
			index.pruned, index.prunedBy = nil, forgotten
		}
	}
}

// extend adds the reader's rows that an index lacks.
func (r *reader) extend(index *hashindex.Index, key *Key) error {
	if index.Len() >= r.Rows() {
		return nil
	}
	return r.each(key.Reads, index.Len(), r.Rows(), func(reads *vector.Batch) error { return key.addRows(index, reads) })
}

// addRows gives an arbitrary hash to a row whose key is a data exception, such as
// a division by zero. It was deleted before the key was declared, so nobody seeks it.
func (k *Key) addRows(index *hashindex.Index, reads *vector.Batch) error {
	values, err := k.values(reads)
	switch {
	case err == nil:
		index.Add(k.normalize(values).hashes())
		return nil
	case pgerr.From(err).Code[:2] != pgerr.DataException[:2]:
		return err
	case reads.Rows == 1:
		index.Add([]uint32{0})
		return nil
	}
	half := vector.NewBatch(len(reads.Columns))
	half.Slice(reads, 0, reads.Rows/2)
	if err := k.addRows(index, half); err != nil {
		return err
	}
	half.Slice(reads, reads.Rows/2, reads.Rows)
	return k.addRows(index, half)
}
