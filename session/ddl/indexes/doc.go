// Package indexes defines indexes. It builds nothing: storage derives its lookups from the rows.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package indexes
