// Package keyed tests keyed tables through SQL against a plain model, and has their benchmarks.
//
// This package is part of the engine's inside and has no stable API.
package keyed
