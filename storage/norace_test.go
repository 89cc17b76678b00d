//go:build !race

package storage

const raceSlowdown = 1
