package builtin

import (
	"math"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
)

// These let a window's frame cost the same however wide it is.

func (c *counter) AddRanges(ranges []function.Range, _ []*vector.Vector) bool {
	for g, r := range ranges {
		c.counts[g] = int64(max(r.To-r.From, 0))
	}
	return true
}

// AddRanges takes each sum as the difference of two running ones.
func (s *summer) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	v := args[0]
	if v.Kind == vector.Bytes {
		return false
	}
	s.keptWords = vector.Resize(s.keptWords, v.Len()+1)
	before, magnitudes := s.keptWords, int64(0)
	before[0] = 0
	for i, x := range v.Words {
		before[i+1], magnitudes = before[i]+x, magnitudes|simd.Magnitude(x)
	}
	totals := s.totalsAt(v.Scale)
	if totals == nil || bound(magnitudes)*float64(v.Len()) > 0.99*math.MaxInt64 {
		return false
	}
	for g, r := range ranges {
		if r.From < r.To {
			totals[g].add(before[r.To] - before[r.From])
		}
	}
	return true
}

func (p *powerSummer) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	return len(p.sums) == 1 && p.count.AddRanges(ranges, args) && p.sums[0].AddRanges(ranges, args)
}

// AddRanges goes on from the sum before, so it serves the ranges that only grow. A
// difference of floats would round otherwise than PostgreSQL's sum.
func (s *floatSummer) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	floats, done, sum := args[0].Floats(), function.Range{}, emptyFloatSum
	for g, r := range ranges {
		if r.From >= r.To {
			continue
		}
		if r.From >= done.To {
			done, sum = function.Range{From: r.From, To: r.From}, emptyFloatSum
		}
		if r.From != done.From || r.To < done.To {
			return false
		}
		for _, x := range floats[done.To:r.To] {
			sum += x
		}
		if done, s.sums[g], s.seen[g] = r, sum, true; !isFinite(sum) {
			return false
		}
	}
	return true
}

// AddRanges slides over ranges whose ends never fall back. It keeps the rows that no later one beats.
func (e *extreme) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	if e.general != nil || !e.takesAsWords(args[0]) {
		return false
	}
	words := e.ordered(args[0])
	var unbeaten []int32
	var done function.Range
	first, mask := 0, e.mask()
	for g, r := range ranges {
		if r.From >= r.To {
			continue
		}
		if r.From < done.From || r.To < done.To {
			return false
		}
		for row := max(done.To, r.From); row < r.To; row++ {
			for len(unbeaten) > first && uint64(words[unbeaten[len(unbeaten)-1]])^mask <= uint64(words[row])^mask {
				unbeaten = unbeaten[:len(unbeaten)-1]
			}
			unbeaten = append(unbeaten, row)
		}
		for unbeaten[first] < r.From {
			first++
		}
		done, e.ranks[g], e.seen[g] = r, uint64(words[unbeaten[first]])^mask, true
	}
	return true
}
