//go:build race

package storage

// raceSlowdown shortens the longest tests, which the race detector makes ten times slower.
const raceSlowdown = 4
