// Package viewstate keeps the state of incremental views, as ordered keys and values
// in the commit log.
//
// A transaction's changes gather in memory and join its commit. If they outgrow
// memory they go to the log early, with records that undo them unless it commits.
// A view has one writer at a time, and nothing else reads its state.
//
// This package is part of the engine's inside and has no stable API.
package viewstate

import (
	"encoding/binary"
	"errors"
	"time"

	"github.com/gpgo/gpgo/storage/logdb"
)

// The first byte of this package's keys in the log, which docs/storage-format.md describes.
const (
	undoPrefix  = 'u' // generation and number
	statePrefix = 'v' // generation and the view's own key

	// FirstPrefix is the least of them.
	FirstPrefix = undoPrefix
)

var be = binary.BigEndian

func generationKey(prefix byte, generation uint64) []byte {
	return be.AppendUint64([]byte{prefix}, generation)
}

const generationKeyLen = 9

// keysOf encloses a generation's keys of one kind.
func keysOf(prefix byte, generation uint64) (from, to []byte) {
	return generationKey(prefix, generation), generationKey(prefix, generation+1)
}

// Info describes the committed state of an incremental view.
type Info struct {
	// Generation prefixes the state's keys. A rebuild makes a new one, which its commit switches to.
	Generation uint64 `json:"generation"`
	// Fingerprint identifies the operators that wrote it.
	Fingerprint uint64 `json:"fingerprint"`
	// Bytes counts its keys and values.
	Bytes int64 `json:"bytes"`
	// Builds counts the commits that have made it from all its sources' rows.
	Builds int64 `json:"builds"`
	// Commits and MaintenanceTime count the commits that have maintained it, and the time that took.
	Commits         int64         `json:"commits"`
	MaintenanceTime time.Duration `json:"upkeep"`
}

// State is one view's state, being changed by the transaction that holds its maintenance lock.
type State struct {
	Info
	keeper *Keeper
	// replaced is the generation that a fresh one takes the place of, if any.
	fresh    bool
	replaced uint64

	pending logdb.Batch // indexed, so that cursors read through it
	undo    logdb.Batch
	undos   uint64
	spilled bool
	cursors []*Cursor
}

// Open returns a view's state, which the caller must Close.
func (k *Keeper) Open(info Info) *State {
	return &State{Info: info, keeper: k, pending: logdb.Batch{Batch: k.Log.NewIndexedBatch()}, undo: k.Log.Begin()}
}

// StartAfresh switches a state that was just opened to an empty generation.
func (v *State) StartAfresh(generation, fingerprint uint64) {
	v.fresh = true
	v.replaced = v.Generation
	v.Generation = generation
	v.Fingerprint = fingerprint
	v.Bytes = 0
	v.Builds++
}

// Fresh reports whether the state started empty, so the view must be built from all its sources' rows.
func (v *State) Fresh() bool { return v.fresh }

func putOrRemove(b logdb.Batch, key, value []byte) {
	if len(value) == 0 {
		b.Remove(key)
	} else {
		b.Put(key, value)
	}
}

func encodeUndo(key, old []byte) []byte {
	record := binary.AppendUvarint(nil, uint64(len(key)))
	record = append(record, key...)
	return append(record, old...)
}

func decodeUndo(record []byte) (key, old []byte) {
	keyLen, size := binary.Uvarint(record)
	record = record[size:]
	return record[:keyLen], record[keyLen:]
}

// replace changes the value of a key of the log.
func (v *State) replace(stored, old, value []byte) error {
	// A fresh generation needs no undo records, since it can be dropped whole.
	if !v.fresh {
		v.undos++
		undoKey := be.AppendUint64(generationKey(undoPrefix, v.Generation), v.undos)
		v.undo.Put(undoKey, encodeUndo(stored, old))
	}
	if len(old) > 0 {
		v.Bytes -= int64(len(stored) - generationKeyLen + len(old))
	}
	if len(value) > 0 {
		v.Bytes += int64(len(stored) - generationKeyLen + len(value))
	}
	putOrRemove(v.pending, stored, value)
	if int64(v.pending.Len()+v.undo.Len()) < v.keeper.BatchBytes {
		return nil
	}
	return v.spill()
}

// spill writes the pending changes to the log before their commit, in one batch with their undo records.
func (v *State) spill() error {
	if err := v.keeper.CheckSpace(4 * int64(v.pending.Len())); err != nil {
		return err
	}
	if err := errors.Join(v.closeIterators(), v.undo.Apply(v.pending.Batch, nil)); err != nil {
		return err
	}
	v.spilled = true
	v.keeper.Log.WriteUnsynced(v.undo)
	v.pending.Reset()
	v.undo = v.keeper.Log.Begin()
	return nil
}

func (v *State) closeIterators() (err error) {
	for _, c := range v.cursors {
		if c.iterator != nil {
			err = errors.Join(err, c.iterator.Close())
			c.iterator = nil
		}
	}
	return err
}

// CommitIn adds the changes to a commit that can no longer fail, and returns the generation that they replace, or zero.
func (v *State) CommitIn(commit logdb.Batch) (replaced uint64) {
	if err := commit.Apply(v.pending.Batch, nil); err != nil {
		v.keeper.Fatal(err)
	}
	if v.spilled {
		commit.RemoveRange(keysOf(undoPrefix, v.Generation))
	}
	v.spilled = false
	return v.replaced
}

// Close takes back whatever went to the log early and was not committed. In that
// case the transaction still holds the view's maintenance lock.
func (v *State) Close() error {
	closeErr := errors.Join(v.closeIterators(), v.pending.Close(), v.undo.Close())
	switch {
	case !v.spilled:
	case v.fresh:
		v.keeper.abandon(v.Generation)
	default:
		if err := v.keeper.undo(keysOf(undoPrefix, v.Generation)); err != nil {
			v.keeper.Fatal(err)
		}
	}
	return closeErr
}
