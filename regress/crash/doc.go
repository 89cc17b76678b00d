// Package crash kills the real server while it works, and checks what it kept.
//
// This package is part of the engine's inside and has no stable API.
package crash
