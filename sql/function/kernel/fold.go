package kernel

import (
	"unsafe"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Fold describes an aggregate by its state for one group, which starts as the zero S.
type Fold[S any] struct {
	Add   func(s *S, r *Row)
	Final func(s *S, c *function.Call) types.Value
	// Save and Merge, if set, let the aggregate run in two stages.
	Save  func(dst []byte, s *S) []byte
	Merge func(s *S, saved []byte, c *function.Call)
	// AddRows, if set, takes the place of Add, for the rows from one on. S then holds no pointer.
	// It ignores the contents of groups if there is one state.
	AddRows func(states []S, groups []int32, args []*vector.Vector, from int)
	// Size, if set, returns the memory that s points to, in constant time.
	Size func(s *S) int

	OrderMatters, IgnoresDuplicates bool
}

// Overload returns the aggregate under a signature.
func (f Fold[S]) Overload(signature string, traits ...Trait) function.Overload {
	o := Declare(signature, traits...)
	o.Aggregate = &function.Aggregate{
		New:          func(c *function.Call) function.Accumulator { return f.New(c) },
		OrderMatters: f.OrderMatters, IgnoresDuplicates: f.IgnoresDuplicates,
	}
	if f.Save != nil {
		o.Aggregate.State = func([]types.T) types.T { return types.Bytea }
	}
	return o
}

// New returns an accumulator for a call.
func (f Fold[S]) New(c *function.Call) function.Merger {
	accumulator := &folder[S]{fold: f, call: c}
	if f.Size != nil {
		return growingFolder[S]{accumulator}
	}
	return accumulator
}

// growingFolder is a folder whose states point to memory.
type growingFolder[S any] struct{ *folder[S] }

// Release implements function.Releaser.
func (f growingFolder[S]) Release(from, to int) {
	for g := from; g < to; g++ {
		f.held -= f.size(&f.states[g])
	}
	clear(f.states[from:to])
}

type folder[S any] struct {
	fold   Fold[S]
	call   *function.Call
	states []S
	held   int64
}

// Extend returns s with n elements, of which the new ones are zero.
func Extend[T any](s []T, n int) []T {
	if n <= len(s) {
		clear(s[n:])
	} else if n > cap(s) {
		return append(memory.Slice[T](0, max(n, 2*cap(s))), s...)[:n]
	}
	return s[:n]
}

func (f *folder[S]) Resize(groups int) {
	for g := groups; g < len(f.states); g++ {
		f.held -= f.size(&f.states[g])
	}
	f.states = Extend(f.states, groups)
}

func (f *folder[S]) size(s *S) int64 {
	if f.fold.Size == nil {
		return 0
	}
	return int64(f.fold.Size(s))
}

func (f *folder[S]) each(groups []int32, args []*vector.Vector, step func(*S, *Row)) (err error) {
	defer pgerr.Catch(&err)
	mask := interruptMask(args)
	for r := (&Row{Call: f.call, args: args}); r.i < len(groups); r.i++ {
		s := &f.states[min(int(uint32(groups[r.i])), len(f.states)-1)] // a lone group's numbers are arbitrary
		if f.fold.Size == nil {
			step(s, r)
			continue
		}
		if r.i&mask == 0 {
			pgerr.CheckInterrupt(f.call.Ctx)
		}
		before := f.fold.Size(s)
		step(s, r)
		f.held += int64(f.fold.Size(s) - before)
	}
	return nil
}

func (f *folder[S]) Add(groups []int32, args []*vector.Vector) (err error) {
	if f.fold.AddRows == nil {
		return f.each(groups, args, f.fold.Add)
	}
	defer pgerr.Catch(&err)
	f.fold.AddRows(f.states, groups, args, 0)
	return nil
}

// AddRanges implements function.RangeAdder. It leaves any error for Add to raise.
func (f *folder[S]) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	if f.fold.AddRows == nil {
		return false
	}
	done, err := f.addRanges(ranges, args)
	return done && err == nil
}

// addRanges goes on from the state before where a range only grows, and starts any other afresh if it is narrow.
func (f *folder[S]) addRanges(ranges []function.Range, args []*vector.Vector) (done bool, err error) {
	defer pgerr.Catch(&err)
	var groups []int32
	var before function.Range
	for g, r := range ranges {
		pgerr.CheckInterrupt(f.call.Ctx)
		from := r.From
		if before.From < before.To && r.From == before.From && r.To >= before.To {
			f.states[g], from = f.states[g-1], before.To
		} else if r.From < before.To && r.To-r.From > function.ExactFloatRows {
			return false, nil
		}
		groups = vector.Resize(groups, int(max(r.To-from, 0)))
		if len(groups) > 0 {
			f.fold.AddRows(f.states[g:g+1], groups, args, int(from))
		}
		before = r
	}
	return true, nil
}

func (f *folder[S]) Merge(groups []int32, states *vector.Vector) error {
	return f.each(groups, []*vector.Vector{states}, func(s *S, r *Row) {
		if !r.IsNull(0) {
			f.fold.Merge(s, r.Bytes(0), f.call)
		}
	})
}

func (f *folder[S]) Final(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.KindOf(f.call.Result), to-from)
	for r := (Row{out: out}); r.i < to-from; r.i++ {
		if f.fold.Size != nil {
			pgerr.CheckInterrupt(f.call.Ctx)
		}
		r.setValue(f.fold.Final(&f.states[from+r.i], f.call))
	}
	return nil
}

func (f *folder[S]) Partial(from, to int, out *vector.Vector) error {
	out.Reset(vector.Bytes, to-from)
	for i := range to - from {
		out.SetAppended(i, f.fold.Save(out.Heap(), &f.states[from+i]))
	}
	return nil
}

func (f *folder[S]) Size() int64 { return int64(cap(f.states))*int64(unsafe.Sizeof(*new(S))) + f.held }
