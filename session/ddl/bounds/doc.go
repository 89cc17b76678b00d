// Package bounds reads what a statement says of partitions: their keys, and their bounds in
// PostgreSQL's spelling or Greenplum's. It puts nothing in the catalog.
//
// A bound is evaluated and cast to its key's type here, once. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package bounds
