package vector

import "github.com/gpgo/gpgo/internal/simd"

// RowMask is a reusable set of a batch's rows, one bit for each.
type RowMask struct {
	Bits []uint64
	rows []int32
}

// Fill selects all of n rows.
func (m *RowMask) Fill(n int) {
	m.Bits = Resize(m.Bits, simd.MaskWords(n))
	simd.FillMask(m.Bits, n)
}

// Invert selects those of n rows that were not.
func (m *RowMask) Invert(n int) {
	for i, w := range m.Bits {
		m.Bits[i] = ^w
	}
	if n%64 != 0 {
		m.Bits[n/64] &= 1<<(n%64) - 1
	}
}

// Set selects row i or not.
func (m *RowMask) Set(i int, selected bool) {
	m.Bits[i/64] = m.Bits[i/64]&^(1<<(i&63)) | uint64(Bit(selected))<<(i&63)
}

// Remove deselects some rows, which are in order.
func (m *RowMask) Remove(rows []int32) {
	bits := m.Bits
	for i := 0; i < len(rows); {
		// One store for a word leaves the loads nothing to wait for.
		word, removed := rows[i]>>6, uint64(0)
		for ; i < len(rows) && rows[i]>>6 == word; i++ {
			removed |= 1 << (rows[i] & 63)
		}
		bits[word] &^= removed
	}
}

// Rows lists the selected rows, plus base. The list is never nil, and is the
// caller's to change until the next call.
func (m *RowMask) Rows(base int) []int32 {
	if len(m.Bits) == 0 {
		return []int32{}
	}
	m.rows = simd.Rows(m.rows, m.Bits, int32(base))
	return m.rows
}

// NotNull lists those of n rows where none of the vectors is NULL.
func (m *RowMask) NotNull(vectors []*Vector, n int) []int32 {
	m.Fill(n)
	for _, v := range vectors {
		KeepNotNull(m.Bits, v.Nulls)
	}
	return m.Rows(0)
}

// AddNulls makes the marked rows NULL too. The mask may be nil.
func (v *Vector) AddNulls(nulls []bool) {
	switch {
	case nulls == nil:
	case v.Nulls == nil:
		copy(v.NullMask(), nulls)
	default:
		own := v.Nulls[:len(nulls)]
		for i, null := range nulls {
			own[i] = Bit(own[i])|Bit(null) != 0
		}
	}
}
