// Package sequences defines sequences, those of serial and identity columns too.
//
// Storage keeps the position outside transactions, so RESTART gives a sequence new storage,
// which lets it roll back. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package sequences
