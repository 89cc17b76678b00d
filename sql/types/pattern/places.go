package pattern

import "slices"

// places is a set of byte offsets within a span of the text.
type places struct {
	from int
	bits []uint64
}

// fill makes it the places that an automaton's matches reach.
func (p *places) fill(a *automaton, at, limit int) {
	p.from = min(at, limit)
	words := (max(at, limit)-p.from)/64 + 1
	p.bits = slices.Grow(p.bits[:0], words)[:words]
	clear(p.bits)
	a.re.spend(words)
	a.run(at, limit, func(first, last int) bool {
		for i := uint(min(first, last) - p.from); i <= uint(max(first, last)-p.from); i++ {
			p.bits[i/64] |= 1 << (i % 64)
		}
		return true
	})
}

// has takes nil for the set of all places.
func (p *places) has(at int) bool {
	if p == nil {
		return true
	}
	i := uint(at - p.from)
	return p.bits[i/64]>>(i%64)&1 != 0
}

// placesOf returns the places that a fragment's matches reach. The caller gives them back to release.
func (re *Regexp) placesOf(f *fragment, m manner, at, limit int) *places {
	var p *places
	if last := len(re.spare) - 1; last >= 0 {
		p, re.spare = re.spare[last], re.spare[:last]
	} else {
		p = new(places)
	}
	p.fill(re.automaton(f, m), at, limit)
	return p
}

func (re *Regexp) release(p *places) { re.spare = append(re.spare, p) }
