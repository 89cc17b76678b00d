// Package format1 holds a data directory of format 1, and tests that it still opens whole.
//
// Neither testdata/data nor testdata/write.sql, which made it, may ever change.
//
// This package is part of the engine's inside and has no stable API.
package format1
