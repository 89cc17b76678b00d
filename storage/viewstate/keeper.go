package viewstate

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/storage/logdb"
)

// Keeper looks after the state of all views: it takes back what was never committed, and frees what was dropped.
type Keeper struct {
	Log *logdb.DB
	// BatchBytes bounds the changes that one State holds in memory.
	BatchBytes int64
	CheckSpace func(bytes int64) error
	// Fatal is called when a state can no longer be put right. It must not return.
	Fatal func(error)

	mu      sync.Mutex
	dropped []uint64
}

// Drop removes a generation with a commit. Once that is durable, NoteDropped should follow.
func Drop(commit logdb.Batch, generation uint64) { commit.RemoveRange(keysOf(statePrefix, generation)) }

// NoteDropped leaves generations for FreeDropped.
func (k *Keeper) NoteDropped(generations ...uint64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.dropped = append(k.dropped, generations...)
}

// FreeDropped cuts dropped generations out of the log's files. Pebble would
// keep their disk space until other writes happened to make it compact them.
func (k *Keeper) FreeDropped(ctx context.Context) (err error) {
	k.mu.Lock()
	dropped := k.dropped
	k.dropped = nil
	k.mu.Unlock()
	for _, generation := range dropped {
		from, to := keysOf(statePrefix, generation)
		bytes, _ := k.Log.EstimateDiskUsage(from, to)
		if int64(bytes) > k.BatchBytes/16 { // less is not worth the flush that it may take
			err = errors.Join(err, k.Log.Excise(ctx, pebble.KeyRange{Start: from, End: to}))
		}
	}
	return err
}

// abandon drops a generation that no commit has named.
func (k *Keeper) abandon(generation uint64) {
	b := k.Log.Begin()
	Drop(b, generation)
	k.Log.WriteUnsynced(b)
	k.NoteDropped(generation)
}

// undo carries out the undo records between two keys, newest first.
func (k *Keeper) undo(from, to []byte) error {
	records, err := k.Log.NewIter(&pebble.IterOptions{LowerBound: from, UpperBound: to})
	if err != nil {
		return err
	}
	b := k.Log.Begin()
	for valid := records.Last(); valid; valid = records.Prev() {
		key, old := decodeUndo(records.Value())
		putOrRemove(b, key, old)
		b.Remove(records.Key())
		if int64(b.Len()) >= k.BatchBytes {
			k.Log.WriteUnsynced(b)
			b = k.Log.Begin()
		}
	}
	k.Log.WriteUnsynced(b)
	return records.Close()
}

// Recover takes back what transactions that never committed wrote early, given the
// generations that commits name. It returns the highest generation that the log had.
func (k *Keeper) Recover(named map[uint64]bool) (highest uint64, _ error) {
	if err := k.undo([]byte{undoPrefix}, []byte{undoPrefix + 1}); err != nil {
		return 0, err
	}
	keys, err := k.Log.NewIter(&pebble.IterOptions{LowerBound: []byte{statePrefix}, UpperBound: generationKey(statePrefix, math.MaxUint64)})
	if err != nil {
		return 0, err
	}
	for valid := keys.First(); valid; valid = keys.SeekGE(generationKey(statePrefix, highest+1)) {
		highest = be.Uint64(keys.Key()[1:generationKeyLen])
		if !named[highest] {
			k.abandon(highest)
		}
	}
	return highest, keys.Close()
}
