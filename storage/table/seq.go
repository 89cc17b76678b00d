package table

import (
	"math"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
)

// The least and the greatest sequence number.
const (
	// Past is before every reader. It replaces numbers that no reader needs.
	Past uint64 = 0
	// Future is after every write.
	Future uint64 = math.MaxUint64
)

// The hidden columns that hold sequence numbers.
const (
	// InsertSeq is the number with which each row was inserted. Any fragment can
	// be asked for it, and the files of a flush or a compaction store it.
	InsertSeq catalog.ColumnID = -100
	// DeleteSeq is the commit that deleted each row of a history file.
	DeleteSeq catalog.ColumnID = -101
)

// instantShift makes a commit's number its instant too. A commit to a keyed
// table skips ahead to the clock, or to the next millisecond if the clock is
// behind, so instants rise strictly and rows need no second number.
const instantShift = 10

// InstantOf returns the instant of a commit to a keyed table.
func InstantOf(commit uint64) keyed.Instant { return keyed.Instant(commit >> instantShift) }

// CommitOf returns the number of the commit at an instant.
func CommitOf(instant keyed.Instant) uint64 { return uint64(instant) << instantShift }
