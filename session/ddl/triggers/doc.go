// Package triggers runs CREATE TRIGGER, and the actions of ALTER TABLE that enable and disable triggers.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package triggers
