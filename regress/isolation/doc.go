// Package isolation tests concurrent transactions with scripted interleavings,
// in the manner of PostgreSQL's isolation tester.
//
// A file in specs/ is scenarios. Each starts with a line "== title" in an empty
// schema, and every further line is "session: SQL". A step that waits for a lock
// is left waiting, and its result is printed after the step that frees it. The
// output in expected/ comes from PostgreSQL, except for files named gpgo_*, which
// record where gpgo is documented to differ.
//
// This package is part of the engine's inside and has no stable API.
package isolation
