// Package sharing tests a server that many sessions use at once: its memory, queues and groups.
//
// This package is part of the engine's inside and has no stable API.
package sharing
