// Package maintenance runs VACUUM, ANALYZE, CLUSTER, REINDEX, CHECKPOINT and LOCK TABLE.
//
// None of them changes a row. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package maintenance
