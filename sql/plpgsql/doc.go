// Package plpgsql parses the bodies of PL/pgSQL routines. Package session/plpgsql runs them.
//
// The parser reads PostgreSQL's own tokens, and hands each embedded query and expression to
// package parse. It resolves variables and labels, but knows no catalog: types stay as they
// were written, so a Program outlives any change to them. Nothing changes a Program once it is parsed.
//
// Inside the package, errors are panics with a *pgerr.Error, which Parse catches.
//
// This package is part of the engine's inside and has no stable API.
package plpgsql
