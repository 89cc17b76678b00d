package storage

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Key is a way to look rows up: some columns, or values computed from them.
//
// Nothing is stored for a key. Each part derives an index when it is first
// asked, so an index can be neither stale nor damaged, and costs a write nothing.
type Key struct {
	// Name is the same for two keys of a table only if they compute the same.
	Name  string
	Reads []catalog.ColumnID
	Types []types.T
	// Compute gives the key's values for a batch of Reads. If it is nil they are
	// the columns themselves; otherwise the Key belongs to one goroutine.
	Compute func(*vector.Batch) ([]*vector.Vector, error)
	// FirstIsRead says that Compute leaves the first of Reads as the first value.
	FirstIsRead bool
	// NullsEqual counts the leading values in which NULL equals NULL. A key with a
	// NULL in any other matches nothing.
	NullsEqual int
}

// ColumnKey returns the key that is the given columns.
func ColumnKey(table *catalog.Table, columns ...catalog.ColumnID) *Key {
	key := &Key{Reads: columns, Types: columnTypes(table, columns)}
	var name []byte
	for i, id := range columns {
		name = append(strconv.AppendInt(name, int64(id), 10), ':')
		name = append(strconv.AppendInt(name, int64(key.Types[i].OID), 10), ' ')
	}
	key.Name = string(name)
	return key
}

var rowIDKey = &Key{Name: "id", Reads: []catalog.ColumnID{catalog.RowID}, Types: []types.T{types.Int8}}

func (k *Key) values(reads *vector.Batch) ([]*vector.Vector, error) {
	if k.Compute == nil {
		return reads.Columns, nil
	}
	return k.Compute(reads)
}

// keyRows is a key's values in the form in which equal ones are the same.
type keyRows []*vector.Vector

func (k *Key) normalize(values []*vector.Vector) keyRows {
	rows := keyRows(values)
	for i, v := range values {
		if t := k.Types[i].Underlying().Plain(); !vector.IsOwnKey(t) {
			rows = slices.Clone(rows)
			rows[i] = (&vector.Keyer{Type: t}).Keys(v)
		}
	}
	return rows
}

func (k keyRows) hashes() []uint32 {
	hashes := make([]uint32, k[0].Len())
	for _, v := range k {
		for i, w := range v.Words {
			switch {
			case v.IsNull(i):
				w = 0
			case v.Kind == vector.Bytes:
				w = int64(xxh3.Hash(v.Bytes(i)))
			}
			hashes[i] = uint32(datafile.Mix(uint64(w)+uint64(hashes[i])<<32) >> 32)
		}
	}
	return hashes
}

// equal reports whether row i is row j of other. NULL equals NULL.
func (k keyRows) equal(i int, other keyRows, j int) bool {
	for c, v := range k {
		switch w := other[c]; {
		case v.IsNull(i) || w.IsNull(j):
			if v.IsNull(i) != w.IsNull(j) {
				return false
			}
		case v.Kind == vector.Bytes:
			if !bytes.Equal(v.Bytes(i), w.Bytes(j)) {
				return false
			}
		case v.Words[i] != w.Words[j]:
			return false
		}
	}
	return true
}

func columnTypes(table *catalog.Table, ids []catalog.ColumnID) []types.T {
	list := make([]types.T, len(ids))
	for i, id := range ids {
		list[i] = types.Int8
		if column := table.Column(id); column != nil {
			list[i] = column.Type
		}
	}
	return list
}
