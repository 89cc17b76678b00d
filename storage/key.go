package storage

import (
	"bytes"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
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
	rows := make(keyRows, len(values))
	for i, v := range values {
		rows[i] = v
		if t := k.Types[i].Underlying().Plain(); !vector.IsOwnKey(t) {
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

// hashIndex finds the rows of a part by their key's hash. It has an entry for
// each row, in order, chained from its bucket with the newest first.
type hashIndex struct {
	buckets []int32 // a position plus one, or zero
	entries []indexEntry
}

type indexEntry struct {
	hash uint32
	next int32
}

func (x *hashIndex) Size() int64 { return int64(4*cap(x.buckets) + 8*cap(x.entries)) }

// add indexes the next rows.
func (x *hashIndex) add(hashes []uint32) {
	linked := len(x.entries)
	for _, hash := range hashes {
		x.entries = append(x.entries, indexEntry{hash: hash})
	}
	if len(x.entries) > len(x.buckets) {
		x.buckets, linked = make([]int32, cap(x.entries)+len(x.buckets)), 0
	}
	for i := linked; i < len(x.entries); i++ {
		bucket := x.bucket(x.entries[i].hash)
		x.entries[i].next, *bucket = *bucket, int32(i+1)
	}
}

func (x *hashIndex) bucket(hash uint32) *int32 {
	return &x.buckets[uint64(hash)*uint64(len(x.buckets))>>32]
}

// candidates appends a hit for each of the first rows that has the hash.
func (x *hashIndex) candidates(hits []hit, hash uint32, probe int32, rows int) []hit {
	for at := *x.bucket(hash); at != 0; at = x.entries[at-1].next {
		if x.entries[at-1].hash == hash && int(at) <= rows {
			hits = append(hits, hit{at - 1, probe})
		}
	}
	return hits
}

// unlink takes rows that nobody sees any more off the chain of a hash.
func (x *hashIndex) unlink(hash uint32, gone []uint64) {
	for link := x.bucket(hash); *link != 0; {
		if entry := &x.entries[*link-1]; hasBit(gone, *link-1) {
			*link = entry.next
		} else {
			link = &entry.next
		}
	}
}

// extend indexes a reader's rows, up to all that it has.
func (x *hashIndex) extend(r *reader, key *Key) error {
	if len(x.entries) >= r.Rows() {
		return nil
	}
	return r.each(key.Reads, len(x.entries), r.Rows(), func(reads *vector.Batch) error { return x.addRows(key, reads) })
}

// addRows gives an arbitrary hash to a row whose key is a data exception, such as
// a division by zero. It was deleted before the key was declared, so nobody seeks it.
func (x *hashIndex) addRows(key *Key, reads *vector.Batch) error {
	values, err := key.values(reads)
	switch {
	case err == nil:
		x.add(key.normalize(values).hashes())
		return nil
	case pgerr.From(err).Code[:2] != pgerr.DataException[:2]:
		return err
	case reads.Rows == 1:
		x.add([]uint32{0})
		return nil
	}
	half := vector.NewBatch(len(reads.Columns))
	half.Slice(reads, 0, reads.Rows/2)
	if err := x.addRows(key, half); err != nil {
		return err
	}
	half.Slice(reads, reads.Rows/2, reads.Rows)
	return x.addRows(key, half)
}
