package storage

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/batchcodec"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/table"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// The first byte of each key in the commit log, which docs/storage-format.md describes.
const (
	countersPrefix = 'a'
	objectPrefix   = 'c' // OID
	viewPrefix     = 'g' // storage OID
	positionPrefix = 'o' // OID
	fragmentPrefix = 'p' // storage OID, fragment id, one of the kinds below, and a number
	timelinePrefix = 't' // storage OID and commit
	// Packages sequence and viewstate have the others.
)

// The kinds of record about a fragment, in the order that recovery meets them.
const (
	fileKind    = 'f' // the number is zero
	rowsKind    = 'r' // it is the position of the first row
	deletesKind = 'x' // it is the commit
)

var be = binary.BigEndian

func oidKey(prefix byte, oid catalog.OID) []byte {
	const longestKey = 1 + 4 + 8 + 1 + 8
	key := append(make([]byte, 0, longestKey), prefix)
	return be.AppendUint32(key, uint32(oid))
}

func oidOfKey(key []byte) catalog.OID { return catalog.OID(be.Uint32(key[1:])) }

func fragmentKey(storage catalog.OID, id uint64, kind byte, number uint64) []byte {
	key := oidKey(fragmentPrefix, storage)
	key = be.AppendUint64(key, id)
	key = append(key, kind)
	return be.AppendUint64(key, number)
}

func decodeFragmentKey(key []byte) (storage catalog.OID, id uint64, kind byte, number uint64) {
	return oidOfKey(key), be.Uint64(key[5:]), key[13], be.Uint64(key[14:])
}

func timelineKey(storage catalog.OID, commit uint64) []byte {
	return be.AppendUint64(oidKey(timelinePrefix, storage), commit)
}

// fileRecord is what the log says of a file.
type fileRecord struct {
	// Commit made the rows, unless the file has a column of commits.
	Commit uint64 `json:"commit"`
	table.Placement
	*datafile.Meta
}

// logBatch collects one commit's records.
type logBatch struct{ logdb.Batch }

func (b logBatch) dropFragment(storage catalog.OID, id uint64) {
	b.RemoveRange(fragmentKey(storage, id, 0, 0), fragmentKey(storage, id+1, 0, 0))
}

func (b logBatch) dropTable(storage catalog.OID) {
	b.RemoveRange(fragmentKey(storage, 0, 0, 0), fragmentKey(storage, math.MaxUint64, 0, 0))
	b.RemoveRange(timelineKey(storage, 0), timelineKey(storage, table.Future))
}

func (b logBatch) dropDeletes(storage catalog.OID, id uint64) {
	b.RemoveRange(fragmentKey(storage, id, deletesKind, 0), fragmentKey(storage, id, deletesKind+1, 0))
}

func (b logBatch) addFile(storage catalog.OID, f *table.Fragment, commit uint64) {
	record := fileRecord{Commit: commit, Placement: f.Placement, Meta: f.File().Meta}
	b.Put(fragmentKey(storage, f.ID, fileKind, 0), marshal(record))
}

func marshal[T fileRecord | viewstate.Info](record T) []byte {
	value, err := json.Marshal(record)
	if err != nil {
		panic(err) // they hold only numbers and bytes
	}
	return value
}

// addRows records rows of the tail: their commit, their columns' ids, and the batch.
func (b logBatch) addRows(storage catalog.OID, id uint64, position int, commit uint64, rows table.TailRows) {
	value := make([]byte, 0, 256)
	value = be.AppendUint64(value, commit)
	value = be.AppendUint16(value, uint16(len(rows.Columns)))
	for _, column := range rows.Columns {
		value = be.AppendUint32(value, uint32(column.ID))
	}
	value = batchcodec.Append(value, rows.Batch)
	b.Put(fragmentKey(storage, id, rowsKind, uint64(position)), value)
}

func decodeRows(value []byte) (commit uint64, rows table.TailRows, _ error) {
	commit = be.Uint64(value)
	rows.Columns = make([]datafile.Column, be.Uint16(value[8:]))
	value = value[10:]
	for i := range rows.Columns {
		rows.Columns[i].ID = catalog.ColumnID(be.Uint32(value))
		value = value[4:]
	}
	rows.Batch = new(vector.Batch)
	return commit, rows, batchcodec.Decode(rows.Batch, value)
}

// addDeletes records rising positions as the gaps between them.
func (b logBatch) addDeletes(storage catalog.OID, id, commit uint64, positions []int32) {
	var value []byte
	previous := int32(0)
	for _, position := range positions {
		value = binary.AppendUvarint(value, uint64(position-previous))
		previous = position
	}
	b.Put(fragmentKey(storage, id, deletesKind, commit), value)
}

func decodeDeletes(value []byte) (positions []int32, _ error) {
	position := int32(0)
	for len(value) > 0 {
		gap, size := binary.Uvarint(value)
		if size <= 0 {
			return nil, errors.New("malformed list of deleted rows")
		}
		value = value[size:]
		position += int32(gap)
		positions = append(positions, position)
	}
	return positions, nil
}

func (b logBatch) addTimelineEntry(storage catalog.OID, commit uint64, e history.Entry) {
	var value []byte
	for _, field := range []int64{e.UnixMicros, e.Inserted, e.Updated, e.Deleted} {
		value = be.AppendUint64(value, uint64(field))
	}
	b.Put(timelineKey(storage, commit), value)
}

// cleanTimeline replaces the entries up to a commit by an empty record, which marks the floor.
func (b logBatch) cleanTimeline(storage catalog.OID, floor uint64) {
	b.RemoveRange(timelineKey(storage, 0), timelineKey(storage, floor))
	b.Put(timelineKey(storage, floor), nil)
}

// restoreTimeline gives a timeline its next record.
func restoreTimeline(timeline *history.Timeline, key, value []byte) {
	commit := be.Uint64(key[5:])
	var fields [4]int64
	if _, err := binary.Decode(value, be, fields[:]); err != nil { // it is the floor's mark
		timeline.Clean(commit)
		return
	}
	timeline.Append(history.Entry{
		Instant:    table.InstantOf(commit),
		UnixMicros: fields[0],
		RowCounts:  history.RowCounts{Inserted: fields[1], Updated: fields[2], Deleted: fields[3]},
	})
}

func (s *Store) encodeCounters(commit uint64) []byte {
	value := be.AppendUint64(make([]byte, 0, 32), commit)
	for _, last := range []int64{s.lastOID.Load(), s.lastRowID.Load(), s.space.LastID.Load()} {
		value = be.AppendUint64(value, uint64(last))
	}
	return value
}

func (s *Store) restoreCounters(value []byte) (commit uint64) {
	s.lastOID.Store(int64(be.Uint64(value[8:])))
	s.lastRowID.Store(int64(be.Uint64(value[16:])))
	s.space.LastID.Store(int64(be.Uint64(value[24:])))
	return be.Uint64(value)
}
