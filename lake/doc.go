// Package lake keeps published tables as Apache Iceberg or Hudi tables, in a folder or on S3.
//
// A published table is a mirror of the table's fragments. Each has files of its own there, so the work of
// publishing is that of the fragments which have come, grown, lost rows or gone, and gpgo's compaction is the mirror's.
// A file's name says which fragment it is of: the mirror is its own record, and a restart reads it back.
//
// These hold at every moment:
//
//   - A snapshot is the table at one durable commit, which is read without a lock.
//   - Its files are all written before the one that shows it, and never change.
//   - Versions are numbered, and each is made only if none has its number. It holds a token that the
//     data directory has noted first. So of two servers, even a server and its copy, only one goes on.
//   - A file is removed only after this server has made a version without it, and only if gpgo has named it.
//
// After any failure the mirror is read again, and what the failure left behind goes with the next version.
//
// This package is part of the engine's inside and has no stable API.
package lake
