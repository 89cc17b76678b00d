// Package lazymap makes a map at its first entry, for the many that never get one.
//
// This package is part of the engine's inside and has no stable API.
package lazymap

// Set sets an entry of a map that may be nil.
func Set[M ~map[K]V, K comparable, V any](m *M, key K, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
