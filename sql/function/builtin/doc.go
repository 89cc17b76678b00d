// Package builtin holds PostgreSQL's functions, operators, casts and
// aggregates. Importing it registers them with package function.
//
// Each file covers one subject. An implementation reports bad input by panicking
// with a *pgerr.Error, which package kernel turns into the call's error.
//
// This package is part of the engine's inside and has no stable API.
package builtin
