// Package replication tests subscriptions against a PostgreSQL of its own, whose programs are in PG_BIN.
//
// This package is part of the engine's inside and has no stable API.
package replication
