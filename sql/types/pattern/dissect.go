package pattern

import (
	"regexp/syntax"
	"slices"
	"time"
)

// PostgreSQL makes the whole match as long as it can, or as short if its first quantifier is
// lazy, and then does the same for each part from left to right. For most expressions that is
// also the first way to match that backtracking finds. It is not for (a|ab)(c|bcd)(d*) on
// "abcd", whose first group is "ab", nor for a*?b* on "bb", which matches nothing.

// dissection finds the ends and the groups of matches. It keeps its buffers from one to the next.
type dissection struct {
	text  string
	match Match
	// cuts marks, from the start of the match, where the rest of the span at hand can begin.
	cuts []bool
}

// startsOf marks the places at or after a byte offset where a match starts. One pass backwards finds them all.
func startsOf(whole *part, text string, from int) []bool {
	starts := make([]bool, len(text)+1)
	whole.automaton(backward|anywhere).run(text, len(text), from, func(at int) bool { starts[at] = true; return true })
	return starts
}

// matchAt returns the match that is known to start at a place.
func (d *dissection) matchAt(whole *part, text string, start, groups int) Match {
	d.text, d.match = text, d.match.blank(groups)
	end := start
	whole.automaton(0).run(text, start, len(text), func(at int) bool { end = at; return whole.greed != lazy })
	d.match[0], d.match[1] = start, end
	d.cuts = slices.Grow(d.cuts[:0], end-start+1)[:end-start+1]
	d.assign(whole, start, end)
	return d.match
}

// fills reports whether p matches just a span.
func (d *dissection) fills(p *part, from, to int) (fills bool) {
	p.automaton(0).run(d.text, from, to, func(at int) bool { fills = at == to; return true })
	return fills
}

// onlyEnd returns where p ends within a span, if it has no choice.
func (d *dissection) onlyEnd(p *part, from, to int) (end int, isOnly bool) {
	ends := 0
	p.automaton(0).run(d.text, from, to, func(at int) bool { end, ends = at, ends+1; return ends < 2 })
	return end, ends == 1
}

// markCuts notes the places in a span from which rest fills it to its end.
func (d *dissection) markCuts(rest *part, from, to int) {
	cuts := d.cuts[from-d.match[0] : to-d.match[0]+1]
	clear(cuts)
	rest.automaton(backward).run(d.text, to, from, func(at int) bool { cuts[at-from] = true; return true })
}

// cut returns the marked place, at least or later, where first prefers to end.
func (d *dissection) cut(first *part, from, least, to int) int {
	middle := to
	first.automaton(0).run(d.text, from, to, func(at int) bool {
		if at < least || !d.cuts[at-d.match[0]] {
			return true
		}
		middle = at
		return first.greed != lazy
	})
	return middle
}

// assign sets the groups within p, which matches just the given span.
func (d *dissection) assign(p *part, from, to int) {
	if !p.hasGroups {
		return
	}
	first, rest := p.split()
	switch least, most, repeats := bounds(p.Regexp); {
	case p.Op == syntax.OpCapture:
		d.match[2*p.Cap], d.match[2*p.Cap+1] = from, to
		d.assign(first, from, to)
	case p.Op == syntax.OpAlternate:
		if !d.fills(first, from, to) {
			first = rest
		}
		d.assign(first, from, to)
	case repeats && least == 0 && from == to:
		if most != 0 && first.greed != lazy && d.fills(first, from, to) {
			d.assign(first, from, to)
		}
	case repeats && most == 1:
		d.assign(first, from, to)
	case repeats && least == 0:
		d.assign(first, d.lastRepetition(first, rest, from, to), to)
	default:
		middle, isOnly := d.onlyEnd(first, from, to)
		if !isOnly {
			d.markCuts(rest, from, to)
			middle = d.cut(first, from, from, to)
		}
		d.assign(first, from, middle)
		d.assign(rest, middle, to)
	}
}

// lastRepetition returns where the last of the repetitions that fill a span begins. It may take quadratic time.
func (d *dissection) lastRepetition(once, rest *part, from, to int) int {
	deadline := time.Now().Add(searchLimit)
	for d.markCuts(rest, from, to); time.Now().Before(deadline); {
		middle := d.cut(once, from, from+1, to)
		if middle == to {
			return from
		}
		if from = middle; rest.Max == 1 {
			return from
		}
		if _, fewer := rest.split(); fewer != rest {
			rest = fewer
			d.markCuts(rest, from, to)
		}
	}
	panic(errTooComplex())
}
