package vector

// CachedBytes is about what stays in the processor's L2 cache.
const CachedBytes = 256 << 10

// Warm brings the strings of the rows in [from, to) into the cache. No branch waits for
// these loads, so their misses overlap, as those of hashing, comparing or copying
// could not. The caller must keep the result, or the compiler may drop them.
func (v *Vector) Warm(from, to int) (sum byte) {
	if v.Dict == nil {
		return warm(v.heap, v.Words[from:to])
	}
	if len(v.heap) <= CachedBytes {
		return 0
	}
	var buffer [overlappedRows]int64
	for ; from < to; from += len(buffer) {
		refs := buffer[:min(len(buffer), to-from)]
		for i := range refs {
			refs[i] = v.Dict.Words[v.Words[from+i]]
		}
		sum += warm(v.heap, refs)
	}
	return sum
}

func warm(heap []byte, refs []int64) (sum byte) {
	if len(heap) <= CachedBytes {
		return 0
	}
	last := len(heap) - 1
	for _, ref := range refs {
		offset, length := Span(ref)
		sum += heap[min(offset, last)] + heap[min(offset+length, last)]
	}
	return sum
}

// WarmRows is Warm for some of a list's elements. The shorter such a loop is, the more of its misses overlap.
func WarmRows(words []int64, rows []int32) (sum int64) {
	for _, row := range rows {
		sum += words[row]
	}
	return sum
}
