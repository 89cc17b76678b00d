// Package constraints adds checks, keys and foreign keys to tables.
//
// A key is enforced by a unique index of the same name. The rows that a table already has
// are validated unless the constraint is NOT VALID. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package constraints
