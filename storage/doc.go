// Package storage runs transactions over tables, and commits them to one log. It knows no plans.
//
// A table is a manifest of fragments, whose rows are only ever inserted and marked
// as deleted, each time with the number of a commit. So a [Snapshot] is just the
// manifests and a number. A compaction replaces fragments by fresh files, and
// older snapshots keep the old ones.
//
// A transaction's own writes are private fragments, numbered by its statements.
// It deletes committed rows by id, since a compaction may move them before it commits.
//
// The files, in an order for reading:
//
//   - the store: store, state, pins
//   - reading: snapshot, committed, block, lookup, stats
//   - writing: txn, writeset, unique, edits, deferred, serializable, sequence
//   - committing: commit, which explains the protocol, then apply, log, recover
//   - in the background: background, compaction, indexes
//   - backups: backup, log_copy, archiver, archive_spool, restore
//   - partitioned tables: partitions
//   - keyed tables: timeline
//   - incremental views: delta, viewstate
//
// What needs to know nothing of transactions is in the packages beneath:
//
//   - table: fragments and manifests, their readers and writers
//   - index: lookups by key and by range in fragments, over table and indexfile
//   - compact: what to compact, and the copying, over table and index
//   - archive: backups and commits in a folder or in S3
//   - history: a keyed table's past, over table
//
// This package is part of the engine's inside and has no stable API.
package storage
