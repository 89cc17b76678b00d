// Package databases creates, alters and drops databases.
//
// None is dropped while a session is in it. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package databases
