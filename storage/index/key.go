package index

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/table"
)

// Key is a way to look rows up: some columns, or values computed from them.
type Key struct {
	// Name is the same for two keys of a table only if they compute the same.
	Name string
	// Owner is the object whose expressions compute the key, or zero if that is just columns.
	Owner catalog.OID
	// Table has the columns of Reads. It is nil for the key of row ids.
	Table *catalog.Table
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
	// Partial says that the last value only marks the rows that have the key, and is NULL for all others.
	Partial bool
	// Across is set for a partition's unique key that no other partition of this table may have either.
	Across *catalog.Table
	// Exclusion is set for the key of an exclusion constraint, which is computed and Partial.
	Exclusion *Exclusion

	// definition tells an Owner's expressions from any others that it could have.
	definition string
}

// Define makes a key of columns that of an object's expressions over them.
func (k *Key) Define(owner catalog.OID, definition string) {
	k.Name += strconv.Itoa(int(owner)) + " " + definition
	k.Owner = owner
	k.definition = definition
}

// In returns the same key of another table in the same tree of partitions.
func (k *Key) In(c *catalog.Catalog, def *catalog.Table) *Key {
	if k.Table == nil || k.Table.OID == def.OID {
		return k
	}
	columns := catalog.MapColumns(k.Table, def)
	if columns == nil && k.Owner == 0 {
		return k
	}
	own := *k
	own.Table = def
	own.Reads = columns.All(k.Reads)
	own.Name = ColumnKey(def, own.Reads...).Name
	if k.Owner == 0 {
		return &own
	}
	owner := k.Owner
	if index := catalog.Get[*catalog.Index](c, owner); index != nil {
		owner = cmp.Or(catalog.RelatedIndex(c, def.OID, index), index).OID
	}
	own.Define(owner, k.definition)
	return &own
}

// ID names the key's index files.
func (k *Key) ID() datadir.IndexID {
	return datadir.IndexID{Owner: k.Owner, Hash: xxh3.HashString(k.Name)}
}

// Width counts the values by which an index is sorted.
func (k *Key) Width() int {
	if k.Exclusion != nil {
		return locationWidth
	}
	return len(k.Types) - vector.Bit(k.Partial)
}

// ColumnKey returns the key that is the given columns.
func ColumnKey(def *catalog.Table, columns ...catalog.ColumnID) *Key {
	key := &Key{Table: def, Reads: columns, Types: table.ColumnTypes(def, columns)}
	var name []byte
	for i, id := range columns {
		name = strconv.AppendInt(name, int64(id), 10)
		name = append(name, ':')
		name = strconv.AppendInt(name, int64(key.Types[i].OID), 10)
		name = append(name, ' ')
	}
	key.Name = string(name)
	return key
}

// RowIDKey is the key of row ids.
var RowIDKey = &Key{Name: "id", Reads: table.RowIDColumn, Types: []types.T{types.Int8}}

// evaluate returns the key for each row of a batch of Reads.
func (k *Key) evaluate(reads *vector.Batch) (keyRows, error) {
	if k.Compute == nil {
		return k.normalize(reads.Columns), nil
	}
	values, err := k.Compute(reads)
	if err != nil {
		return nil, err
	}
	return k.normalize(values), nil
}

// Order returns the rows of a key's values in rising order, with NULLs last. It is stable.
func (k *Key) Order(values []*vector.Vector) []int32 {
	keys := k.normalize(values)
	order := vector.Sequence(nil, values[0].Len())
	slices.SortFunc(order, func(i, j int32) int {
		return cmp.Or(keys.compare(int(i), int(j)), int(i-j))
	})
	return order
}

// keyRows is a key's values in the form in which equal ones have the same bytes.
type keyRows []*vector.Vector

func (k *Key) normalize(values []*vector.Vector) keyRows {
	rows := keyRows(values)
	for i, v := range values {
		if key := inKeyForm(k.Types[i], v); key != v {
			rows = slices.Clone(rows)
			rows[i] = key
		}
	}
	if k.Exclusion != nil {
		return k.Exclusion.locate(values, rows)
	}
	return rows
}

func inKeyForm(t types.T, v *vector.Vector) *vector.Vector {
	t = t.Underlying().Plain()
	if vector.IsOwnKey(t) {
		return v
	}
	return (&vector.Keyer{Type: t}).Keys(v)
}

func (k keyRows) hashes() []uint32 {
	hashes := make([]uint32, k[0].Len())
	for _, v := range k {
		for i, word := range v.Words {
			switch {
			case v.IsNull(i):
				word = 0
			case v.Kind == vector.Bytes:
				word = int64(xxh3.Hash(v.Bytes(i)))
			}
			hashes[i] = uint32(datafile.Mix(uint64(word)+uint64(hashes[i])<<32) >> 32)
		}
	}
	return hashes
}

// equal reports whether row i is row j of other, as far as that has values. NULL equals NULL.
func (k keyRows) equal(i int, other keyRows, j int) bool {
	for column, v := range k[:len(other)] {
		w := other[column]
		switch {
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

// compare orders two rows, with NULLs last.
func (k keyRows) compare(i, j int) (order int) {
	for _, v := range k {
		switch {
		case v.IsNull(i) || v.IsNull(j):
			order = vector.Bit(v.IsNull(i)) - vector.Bit(v.IsNull(j))
		case v.Kind == vector.Bytes:
			order = bytes.Compare(v.Bytes(i), v.Bytes(j))
		default:
			order = cmp.Compare(v.Words[i], v.Words[j])
		}
		if order != 0 {
			break
		}
	}
	return order
}
