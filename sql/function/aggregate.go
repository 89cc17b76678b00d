package function

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Aggregate describes an aggregate overload.
type Aggregate struct {
	New func(*Call) Accumulator
	// State returns the type of the partial state for a call's argument types. It
	// is nil if the aggregate cannot run in two stages; otherwise New returns a Merger.
	State func(args []types.T) types.T
	// Lift, if set, resets out to the partial state that each of the call's Rows would give alone. It is
	// given those with NULL arguments too, and may borrow from them.
	Lift func(c *Call, out *vector.Vector, args []*vector.Vector)
	// NewRetractor is set if incremental views can keep the aggregate as an accumulator.
	NewRetractor func() Retractor
	// Extreme is 1 if the result is the greatest value, and -1 if it is the least.
	Extreme int
	// OrderMatters is set if the result depends on the order of the rows.
	OrderMatters bool
	// OrdersWords is set if it can do without a sort by its last argument, ascending,
	// when that is a word or a numeric. Call.Unordered then says so, and New returns a Hoarder.
	OrdersWords bool
	// FailsOnlyInFinal is set if adding and merging never fail, so that a group
	// which is dropped before its result is taken raises no error.
	FailsOnlyInFinal bool
	// IgnoresDuplicates is set if repeating a row changes nothing, as for min.
	IgnoresDuplicates bool
	// ComparesLast is set if the last argument is a key, whose collation is its own affair. OrdersLast is set too if its order counts.
	ComparesLast, OrdersLast bool
	// WithinGroup marks an ordered-set aggregate. Its arguments are the direct
	// ones and then the one that it is ordered by, and its rows arrive in that order.
	WithinGroup bool
	// NewCounted is an ordered-set aggregate's form for groups of any size. Its rows
	// arrive in order, with one more argument: the number of rows in their group.
	NewCounted func(*Call) Accumulator
}

// Accumulator holds one aggregate's state for many groups, in columns. It
// belongs to one goroutine, and keeps no reference to the vectors that it is given.
type Accumulator interface {
	// Resize sets the number of groups. New ones have seen no rows, so
	// Resize(0) forgets everything.
	Resize(groups int)
	// Add folds row i of args into group groups[i]. If there is only one group,
	// the accumulator may ignore the contents of groups.
	Add(groups []int32, args []*vector.Vector) error
	// Final resets out to the results of the groups in [from, to). It leaves the
	// state as it is, so a window can go on adding.
	Final(from, to int, out *vector.Vector) error
	// Size returns the bytes of memory held, in constant time.
	Size() int64
}

// Merger is an Accumulator whose state can cross a motion or go to a spill file.
type Merger interface {
	Accumulator
	// Partial resets out to the states of the groups in [from, to).
	Partial(from, to int, out *vector.Vector) error
	// Merge folds state i, which may be NULL, into group groups[i].
	Merge(groups []int32, states *vector.Vector) error
}

// Releaser is an Accumulator whose states may grow as rows are added.
type Releaser interface {
	// Release frees the states of the groups in [from, to), which are not used again.
	Release(from, to int)
}

// Hoarder is an Accumulator whose state is nothing but its rows.
type Hoarder interface {
	// GiveBack shows visit all rows so far, as arguments of Add, some of one group at a time.
	GiveBack(visit func(group int, args []*vector.Vector) error) error
}

// Range is the rows in [From, To). It is empty unless From < To.
type Range struct{ From, To int32 }

// ExactFloatRows is the size of a window frame up to which floats are added one by one, as
// in PostgreSQL, so that they round alike.
const ExactFloatRows = 512

// RangeAdder is an Accumulator that may take a range of rows in less time than its length.
type RangeAdder interface {
	// AddRanges folds ranges[g] of args into group g, which has seen no rows. Or it
	// reports false, and must then be Resized to nothing before any further use.
	AddRanges(ranges []Range, args []*vector.Vector) bool
}

// Retractor is an aggregate from which rows can be taken back, leaving no trace.
// Resize, Final and Size are as an Accumulator's. Its saved form is part of the data format.
type Retractor interface {
	Resize(groups int)
	// AddWeighted folds row i of arg, which has no NULLs, into group groups[i] as many
	// times as weights[i] says. A negative weight takes rows back, even ahead of their coming.
	AddWeighted(groups []int32, arg *vector.Vector, weights []int64) error
	// Save appends a group's state.
	Save(dst []byte, group int) []byte
	// AddSaved adds copies of a saved state to a group's.
	AddSaved(group int, saved []byte, copies int64) error
	Final(from, to int, out *vector.Vector) error
	Size() int64
}
