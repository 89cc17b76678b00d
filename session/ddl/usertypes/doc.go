// Package usertypes defines enums, domains, ranges and composite types.
//
// No change rewrites a stored value: one that would is refused. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package usertypes
