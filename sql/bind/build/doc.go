// Package build makes and takes apart the small logical trees that binding is written in.
//
// Its functions keep no state, check no types and never change their arguments.
//
// This package is part of the engine's inside and has no stable API.
package build
