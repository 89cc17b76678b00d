package executor

import (
	"bytes"
	"cmp"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyReader takes some columns from batches, in key form.
type keyReader struct {
	*picker
	keyers *hashtable.Keyers
}

func (w *worker) newKeyReader(columns outputColumns, keys []logical.ColumnID) keyReader {
	return keyReader{newPicker(columns, keys), hashtable.NewKeyers(w.typesOf(keys))}
}

func (k keyReader) keys(b *vector.Batch) []*vector.Vector { return k.keyers.Keys(k.pick(b).Columns) }

// compareKeys orders two non-NULL values in key form.
func compareKeys(a *vector.Vector, i int, b *vector.Vector, j int) int {
	if a.Kind == vector.Bytes {
		return bytes.Compare(a.Bytes(i), b.Bytes(j))
	}
	return cmp.Compare(a.Words[i], b.Words[j])
}

// compareRows orders two rows of keys in key form.
func compareRows(order []logical.SortKey, a []*vector.Vector, i int, b []*vector.Vector, j int) int {
	for k, key := range order {
		var c int
		reversed := key.Desc
		if aNull, bNull := a[k].IsNull(i), b[k].IsNull(j); aNull || bNull {
			c = vector.Bit(aNull) - vector.Bit(bNull)
			reversed = key.NullsFirst
		} else {
			c = compareKeys(a[k], i, b[k], j)
		}
		if c != 0 && reversed {
			return -c
		} else if c != 0 {
			return c
		}
	}
	return 0
}

// changes finds the rows of a stream whose keys differ from those of the row before.
type changes struct {
	reader   keyReader
	order    []logical.SortKey
	previous *vector.Batch
	changed  []bool
}

func (w *worker) newChanges(columns outputColumns, keys []logical.ColumnID) *changes {
	return &changes{reader: w.newKeyReader(columns, keys), order: make([]logical.SortKey, len(keys)), previous: vector.NewBatch(len(keys))}
}

func (c *changes) find(b *vector.Batch) []bool {
	keys := c.reader.keys(b)
	c.changed = vector.Resize(c.changed, b.Rows)
	clear(c.changed)
	c.changed[0] = c.previous.Rows == 0 || compareRows(c.order, keys, 0, c.previous.Columns, 0) != 0
	for k, v := range keys {
		changed := c.changed
		words := v.Words[:len(c.changed)]
		if v.Kind != vector.Bytes && v.Nulls == nil {
			for i := 1; i < len(words); i++ {
				changed[i] = vector.Bit(changed[i])|vector.Bit(words[i] != words[i-1]) != 0
			}
			continue
		}
		for i := 1; i < len(words); i++ {
			if !changed[i] && (words[i] != words[i-1] || v.IsNull(i) != v.IsNull(i-1)) {
				changed[i] = compareRows(c.order[k:k+1], keys[k:], i, keys[k:], i-1) != 0
			}
		}
	}
	c.previous.Clear()
	c.previous.Append(&vector.Batch{Columns: keys}, []int32{int32(b.Rows - 1)})
	return c.changed
}
