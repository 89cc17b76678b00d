package vector

// Batch is some rows, column by column. It may have rows and no columns.
type Batch struct {
	Rows    int
	Columns []*Vector
}

// NewBatch returns an empty batch that owns its columns.
func NewBatch(columns int) *Batch {
	b := &Batch{Columns: make([]*Vector, columns)}
	vectors := make([]Vector, columns)
	for i := range vectors {
		b.Columns[i] = &vectors[i]
	}
	return b
}

// Clear removes all rows and keeps the buffers.
func (b *Batch) Clear() {
	b.Rows = 0
	for _, v := range b.Columns {
		v.Reset(v.Kind, 0)
	}
}

// Append adds a lasting copy of the given rows of src, or of all if rows is nil.
func (b *Batch) Append(src *Batch, rows []int32) {
	for i, v := range b.Columns {
		v.Append(src.Columns[i], rows)
	}
	if rows == nil {
		b.Rows += src.Rows
	} else {
		b.Rows += len(rows)
	}
}

// Gather makes b the given rows of src, lasting as long as src does.
func (b *Batch) Gather(src *Batch, rows []int32) {
	b.Rows = len(rows)
	for i, v := range b.Columns {
		v.Gather(src.Columns[i], rows)
	}
}

// Slice makes b the rows of src in [from, to), lasting as long as src does.
func (b *Batch) Slice(src *Batch, from, to int) {
	b.Rows = to - from
	for i, v := range b.Columns {
		v.Slice(src.Columns[i], from, to)
	}
}

// Clone returns a lasting copy of b.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(len(b.Columns))
	clone.Append(b, nil)
	return clone
}

// Size returns the bytes of memory that b's columns own.
func (b *Batch) Size() (bytes int64) {
	for _, v := range b.Columns {
		bytes += v.Size()
	}
	return bytes
}

// GrowTo makes room for so many rows in all, of the same size as those that b has.
func (b *Batch) GrowTo(rows int) {
	for _, v := range b.Columns {
		v.GrowTo(rows)
	}
}
