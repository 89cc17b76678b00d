package builtin

import (
	"context"
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/timeslice"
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
	l, growth := s.laneAt(v.Scale), bound(magnitudes)*float64(v.Len())
	if l == nil || growth > 0.99*math.MaxInt64 {
		return false
	}
	l.staysNarrow(growth)
	for g, r := range ranges {
		if r.From < r.To {
			l.add(g, before[r.To]-before[r.From])
		}
	}
	return true
}

func (p *powerSummer) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	return len(p.sums) == 1 && p.count.AddRanges(ranges, args) && p.sums[0].AddRanges(ranges, args)
}

func (a *floatAverager) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	return a.count.AddRanges(ranges, args) && a.sum.AddRanges(ranges, args)
}

// AddRanges adds each range's rows in their order. A difference of floats would round otherwise than PostgreSQL's sum.
func (s *floatSummer) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	floats := args[0].Floats()
	if !sumGrowingRanges(s.sums, ranges, floats) && !sumNarrowRanges(s.ctx, s.sums, ranges, floats) {
		return false
	}
	for g, r := range ranges {
		if s.seen[g] = r.From < r.To; !isFinite(s.sums[g]) {
			return false
		}
	}
	return true
}

// sumGrowingRanges goes on from the sum before, and reports false if a range has lost some rows of that.
func sumGrowingRanges(sums []float64, ranges []function.Range, floats []float64) bool {
	done, sum := function.Range{}, emptyFloatSum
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
		sum = addInOrder(sum, floats[done.To:r.To])
		done, sums[g] = r, sum
	}
	return true
}

// sumNarrowRanges sums each range afresh, and reports false if one is too wide for that, or the statement has ended.
// It takes four at a time, since each addition to one sum must wait for the last.
func sumNarrowRanges(ctx context.Context, sums []float64, ranges []function.Range, floats []float64) bool {
	if slices.ContainsFunc(ranges, func(r function.Range) bool { return r.To-r.From > function.ExactFloatRows }) {
		return false
	}
	rowsOf := func(g int) []float64 {
		if g >= len(ranges) || ranges[g].From >= ranges[g].To {
			return nil
		}
		return floats[ranges[g].From:ranges[g].To]
	}
	turn := timeslice.Follower()
	for g := 0; g < len(ranges); g += 4 {
		if g%vector.BatchRows == 0 {
			turn.Check()
			if ctx.Err() != nil {
				return false
			}
		}
		four := sumFour(rowsOf(g), rowsOf(g+1), rowsOf(g+2), rowsOf(g+3))
		copy(sums[g:], four[:])
	}
	return true
}

func sumFour(a, b, c, d []float64) [4]float64 {
	n := min(len(a), len(b), len(c), len(d))
	p, q, r, s := emptyFloatSum, emptyFloatSum, emptyFloatSum, emptyFloatSum
	for i := range n {
		p += a[i]
		q += b[i]
		r += c[i]
		s += d[i]
	}
	return [4]float64{addInOrder(p, a[n:]), addInOrder(q, b[n:]), addInOrder(r, c[n:]), addInOrder(s, d[n:])}
}

// AddRanges slides over ranges whose ends never fall back.
func (e *extreme) AddRanges(ranges []function.Range, args []*vector.Vector) bool {
	v := args[0]
	if e.general == nil && !e.takesAsWords(v) {
		e.generalize()
	}
	if general := e.general; general != nil {
		v = general.asBytes(v)
		beats := func(a, b int32) bool { return general.beats(v.Bytes(int(a)), v.Bytes(int(b))) }
		return slide(ranges, beats, func(g int, row int32) { general.set(g, v.Bytes(int(row))) })
	}
	words, mask := e.ordered(v), e.mask()
	beats := func(a, b int32) bool { return uint64(words[a])^mask >= uint64(words[b])^mask }
	return slide(ranges, beats, func(g int, row int32) { e.ranks[g], e.seen[g] = uint64(words[row])^mask, true })
}

// slide gives found the best row of each range that has any. It keeps the rows that no later one beats.
func slide(ranges []function.Range, beats func(a, b int32) bool, found func(g int, row int32)) bool {
	var unbeaten []int32
	var done function.Range
	for g, r := range ranges {
		if r.From >= r.To {
			continue
		}
		if r.From < done.From || r.To < done.To {
			return false
		}
		for row := max(done.To, r.From); row < r.To; row++ {
			for len(unbeaten) > 0 && beats(row, unbeaten[len(unbeaten)-1]) {
				unbeaten = unbeaten[:len(unbeaten)-1]
			}
			unbeaten = append(unbeaten, row)
		}
		for unbeaten[0] < r.From {
			unbeaten = unbeaten[1:]
		}
		done = r
		found(g, unbeaten[0])
	}
	return true
}
