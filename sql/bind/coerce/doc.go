// Package coerce converts bound expressions between types, by PostgreSQL's rules.
//
// A string literal, a NULL or a parameter starts out untyped, and takes its type from
// the first conversion that is asked of it: in a = '1', the literal is read as a's type,
// and in a = $1 the parameter is inferred to have it. A conversion to a domain includes
// the domain's checks. Equal conversions use the same functions, so that GROUP BY can
// recognise an expression that is written twice.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package coerce
