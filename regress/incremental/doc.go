// Package incremental tests that incremental views equal their queries, and has their benchmarks.
//
// This package is part of the engine's inside and has no stable API.
package incremental
