// Package compact moves a table's committed rows into better files. A flush is
// a compaction whose inputs include the tail.
//
// [Pick] says which fragments are worth it. A [Compaction] copies their live
// rows beside the table's writers, and at the end carries over what those have
// deleted meanwhile. No reader can tell: each row keeps its id and the number of
// the commit that inserted it.
//
// The package takes no lock and commits nothing. Its caller does both.
//
// This package is part of the engine's inside and has no stable API.
package compact
