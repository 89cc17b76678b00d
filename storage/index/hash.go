package index

import (
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/hashindex"
	"github.com/gpgo/gpgo/storage/table"
)

// candidatesInFile returns the rows whose key has the same hash as one of the given rows of a probe.
//
// It asks the file's filter first. The filters of a table far larger than the
// cache still fit it, and spare a lookup the indexes of all other files.
func candidatesInFile(r *table.Reader, p *Probe, rows []int32) ([]table.Hit, error) {
	key := p.key
	onHeap := *r // so that r itself can stay on its caller's stack
	// The filter is made from the index, so a lookup that lacks both builds that once.
	var built *hashindex.Index
	build := func() (*hashindex.Index, error) {
		if built == nil {
			built = hashindex.New(onHeap.Rows())
		}
		return built, extend(built, &onHeap, key)
	}
	filter, err := table.Cached(r, cache.Key{Kind: table.CachedFilter, Name: key.Name}, func() (hashindex.Filter, error) {
		index, err := build()
		return index.Filter(), err
	})
	if err != nil {
		return nil, err
	}

	var passing []int32
	hashes := p.hashes()
	for _, row := range rows {
		if filter.MayHave(hashes[row]) {
			passing = append(passing, row)
		}
	}
	if passing == nil {
		return nil, nil
	}
	index, err := table.Cached(r, cache.Key{Kind: table.CachedIndex, Name: key.Name}, build)
	if err != nil {
		return nil, err
	}
	return hitsIn(index, r, p, passing), nil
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

// extend adds the reader's rows that an index lacks.
func extend(index *hashindex.Index, r *table.Reader, key *Key) error {
	if index.Len() >= r.Rows() {
		return nil
	}
	return r.EachInRange(key.Reads, index.Len(), r.Rows(), func(reads *vector.Batch) error {
		return key.addRows(index, reads)
	})
}

// addRows indexes a batch of Reads. It halves the batch until it finds each row
// whose key is a data exception, such as a division by zero, and gives that an
// arbitrary hash: it was deleted before the key was declared, so nobody seeks it.
func (k *Key) addRows(index *hashindex.Index, reads *vector.Batch) error {
	keys, err := k.evaluate(reads)
	switch {
	case err == nil:
		index.Add(keys.hashes())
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
