// Package sqlsmith runs the random statements of SQLsmith, which know no right
// answer, and looks for crashes, hangs and internal errors. Its test needs the
// build tag sqlsmith and the program of that name.
//
// This package is part of the engine's inside and has no stable API.
package sqlsmith
