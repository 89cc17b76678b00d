package hashindex

// Filter is a Bloom filter of an Index's hashes, a sixth of its size. It lets
// about one in 200 of the other hashes pass.
type Filter []uint64

const rowsPerWord = 4

// Filter summarizes the index as it is.
func (x *Index) Filter() Filter {
	f := make(Filter, x.Len()/rowsPerWord+1)
	for _, e := range x.entries {
		f[scale(e.hash, len(f))] |= pattern(e.hash)
	}
	return f
}

// pattern picks the bits that stand for a hash in its word.
func pattern(hash uint32) uint64 {
	mixed := uint64(hash) * 0x9e3779b97f4a7c15
	return 1<<(mixed>>58) | 1<<(mixed>>52&63) | 1<<(mixed>>46&63) | 1<<(mixed>>40&63) | 1<<(mixed>>34&63)
}

// MayHave is false only if no row has the hash.
func (f Filter) MayHave(hash uint32) bool { return pattern(hash)&^f[scale(hash, len(f))] == 0 }

// Size returns the bytes that the filter takes.
func (f Filter) Size() int64 { return 8 * int64(len(f)) }
