// Package sqlsmith runs statements whose right answer nobody knows, and looks for
// crashes, hangs and internal errors: every function on edge values and, with the
// build tag sqlsmith and the program of that name, SQLsmith's random statements.
//
// This package is part of the engine's inside and has no stable API.
package sqlsmith
