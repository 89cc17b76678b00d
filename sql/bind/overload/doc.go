// Package overload finds the function that a call means, among the built-in ones and the
// users', and converts the arguments to its parameters' types. Package function ranks
// the candidates; this one knows which are in sight.
//
// Errors are panics with a *pgerr.Error, except where a caller may try another meaning.
//
// This package is part of the engine's inside and has no stable API.
package overload
