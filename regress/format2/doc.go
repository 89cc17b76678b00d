// Package format2 holds a data directory and an archive of format 2, and tests that they still open whole.
//
// The directory was written by format 1's script and then by testdata/write.sql, and the archive by testdata/archive.sql.
// None of these may ever change, and testdata/fields.txt may only grow.
//
// This package is part of the engine's inside and has no stable API.
package format2
