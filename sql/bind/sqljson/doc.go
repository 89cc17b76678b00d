// Package sqljson binds the standard's JSON syntax, such as JSON_OBJECT, JSON_VALUE and
// JSON_TABLE, as calls of internal functions whose names start with "SQL/JSON".
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package sqljson
