package viewstate

import (
	"bytes"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
)

// Cursor reads and writes keys of a State that no other cursor writes.
// It is quickest when they come in rising order.
type Cursor struct {
	state    *State
	iterator *pebble.Iterator
	// The iterator does not see the writes since it was last refreshed, which lie in [first, last].
	first, last []byte
	// highest is the greatest key written, above which a fresh state has nothing.
	highest []byte
	// key and end enclose the range being read, as keys of the log.
	key, end []byte
}

// NewCursor returns a cursor that lasts as long as the state is open.
func (v *State) NewCursor() *Cursor {
	c := &Cursor{state: v}
	v.cursors = append(v.cursors, c)
	return c
}

func (c *Cursor) setKey(key []byte) {
	c.key = append(c.key[:0], statePrefix)
	c.key = be.AppendUint64(c.key, c.state.Generation)
	c.key = append(c.key, key...)
}

func stateError(err error) error {
	if pebble.IsCorruptionError(err) {
		return pgerr.New(pgerr.DataCorrupted, "the state of an incremental view is damaged: %w", err).
			Hint("Use REFRESH MATERIALIZED VIEW.")
	}
	return disk.Error("read", datadir.Log, err)
}

// each shows visit the entries in [c.key, c.end) until it wants no more.
func (c *Cursor) each(visit func(key, value []byte) (more bool)) error {
	if c.state.fresh && bytes.Compare(c.key, c.highest) > 0 {
		return nil
	}
	if c.iterator == nil || c.rangeHasUnseenWrites() {
		if err := c.refresh(); err != nil {
			return stateError(err)
		}
	}
	it := c.iterator
	// The limit only spares work, so the iterator may still stop at a key beyond it.
	for at := it.SeekGEWithLimit(c.key, c.end); at == pebble.IterValid; at = it.NextWithLimit(c.end) {
		if bytes.Compare(it.Key(), c.end) >= 0 || !visit(it.Key(), it.Value()) {
			break
		}
	}
	if err := it.Error(); err != nil {
		return stateError(err)
	}
	return nil
}

func (c *Cursor) rangeHasUnseenWrites() bool {
	return len(c.last) > 0 && bytes.Compare(c.key, c.last) <= 0 && bytes.Compare(c.first, c.end) < 0
}

// refresh makes the iterator see all writes so far.
func (c *Cursor) refresh() (err error) {
	c.last = c.last[:0]
	from, to := keysOf(statePrefix, c.state.Generation)
	bounds := &pebble.IterOptions{LowerBound: from, UpperBound: to}
	if c.iterator != nil {
		c.iterator.SetOptions(bounds)
		return nil
	}
	c.iterator, err = c.state.pending.NewIter(bounds)
	return err
}

// Get returns a key's value, or nil.
func (c *Cursor) Get(key []byte) (found []byte, err error) {
	c.setKey(key)
	c.end = append(c.end[:0], c.key...)
	c.end = append(c.end, 0) // the least greater key
	err = c.each(func(_, value []byte) bool {
		found = bytes.Clone(value)
		return false
	})
	return found, err
}

// Entry is a key, without the prefix that it was sought by, and its value.
type Entry struct{ Key, Value []byte }

// Page returns up to limit of the entries whose keys have a prefix, in order,
// after the given one if that is not nil.
func (c *Cursor) Page(prefix []byte, after *Entry, limit int) (entries []Entry, err error) {
	c.setKey(prefix)
	// The end is the least key past all that have the prefix.
	c.end = append(c.end[:0], c.key...)
	for c.end[len(c.end)-1] == math.MaxUint8 {
		c.end = c.end[:len(c.end)-1]
	}
	c.end[len(c.end)-1]++
	if after != nil {
		c.key = append(c.key, after.Key...)
		c.key = append(c.key, 0)
	}
	err = c.each(func(key, value []byte) bool {
		key = key[generationKeyLen+len(prefix):]
		both := slices.Concat(key, value)
		entries = append(entries, Entry{Key: both[:len(key):len(key)], Value: both[len(key):]})
		return len(entries) < limit
	})
	return entries, err
}

// Replace changes a key's value from old, which the caller has read. An empty value is none.
func (c *Cursor) Replace(key, old, value []byte) error {
	c.setKey(key)
	if len(c.last) == 0 || bytes.Compare(c.key, c.first) < 0 {
		c.first = append(c.first[:0], c.key...)
	}
	if bytes.Compare(c.key, c.last) > 0 {
		c.last = append(c.last[:0], c.key...)
	}
	if bytes.Compare(c.key, c.highest) > 0 {
		c.highest = append(c.highest[:0], c.key...)
	}
	return c.state.replace(c.key, old, value)
}
