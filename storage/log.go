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
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// The first byte of each key in the commit log, which docs/storage-format.md describes.
const (
	countersPrefix = 'a'
	objectPrefix   = 'c' // OID
	viewPrefix     = 'g' // storage OID
	partPrefix     = 'p' // storage OID, part, and one of the kinds below
	timelinePrefix = 't' // storage OID and commit
	// Packages sequence and viewstate have the others.
)

// The kinds of record about a part, in the order that recovery meets them.
const (
	fileKind    = 'f'
	rowsKind    = 'r' // position of the first row
	deletedKind = 'x' // commit
)

var be = binary.BigEndian

func oidKey(prefix byte, oid catalog.OID) []byte {
	return be.AppendUint32(append(make([]byte, 0, 22), prefix), uint32(oid))
}

func partKey(storage catalog.OID, part uint64, kind byte, number uint64) []byte {
	return be.AppendUint64(append(be.AppendUint64(oidKey(partPrefix, storage), part), kind), number)
}

// fileRecord is what the log says of a file.
type fileRecord struct {
	// Commit made the rows, unless the file has a column of commits.
	Commit uint64 `json:"commit"`
	placement
	*datafile.Meta
}

// logBatch collects one commit's records.
type logBatch struct{ logdb.Batch }

func (b logBatch) dropPart(storage catalog.OID, part uint64) {
	b.RemoveRange(partKey(storage, part, 0, 0), partKey(storage, part+1, 0, 0))
}

func (b logBatch) dropTable(storage catalog.OID) {
	b.RemoveRange(partKey(storage, 0, 0, 0), partKey(storage, math.MaxUint64, 0, 0))
	b.RemoveRange(timelineKey(storage, 0), timelineKey(storage, future))
}

func (b logBatch) dropDeletions(storage catalog.OID, part uint64) {
	b.RemoveRange(partKey(storage, part, deletedKind, 0), partKey(storage, part, deletedKind+1, 0))
}

func (b logBatch) addFile(storage catalog.OID, p *part, commit uint64) {
	b.Put(partKey(storage, p.id, fileKind, 0), marshal(fileRecord{commit, p.placement, p.file.Load().Meta}))
}

func marshal[T fileRecord | viewstate.Info](record T) []byte {
	value, err := json.Marshal(record)
	if err != nil {
		panic(err) // they hold only numbers and bytes
	}
	return value
}

// addRows records rows of the tail: their commit, their columns' ids, and the batch.
func (b logBatch) addRows(storage catalog.OID, part uint64, position int, commit uint64, rows tailRows) {
	value := be.AppendUint16(be.AppendUint64(make([]byte, 0, 256), commit), uint16(len(rows.columns)))
	for _, column := range rows.columns {
		value = be.AppendUint32(value, uint32(column.ID))
	}
	b.Put(partKey(storage, part, rowsKind, uint64(position)), batchcodec.Append(value, rows.batch))
}

func decodeRows(value []byte) (commit uint64, rows tailRows, _ error) {
	commit, rows.columns = be.Uint64(value), make([]datafile.Column, be.Uint16(value[8:]))
	value = value[10:]
	for i := range rows.columns {
		rows.columns[i].ID, value = catalog.ColumnID(be.Uint32(value)), value[4:]
	}
	rows.batch = new(vector.Batch)
	return commit, rows, batchcodec.Decode(rows.batch, value)
}

// addDeletions records rising positions as the gaps between them.
func (b logBatch) addDeletions(storage catalog.OID, part, commit uint64, positions []int32) {
	var value []byte
	previous := int32(0)
	for _, position := range positions {
		value, previous = binary.AppendUvarint(value, uint64(position-previous)), position
	}
	b.Put(partKey(storage, part, deletedKind, commit), value)
}

func decodeDeletions(value []byte) (positions []int32, _ error) {
	for position := int32(0); len(value) > 0; {
		gap, n := binary.Uvarint(value)
		if n <= 0 {
			return nil, errors.New("malformed list of deleted rows")
		}
		position += int32(gap)
		positions, value = append(positions, position), value[n:]
	}
	return positions, nil
}

func (s *Store) encodeCounters(commit uint64) []byte {
	value := be.AppendUint64(make([]byte, 0, 32), commit)
	for _, last := range []int64{s.lastOID.Load(), s.lastRowID.Load(), s.lastPart.Load()} {
		value = be.AppendUint64(value, uint64(last))
	}
	return value
}

func (s *Store) decodeCounters(value []byte) (commit uint64) {
	s.lastOID.Store(int64(be.Uint64(value[8:])))
	s.lastRowID.Store(int64(be.Uint64(value[16:])))
	s.lastPart.Store(int64(be.Uint64(value[24:])))
	return be.Uint64(value)
}
