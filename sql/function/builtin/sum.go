package builtin

import (
	"context"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// summer is the exact sum of integers or numerics. A sum has the greatest scale
// among its group's rows, so each scale has totals of its own.
type summer struct {
	ctx    context.Context
	result types.T
	groups int
	lanes  []*lane
	// others has the sums of the numerics that fit no total or no lane. It is nil
	// until there is one.
	others []otherTotal

	keptGroups []int32
	keptWords  []int64
}

const maxLanes = 4

type otherTotal struct {
	sum  number
	seen bool
}

func (s *summer) Resize(groups int) {
	if s.groups = groups; s.others != nil {
		s.others = kernel.Extend(s.others, groups)
	}
	for _, l := range s.lanes {
		l.resize(groups)
	}
}

func (s *summer) Size() int64 {
	size := int64(unsafe.Sizeof(otherTotal{})) * int64(cap(s.others))
	for _, l := range s.lanes {
		size += l.size()
	}
	return max(size, 16*int64(s.groups)) // a lane may widen at any moment
}

// laneAt returns the totals of a scale, or nil if there are too many scales.
func (s *summer) laneAt(scale int) *lane {
	for _, l := range s.lanes {
		if l.scale == scale {
			return l
		}
	}
	if len(s.lanes) == maxLanes {
		return nil
	}
	l := &lane{scale: scale}
	l.resize(s.groups)
	s.lanes = append(s.lanes, l)
	return l
}

func (s *summer) Add(groups []int32, args []*vector.Vector) error { return s.Merge(groups, args[0]) }

func (s *summer) Merge(groups []int32, v *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	var l *lane
	if v.Kind != vector.Bytes && len(groups) > 0 {
		l = s.laneAt(v.Scale)
	}
	if l == nil {
		for i, g := range groups {
			if !v.IsNull(i) {
				s.addNumber(groupAt(g, s.groups), kernel.NumberAt(v, i))
			}
		}
		return nil
	}
	words := v.Words
	if v.HasNulls() {
		groups, words = s.withoutNulls(groups, v)
	}
	for len(groups) > 0 {
		n := min(len(groups), vector.BatchRows)
		l.addRows(groups[:n], words[:n])
		groups, words = groups[n:], words[n:]
	}
	return nil
}

func (s *summer) withoutNulls(groups []int32, v *vector.Vector) ([]int32, []int64) {
	s.keptGroups = vector.Resize(s.keptGroups, len(groups))
	s.keptWords = vector.Resize(s.keptWords, len(groups))
	keptGroups, keptWords, words := s.keptGroups, s.keptWords, v.Words[:len(groups)]
	kept := 0
	for i, null := range v.Nulls[:len(groups)] {
		keptGroups[kept], keptWords[kept] = groups[i], words[i]
		kept += vector.Bit(!null)
	}
	return keptGroups[:kept], keptWords[:kept]
}

func (s *summer) addNumber(g int, n number) {
	// A total has room for 2^46 coefficients of so many bits.
	const maxBits = 80
	if hi, lo, ok := n.Int128(maxBits); ok {
		if l := s.laneAt(n.Scale()); l != nil {
			l.widened()[g].addWide(hi, lo)
			return
		}
	}
	pgerr.CheckInterrupt(s.ctx)
	s.others = kernel.Extend(s.others, s.groups)
	s.others[g] = otherTotal{s.others[g].sum.Add(n), true}
}

// number returns a group's sum, if it has seen a row.
func (s *summer) number(g int) (sum number, seen bool) {
	if s.others != nil {
		sum, seen = s.others[g].sum, s.others[g].seen
	}
	for _, l := range s.lanes {
		if t := l.total(g); t.hi != 0 && seen {
			sum = sum.Add(decimal.FromInt128(t.hi>>1, t.lo, l.scale))
		} else if t.hi != 0 {
			sum, seen = decimal.FromInt128(t.hi>>1, t.lo, l.scale), true
		}
	}
	return sum, seen
}

func (s *summer) Final(from, to int, out *vector.Vector) (err error) {
	fits := len(s.lanes) == 1 && s.others == nil
	if fits {
		out.Reset(vector.KindOf(s.result), to-from)
		out.Scale = s.lanes[0].scale
		fits = s.lanes[0].read(from, out)
	}
	switch {
	case fits:
		return nil
	case s.lanes == nil && s.others == nil:
		out.Fill(s.result, types.Null, to-from)
		return nil
	case s.result.Rep == types.RepInt:
		return kernel.OutOfRange(s.result)
	}
	return setNumbers(out, from, to, s.number)
}

func setNumbers(out *vector.Vector, from, to int, result func(g int) (_ number, valid bool)) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.Scaled, to-from)
	for i := range to - from {
		if n, valid := result(from + i); valid {
			kernel.SetNumber(out, i, n)
		} else {
			out.SetNull(i)
		}
	}
	return nil
}

func (s *summer) Partial(from, to int, out *vector.Vector) error { return s.Final(from, to, out) }

func exactSum(signature string) overload {
	result := kernel.Declare(signature).Result
	o := twoStage(signature, result, func(c *function.Call) function.Accumulator { return &summer{ctx: c.Ctx, result: result} })
	o.Infallible = true
	o.Aggregate.Lift = liftValues
	return retractingNumbers(o, 1, func(_, sum, _ number) (number, bool) { return sum, true })
}
