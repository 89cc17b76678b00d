// Package scale times the same work at a usual size and at ten times that, to
// show that cost grows no faster than the work. It holds only a benchmark.
//
// This package is part of the engine's inside and has no stable API.
package scale
