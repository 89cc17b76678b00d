// Package table holds a table's rows, in files and in memory, and reads and
// writes them. It knows no transactions and no commit log.
//
// A table is a list of fragments, its [Manifest]. A [Fragment] is a Parquet
// [File] or a [Memtable], and the table's committed memtables are its tail.
//
// A row version never moves within its fragment. It is only inserted and marked
// as deleted, each time with a sequence number, and a reader at a number sees
// what happened up to it:
//
//	position  inserted  deleted  at 6     at 8     at 9
//	0         5         9        visible  visible  -
//	1         5         -        visible  visible  visible
//	2         8         -        -        visible  visible
//
// In a committed fragment, sequence numbers are those of commits. In a
// transaction's own fragments they are those of its statements.
//
// Any goroutine may read a fragment while one other changes it.
//
// This package is part of the engine's inside and has no stable API.
package table
