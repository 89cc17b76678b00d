package cache

import "math"

// PrefersWhole is for a value of which some parts can be read without the rest. It reports whether to Get the
// value all the same: because it is here, or because reading parts has cost about what loading it would.
//
// A value for which there is no room must wait many times as long. So lookups in a table far
// larger than the cache do not churn it, and yet a small table that is read often gets in.
func (c *Cache) PrefersWhole(source *Source, key Key, parts, allParts int, size int64) bool {
	if 2*parts >= allParts {
		return true
	}
	s := source.slot(key)
	if _, ok := c.entries.Get(s.id); ok {
		return true
	}
	// due is how many parts are read singly before the whole is loaded.
	due := int64(allParts) / 4
	if c.entries.RemainingCost() < size {
		due = int64(allParts) * 32
	}
	if s.partsRead.Add(int64(parts)) < due {
		return false
	}
	s.partsRead.Store(0)
	return true
}

// CanPin reports whether Pin would succeed now.
func (c *Cache) CanPin(bytes int64) bool { return c.pinned.Load()+bytes <= c.capacity/4*3 }

// Pin takes some bytes from the cache until Unpin, for something that its owner keeps. It
// refuses if too little would be left.
func (c *Cache) Pin(bytes int64) bool {
	c.sweepMu.Lock()
	defer c.sweepMu.Unlock()
	if !c.CanPin(bytes) {
		return false
	}
	c.entries.UpdateMaxCost(c.capacity - c.pinned.Add(bytes))
	// ristretto makes room only for a new value of its own.
	if lacking := -c.entries.RemainingCost(); lacking > 0 {
		c.evictLocked(math.MaxInt64, lacking)
		c.entries.Wait()
	}
	return true
}

// Unpin gives back pinned bytes.
func (c *Cache) Unpin(bytes int64) {
	if bytes == 0 {
		return
	}
	c.sweepMu.Lock()
	defer c.sweepMu.Unlock()
	c.entries.UpdateMaxCost(c.capacity - c.pinned.Add(-bytes))
}
