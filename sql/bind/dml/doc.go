// Package dml binds the statements that change tables: INSERT, UPDATE, DELETE, MERGE and
// COPY FROM. Each becomes a logical.Modify over a query that yields the new rows.
//
// It finds the table beneath updatable views, fills in defaults, notes the privileges
// that the change needs, and binds the rules that the rows must keep: generated columns,
// checks, unique and foreign keys, and triggers. The queries and expressions within a
// statement are left to a Queries.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package dml
