// Package views defines plain views. Materialized ones are tables.
//
// A view that is replaced keeps its OID and its columns, so what reads it still binds.
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package views
