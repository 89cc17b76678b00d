package catalog

import "github.com/gpgo/gpgo/sql/types"

// Sequence is a number generator's definition. Storage keeps its position,
// outside transactions.
type Sequence struct {
	Header
	Type      types.T `json:"type"`
	Start     int64   `json:"start"`
	Increment int64   `json:"increment"`
	Min       int64   `json:"min"`
	Max       int64   `json:"max"`
	Cache     int64   `json:"cache"`
	Cycle     bool    `json:"cycle,omitempty"`
	// Unlogged is kept to be shown; it changes nothing.
	Unlogged bool `json:"unlogged,omitempty"`
	// Storage names the position, and starts as the OID. With a fresh OID here the
	// next value is Restart, or Start if that is nil, unless the change rolls back.
	Storage OID    `json:"storage"`
	Restart *int64 `json:"restart,omitempty"`
}

// Kind implements Object.
func (*Sequence) Kind() Kind { return KindSequence }
