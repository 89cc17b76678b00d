// Package sliceutil has the two operations on slices that package slices lacks.
//
// This package is part of the engine's inside and has no stable API.
package sliceutil

// Map returns f of each item.
func Map[A, B any](s []A, f func(A) B) []B {
	mapped := make([]B, len(s))
	for i, a := range s {
		mapped[i] = f(a)
	}
	return mapped
}

// Partition splits s into the items that match and the rest.
func Partition[T any](s []T, match func(T) bool) (matching, rest []T) {
	for _, item := range s {
		if match(item) {
			matching = append(matching, item)
		} else {
			rest = append(rest, item)
		}
	}
	return matching, rest
}
