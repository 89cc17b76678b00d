// Package files tests the server and gpgo load on files outside the database: local, in S3, on the web and behind gpfdist.
//
// This package is part of the engine's inside and has no stable API.
package files
