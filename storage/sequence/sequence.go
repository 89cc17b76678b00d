// Package sequence keeps the positions of sequences, which stand outside transactions.
//
// They are logged ahead and without a sync. That is safe since the log is ordered:
// a commit that holds a value makes its position durable, so no value comes twice.
//
// This package is part of the engine's inside and has no stable API.
package sequence

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/logdb"
)

// Prefix starts a position's key in the log. The sequence's storage OID follows.
const Prefix = 's'

// lead is how many values the log runs ahead, and so how many a crash may skip.
const lead = 32

var be = binary.BigEndian

func logKey(storage catalog.OID) []byte { return be.AppendUint32([]byte{Prefix}, uint32(storage)) }

// Position is a sequence's last value or, until it is called, its first.
type Position struct {
	Value  int64
	Called bool
}

// advance returns the next position, unless the sequence is exhausted.
func (p Position) advance(def *catalog.Sequence) (_ Position, ok bool) {
	next := p.Value + def.Increment
	overflowed := (next > p.Value) != (def.Increment > 0)
	switch {
	case !p.Called:
		next = p.Value
	case !overflowed && def.Min <= next && next <= def.Max:
	case !def.Cycle:
		return p, false
	case def.Increment > 0:
		next = def.Min
	default:
		next = def.Max
	}
	return Position{Value: next, Called: true}, true
}

// Keeper has the positions of all sequences. Any goroutine may use it, once Log is set.
type Keeper struct {
	Log *logdb.DB

	counters        sync.Map // of *counter, by storage OID
	written, synced atomic.Int64
}

type counter struct {
	mu sync.Mutex
	Position
	// covered counts the values after the position that the log covers, under one definition.
	covered    int
	definition *catalog.Sequence
}

// Restore takes a record of the log, and returns its sequence's storage OID.
func (k *Keeper) Restore(key, value []byte) catalog.OID {
	storage := catalog.OID(be.Uint32(key[1:]))
	position := Position{Value: int64(be.Uint64(value)), Called: value[8] != 0}
	k.counters.Store(storage, &counter{Position: position})
	return storage
}

// lock returns a sequence's counter with its mutex held.
func (k *Keeper) lock(def *catalog.Sequence) *counter {
	found, ok := k.counters.Load(def.Storage)
	if !ok {
		first := &counter{Position: Position{Value: def.Start}}
		if def.Restart != nil {
			first.Value = *def.Restart
		}
		found, _ = k.counters.LoadOrStore(def.Storage, first)
	}
	c := found.(*counter)
	c.mu.Lock()
	return c
}

func (k *Keeper) log(storage catalog.OID, p Position) {
	value := be.AppendUint64(nil, uint64(p.Value))
	value = append(value, byte(vector.Bit(p.Called)))
	b := k.Log.Begin()
	b.Put(logKey(storage), value)
	k.Log.WriteUnsynced(b)
	k.written.Add(1)
}

// Written counts the positions that have been logged.
func (k *Keeper) Written() int64 { return k.written.Load() }

// NoteSynced takes what Written returned before a commit that is now durable.
func (k *Keeper) NoteSynced(written int64) {
	for {
		synced := k.synced.Load()
		if synced >= written || k.synced.CompareAndSwap(synced, written) {
			return
		}
	}
}

// AllSynced reports whether every value given out so far would outlast a crash.
func (k *Keeper) AllSynced() bool { return k.synced.Load() >= k.written.Load() }

// Next fills values from a sequence.
func (k *Keeper) Next(def *catalog.Sequence, values []int64) error {
	c := k.lock(def)
	defer c.mu.Unlock()
	var ok bool
	position := c.Position
	for i := range values {
		position, ok = position.advance(def)
		if !ok {
			return errExhausted(def)
		}
		values[i] = position.Value
	}
	c.Position = position
	c.covered -= len(values)
	if c.covered < 0 || c.definition != def {
		for range lead {
			position, _ = position.advance(def)
		}
		k.log(def.Storage, position)
		c.covered = lead
		c.definition = def
	}
	return nil
}

func errExhausted(def *catalog.Sequence) error {
	limit, value := "maximum", def.Max
	if def.Increment < 0 {
		limit, value = "minimum", def.Min
	}
	return pgerr.New(pgerr.SequenceGeneratorLimitExceeded, `nextval: reached %s value of sequence "%s" (%d)`, limit, def.Name, value)
}

// Set moves a sequence, as setval does.
func (k *Keeper) Set(def *catalog.Sequence, position Position) error {
	if position.Value < def.Min || position.Value > def.Max {
		return pgerr.New(pgerr.NumericValueOutOfRange, `setval: value %d is out of bounds for sequence "%s" (%d..%d)`,
			position.Value, def.Name, def.Min, def.Max)
	}
	c := k.lock(def)
	defer c.mu.Unlock()
	c.Position = position
	c.covered = 0
	k.log(def.Storage, position)
	return nil
}

// Position returns where a sequence stands.
func (k *Keeper) Position(def *catalog.Sequence) Position {
	c := k.lock(def)
	defer c.mu.Unlock()
	return c.Position
}

// Drop removes a position with a commit.
func (k *Keeper) Drop(commit logdb.Batch, storage catalog.OID) {
	commit.Remove(logKey(storage))
	k.counters.Delete(storage)
}

// Close logs the exact positions, so that a clean stop skips no value, and drops
// those of sequences that the catalog lacks, which were never committed.
func (k *Keeper) Close(committed *catalog.Catalog) {
	exists := map[catalog.OID]bool{}
	for _, def := range catalog.All[*catalog.Sequence](committed) {
		exists[def.Storage] = true
	}
	dropped := k.Log.Begin()
	for key, value := range k.counters.Range {
		storage, c := key.(catalog.OID), value.(*counter)
		if !exists[storage] {
			k.Drop(dropped, storage)
		} else if c.covered > 0 {
			k.log(storage, c.Position)
		}
	}
	k.Log.WriteUnsynced(dropped)
}
