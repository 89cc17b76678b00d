package catalog

import "github.com/gpgo/gpgo/sql/types"

// Sequence is a number generator's definition. Storage keeps its position,
// outside transactions.
type Sequence struct {
	Header
	Type                              types.T
	Start, Increment, Min, Max, Cache int64
	Cycle                             bool `json:",omitempty"`
	// Storage names the position, and starts as the OID. With a fresh OID here the
	// next value is Restart, or Start if that is nil, unless the change rolls back.
	Storage OID
	Restart *int64 `json:",omitempty"`
}

// Kind implements Object.
func (*Sequence) Kind() Kind { return KindSequence }
