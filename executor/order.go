package executor

import (
	"bytes"
	"cmp"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyReader takes some columns from batches, in key form.
type keyReader struct {
	*picker
	keyers *hashtable.Keyers
}

// ordering is an order of rows with the given columns.
type ordering struct {
	columns  outputColumns
	order    []logical.SortKey
	keyTypes []types.T
}

func (w *worker) newOrdering(columns outputColumns, order []logical.SortKey) ordering {
	return ordering{columns: columns, order: order, keyTypes: w.typesOf(plan.SortColumns(order))}
}

// orderingByPosition is for rows that an operator makes for itself, whose columns
// the plan does not know. They are numbered from zero, and there are no keys yet.
func orderingByPosition(width int) (o ordering) {
	for position := range width {
		o.columns = append(o.columns, logical.ColumnID(position))
	}
	return o
}

// thenBy adds a key, by its position and with the direction of another.
func (o *ordering) thenBy(position int, t types.T, direction logical.SortKey) {
	direction.Column = o.columns[position]
	o.order = append(o.order, direction)
	o.keyTypes = append(o.keyTypes, t)
}

// ascending is a direction for thenBy.
var ascending logical.SortKey

func (o ordering) newKeyReader() keyReader {
	return keyReader{newPicker(o.columns, plan.SortColumns(o.order)), hashtable.NewKeyers(o.keyTypes)}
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
	order := make([]logical.SortKey, len(keys))
	for i, key := range keys {
		order[i].Column = key
	}
	return w.newOrdering(columns, order).newChanges()
}

func (o ordering) newChanges() *changes {
	return &changes{reader: o.newKeyReader(), order: o.order, previous: vector.NewBatch(len(o.order))}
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
