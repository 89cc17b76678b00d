// Package tables creates, alters, refreshes, empties and rewrites tables and materialized views.
//
// A change that the stored rows cannot follow gives the table new storage and fills that
// by a query, so the old rows stay until the commit. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package tables
