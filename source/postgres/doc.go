// Package postgres reads and adds the rows of tables in other PostgreSQL servers, for postgres_fdw.
//
// A Session has one connection for each user mapping, and on it one transaction that follows the local
// one: it has one snapshot, sees its own writes, rolls back to the same savepoints, and commits just before.
//
// A scan is a binary COPY, which keeps its connection busy. Whoever needs the connection meanwhile
// first moves the rest of those rows to a temporary file, so scans never wait for each other's readers.
//
// Values travel as parameters, and only names and types are written into SQL.
//
// This package is part of the engine's inside and has no stable API.
package postgres
