package types

import "time"

// Format holds the session settings that input and output depend on.
type Format struct {
	TimeZone *time.Location
	// Now is the transaction's start, which the inputs 'now' and 'today' name.
	Now time.Time
}

// DefaultFormat returns the settings of a new session.
func DefaultFormat() *Format { return &Format{TimeZone: time.UTC} }
