// Package functions defines users' functions.
//
// A function that is replaced keeps its OID, its result and its parameters' names, so its
// callers still bind. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package functions
