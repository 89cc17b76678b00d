// Package storage keeps tables: transactions, locks, Parquet files, tails, the
// commit log and the column cache. It knows no plans.
//
// A table is a list of parts, its layout. A part is a Parquet file, or a piece
// of the tail in memory. Rows are only ever added to a part and marked as
// deleted, each with the number of its commit, so a snapshot is a layout and a
// number. Upkeep replaces parts by fresh files, and older snapshots keep the old ones.
//
// A transaction's own writes are parts too, private and stamped by statement.
// It deletes committed rows by id, since upkeep may move them before it commits.
//
// The files, in an order for reading:
//
//   - what a table is: layout, part, memrows, file
//   - reading: snapshot, block, reader, stats; by key: key, probe, index, lookup
//   - writing: txn, writeset, partwriter, placer, unique, edits, deferred, serializable
//   - committing: commit, apply, log, recover
//   - in the background: upkeep, policy, rewrite, cluster, pins
//   - keyed tables: timeline, history, changes, metafield
//   - incremental views: delta, viewstate
//
// What needs to know nothing of transactions is in the packages beneath.
//
// This package is part of the engine's inside and has no stable API.
package storage
