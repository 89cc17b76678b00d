// Package clients takes real PostgreSQL clients through a user's work, against
// the gpgo binary and against PostgreSQL. Its tests need the clients tag; run
// them with make test-clients.
//
// This package is part of the engine's inside and has no stable API.
package clients
