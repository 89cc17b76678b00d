// Package stats keeps what statements have cost: totals for each shape, a history of recent
// and slow ones with their plans, how far the running ones are, and samples of the last hour.
//
// All of it is in memory, within bounds that follow the server's limit, and ends with the
// server. It checks no privileges: SQL reaches it only through package guard.
//
// This package is part of the engine's inside and has no stable API.
package stats
