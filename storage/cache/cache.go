// Package cache keeps what is decoded or derived from data files, within a number of bytes.
//
// ristretto admits a value to a full cache only if it has been asked for as often as
// those that it would replace. That lets a table which is too large stream through, but
// would keep a new working set out until it had been read as often as the old one. So a
// value that is missed again first takes the place of those that nobody has used meanwhile.
//
// This package is part of the engine's inside and has no stable API.
package cache

import (
	"sync"
	"sync/atomic"

	"github.com/dgraph-io/ristretto/v2"

	"github.com/gpgo/gpgo/internal/metrics"
)

// Cache may be used by any goroutine.
type Cache struct {
	entries *ristretto.Cache[uint64, entry]
	// misses is the clock by which values age.
	misses atomic.Int64
	// capacity is the bytes for the entries and for what is pinned.
	capacity int64
	pinned   atomic.Int64

	sweepMu   sync.Mutex
	nextSweep int64
}

// Source is something that values are made from, such as a file. The zero Source has none yet.
type Source struct {
	slots sync.Map // of *slot, by Key
}

// Key tells the values of one Source apart.
type Key struct {
	Kind   uint8
	Number int32
	Name   string
}

// Sized is a value that knows the bytes that it takes.
type Sized interface{ Size() int64 }

// slot outlasts its value's stay in the cache.
type slot struct {
	id      uint64 // its key in ristretto
	lastUse atomic.Int64
	// partsRead counts the parts of the value that have been read without it.
	partsRead atomic.Int64
	loading   atomic.Pointer[func() (Sized, error)]
}

type entry struct {
	*slot
	value Sized
	cost  int64
}

// New returns an empty cache, which the caller must Close.
func New(bytes int64) (*Cache, error) {
	entries, err := ristretto.NewCache(&ristretto.Config[uint64, entry]{
		MaxCost: bytes, NumCounters: max(bytes>>14, 1<<12), BufferItems: 64, IgnoreInternalCost: true,
	})
	return &Cache{entries: entries, capacity: bytes}, err
}

// Used returns the bytes that it holds.
func (c *Cache) Used() int64 { return c.capacity - c.entries.RemainingCost() }

// Close frees the cache.
func (c *Cache) Close() { c.entries.Close() }

var lastSlot atomic.Uint64

func (s *Source) slot(key Key) *slot {
	found, ok := s.slots.Load(key)
	if !ok {
		// ristretto takes a key for its hash, and an odd factor spreads them without making two the same.
		const odd = 0x9e3779b97f4a7c15
		found, _ = s.slots.LoadOrStore(key, &slot{id: lastSlot.Add(1) * odd})
	}
	return found.(*slot)
}

// Get returns one of a source's values. Of those who miss it together, one loads it.
func Get[T Sized](c *Cache, source *Source, key Key, load func() (T, error)) (T, error) {
	metrics.CacheReads.Inc()
	s := source.slot(key)
	if e, ok := c.entries.Get(s.id); ok {
		if now := c.misses.Load(); s.lastUse.Load() != now {
			s.lastUse.Store(now)
		}
		return e.value.(T), nil
	}
	metrics.CacheMisses.Inc()
	value, err := c.fill(s, sync.OnceValues(func() (Sized, error) { return load() }))
	return value.(T), err
}

// fill loads a value, or shares a load that is under way.
func (c *Cache) fill(s *slot, load func() (Sized, error)) (Sized, error) {
	if !s.loading.CompareAndSwap(nil, &load) {
		// The other's error may be its own, such as a cancel.
		if other := s.loading.Load(); other != nil {
			if value, err := (*other)(); err == nil {
				return value, nil
			}
		}
		return load()
	}
	defer s.loading.Store(nil)
	value, err := load()
	if err != nil {
		return value, err
	}
	const overhead = 256
	cost := value.Size() + overhead
	previous := s.lastUse.Swap(c.misses.Add(1))
	missedAgain := previous > 0
	needsRoom := c.entries.RemainingCost() < cost && cost <= c.entries.MaxCost()
	if missedAgain && needsRoom {
		c.sweep(previous, cost)
	}
	c.entries.Set(s.id, entry{slot: s, value: value, cost: cost}, cost)
	c.entries.Wait()
	return value, nil
}

// sweep frees some bytes, and more for the misses to come, of values that were last used before a time.
func (c *Cache) sweep(before, bytes int64) {
	const visitsPerMiss = 256 // bounds the cost of sweeps that find little
	c.sweepMu.Lock()
	defer c.sweepMu.Unlock()
	now := c.misses.Load()
	if now < c.nextSweep {
		return
	}
	if visited, enough := c.evictLocked(before, bytes); !enough {
		c.nextSweep = now + visited/visitsPerMiss
	}
}

func (c *Cache) evictLocked(before, bytes int64) (visited int64, enough bool) {
	var idle []uint64
	wanted := bytes + c.entries.MaxCost()/16
	c.entries.IterValues(func(e entry) (stop bool) {
		visited++
		if e.lastUse.Load() < before {
			idle = append(idle, e.id)
			wanted -= e.cost
		}
		return wanted <= 0
	})
	for _, id := range idle {
		c.entries.Del(id)
	}
	return visited, wanted <= 0
}

// Forget drops a source's values.
func (c *Cache) Forget(source *Source) {
	for _, s := range source.slots.Range {
		c.entries.Del(s.(*slot).id)
	}
}
