package memory

import "unsafe"

const hugePage = 2 << 20

// Slice is make for a slice that may be large and read at random. It asks for
// huge pages, which the runtime does not: they take a fraction of the page faults
// and of the misses in address translation.
func Slice[T any](length, capacity int) []T {
	s := make([]T, length, capacity)
	if size := uintptr(capacity) * unsafe.Sizeof(*new(T)); size >= 2*hugePage {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), size)
		skip := -uintptr(unsafe.Pointer(&bytes[0])) % hugePage
		preferHugePages(bytes[skip:][:(size-skip)/hugePage*hugePage])
	}
	return s
}
