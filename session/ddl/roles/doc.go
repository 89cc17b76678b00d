// Package roles defines roles and their memberships.
//
// A role gives others only the powers that it has itself, and memberships form no cycle.
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package roles
