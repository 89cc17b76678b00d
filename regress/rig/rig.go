// Package rig starts the servers and connections of tests that use gpgo through SQL.
// Whatever fails here fails the test, and whatever is started ends with it.
//
// This package is part of the engine's inside and has no stable API.
package rig

import (
	"context"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
)

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Scale returns the size of a test under make test, or under make test-long.
func Scale(quick, long int) int {
	if os.Getenv("GPGO_TEST_LONG") != "" {
		return long
	}
	return quick
}

// Start runs a server in the test's own process, and returns its URL.
func Start(t testing.TB, config gpgo.Config) string {
	t.Helper()
	server, err := gpgo.Start(config)
	Must(t, err)
	t.Cleanup(func() { Must(t, server.Close()) })
	return server.URL()
}

// Connect opens a connection.
func Connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	Must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) }) // its server may be gone
	return conn
}
