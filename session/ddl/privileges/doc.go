// Package privileges runs GRANT and REVOKE on objects, and ALTER DEFAULT PRIVILEGES.
//
// No grant outlives the grant option that it was made under. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package privileges
