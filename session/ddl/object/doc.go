// Package object is what all DDL is made of: it finds, locks, names and puts the catalog's objects.
//
// A statement locks an object, reads it again, and puts an edited clone into its
// transaction's catalog, so all of it rolls back. An object is put only while everything
// that it needs is locked and known to exist. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package object
