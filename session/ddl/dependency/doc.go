// Package dependency works out what a drop takes with it.
//
// The thing dropped has an Address: an object, a column, or a column's default. Links lead
// from it to whatever needs it. An automatic link, as from a table to its index, is always
// followed; any other, as from a table to a view of it, only under CASCADE. So
//
//	DROP TABLE t
//
// locks t and its indexes, finds the view that reads t, and fails unless CASCADE lets that go too.
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package dependency
