// Package lake tests publishing, the REST catalog and the readers of open table formats, through SQL.
// The tests that need other engines run under make test-lake.
//
// This package is part of the engine's inside and has no stable API.
package lake
