package storage

import (
	"hash/maphash"
	"sync"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/catalog"
)

// cache keeps what is decoded or derived from files: packed columns and indexes.
// Its admission policy lets a table that is too large for it stream through.
type cache struct {
	entries *ristretto.Cache[uint64, *cacheEntry]
	seed    maphash.Seed
	loading sync.Map // of *cacheEntry, by cacheKey
}

type cacheKey struct {
	file    uint64
	column  catalog.ColumnID
	derived string // what was computed, if it is not a stored column
}

type sized interface{ Size() int64 }

type cacheEntry struct {
	key  cacheKey // ristretto knows only its hash
	load func() (sized, error)
}

func newCache(bytes int64) (*cache, error) {
	entries, err := ristretto.NewCache(&ristretto.Config[uint64, *cacheEntry]{
		MaxCost: bytes, NumCounters: max(bytes>>14, 1<<12), BufferItems: 64,
	})
	return &cache{entries: entries, seed: maphash.MakeSeed()}, err
}

func (c *cache) close() { c.entries.Close() }

// cached returns a value that belongs to a file. Of those who miss it together, one loads it.
func cached[T sized](c *cache, f *file, column catalog.ColumnID, derived string, load func() (T, error)) (T, error) {
	key := cacheKey{f.id, column, derived}
	hash := maphash.Comparable(c.seed, key)
	metrics.CacheReads.Inc()
	entry, ok := c.entries.Get(hash)
	if !ok || entry.key != key {
		metrics.CacheMisses.Inc()
		entry = c.fill(f, hash, &cacheEntry{key, sync.OnceValues(func() (sized, error) { return load() })})
	}
	value, err := entry.load()
	return value.(T), err
}

func (c *cache) fill(f *file, hash uint64, entry *cacheEntry) *cacheEntry {
	if other, busy := c.loading.LoadOrStore(entry.key, entry); busy {
		return other.(*cacheEntry)
	}
	defer c.loading.Delete(entry.key)
	if value, err := entry.load(); err == nil {
		f.cached.Store(hash, nil)
		c.entries.Set(hash, entry, value.Size())
		c.entries.Wait()
	}
	return entry
}

func (c *cache) forget(f *file) {
	for hash := range f.cached.Range {
		c.entries.Del(hash.(uint64))
	}
}
