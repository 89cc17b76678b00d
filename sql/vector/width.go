package vector

// BatchBytes is about the most that a batch's strings should come to, unless it is a single row.
const BatchBytes = 1 << 20

// length returns the bytes that a copy of row i of a Bytes vector would take.
func (v *Vector) length(i int) int {
	ref := v.Words[i]
	if v.Dict != nil {
		if v.IsNull(i) {
			return 0 // its dictionary may be empty
		}
		ref = v.Dict.Words[ref]
	}
	return int(ref & MaxBytes)
}

// StringBytes estimates what a copy of v's strings would take. It looks at a sample
// of a long vector, so it costs next to nothing.
func (v *Vector) StringBytes() int {
	if v.Kind != Bytes || v.Len() == 0 {
		return 0
	}
	const samples = 64
	stride := v.Len()/samples | 1 // odd, so as not to follow a pattern of the rows
	total := 0
	for i := 0; i < v.Len(); i += stride {
		total += v.length(i)
	}
	return total * stride
}

// StringBytes estimates what a copy of b's strings would take.
func (b *Batch) StringBytes() (total int) {
	for _, v := range b.Columns {
		total += v.StringBytes()
	}
	return total
}

// RowsWithin returns how many rows, from one on, have strings of at most the given bytes. It is at least one.
func (b *Batch) RowsWithin(from, bytes int) int {
	for i := from; i < b.Rows; i++ {
		for _, v := range b.Columns {
			if v.Kind == Bytes {
				bytes -= v.length(i)
			}
		}
		if bytes < 0 {
			return max(i-from, 1)
		}
	}
	return b.Rows - from
}

// RowBytes estimates what a copy of one of b's rows takes on average. It is at least one.
func (b *Batch) RowBytes() int {
	const word = 8
	return 1 + word*len(b.Columns) + b.StringBytes()/max(b.Rows, 1)
}
