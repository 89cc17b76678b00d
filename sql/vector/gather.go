package vector

// Gather makes v the given rows of src. It copies no byte strings, so v lasts
// only as long as src does.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.resetLike(src, len(rows))
	gather(v.Words, src.Words, rows)
	if src.Nulls != nil {
		gather(v.NullMask(), src.Nulls, rows)
	}
}

// GatherNotNull is Gather for rows of which none is NULL.
func (v *Vector) GatherNotNull(src *Vector, rows []int32) {
	v.resetLike(src, len(rows))
	gather(v.Words, src.Words, rows)
}

// GatherPadded is Gather where a negative row stands for NULL.
func (v *Vector) GatherPadded(src *Vector, rows []int32) {
	v.resetLike(src, len(rows))
	words, from, nulls := v.Words[:len(rows)], src.Words, src.Nulls
	for i, row := range rows {
		if row < 0 || nulls != nil && nulls[row] {
			v.SetNull(i)
		} else {
			words[i] = from[row]
		}
	}
}

// Slice makes v the rows of src in [from, to), lasting as long as src does.
func (v *Vector) Slice(src *Vector, from, to int) {
	v.resetLike(src, to-from)
	copy(v.Words, src.Words[from:to])
	if src.Nulls != nil {
		copy(v.NullMask(), src.Nulls[from:to])
	}
}

func (v *Vector) resetLike(src *Vector, n int) {
	v.Reset(src.Kind, n)
	v.Scale, v.Dict = src.Scale, src.Dict
	if src.Kind == Bytes {
		v.Borrow(src.heap)
	}
}

func gather[T any](dst, src []T, rows []int32) {
	dst = dst[:len(rows)]
	for i, row := range rows {
		dst[i] = src[row]
	}
}

// Sequence returns the row numbers 0 to n-1 in buf.
func Sequence(buf []int32, n int) []int32 {
	buf = Resize(buf, n)
	for i := range buf {
		buf[i] = int32(i)
	}
	return buf
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// GatherCoded is Gather from a vector that will never change again. Byte strings
// come as codes into it, so work on them can be done once for each row of src.
func (v *Vector) GatherCoded(src *Vector, rows []int32) {
	if src.Kind != Bytes || src.Dict != nil {
		v.Gather(src, rows)
		return
	}
	v.Reset(Bytes, len(rows))
	v.SetDict(src)
	for i, row := range rows {
		v.Words[i] = int64(row)
	}
	if src.Nulls != nil {
		gather(v.NullMask(), src.Nulls, rows)
	}
}
