package pattern

import (
	"iter"
	"regexp/syntax"
	"slices"
	"time"
	"unicode"
	"unicode/utf8"
)

// Go's engine takes the first way to match that it finds. PostgreSQL makes the whole match
// as long as it can, or as short if its first quantifier is lazy, and then does the same for
// each part from left to right. For most expressions that comes to the same. It does not
// for (a|ab)(c|bcd)(d*) on "abcd", whose first group is "ab", nor for a*?b* on "bb", which matches nothing.

// dissection finds the ends and the groups of matches in one text.
type dissection struct {
	text     string
	match    Match
	deadline time.Time
	starts   map[ending]map[int]bool
}

// ending is a part that must end at a given place.
type ending struct {
	*part
	to int
}

// dissect returns the first match at or after a byte offset, or nil.
func dissect(whole *part, text string, from, groups int) Match {
	d := dissection{text, slices.Repeat(Match{-1}, 2+2*groups), time.Now().Add(searchLimit), map[ending]map[int]bool{}}
	for start := from; start <= len(text); start++ {
		if start < len(text) && !utf8.RuneStart(text[start]) {
			continue
		}
		for end := range d.preferredEnds(whole, start, len(text)) {
			d.match[0], d.match[1] = start, end
			d.assign(whole, start, end)
			return d.match
		}
	}
	return nil
}

// run yields the places where a program matches, as it reads from one place towards another.
func (d *dissection) run(program *syntax.Prog, from, limit int) iter.Seq[int] {
	if time.Now().After(d.deadline) {
		panic(errTooComplex())
	}
	return func(yield func(int) bool) {
		for at, alive := from, []uint32{uint32(program.Start)}; len(alive) > 0; {
			before, after := around(d.text, at)
			r, step := after, utf8.RuneLen(after)
			if limit < from {
				r, step = before, -utf8.RuneLen(before)
			}
			var matches bool
			alive, matches = advance(program, alive, syntax.EmptyOpContext(asASCII(before), asASCII(after)), r)
			if matches && !yield(at) || at == limit {
				return
			}
			at += step
		}
	}
}

// asASCII lets Go's assertions take any letter as part of a word.
func asASCII(r rune) rune {
	if unicode.IsLetter(r) {
		return 'a'
	}
	return r
}

// preferredEnds yields where p can end, up to a limit, the best first.
func (d *dissection) preferredEnds(p *part, from, limit int) iter.Seq[int] {
	if p.forward == nil {
		p.forward = programOf(p.Regexp)
	}
	ends := d.run(p.forward, from, limit)
	if p.greed == lazy {
		return ends
	}
	all := slices.Collect(ends)
	slices.Reverse(all)
	return slices.Values(all)
}

// fills reports whether p matches just a span. One pass backwards answers for every start.
func (d *dissection) fills(p *part, from, to int) bool {
	key := ending{p, to}
	if d.starts[key] == nil {
		if p.backward == nil {
			p.backward = programOf(reversed(p.Regexp))
		}
		d.starts[key] = map[int]bool{}
		for start := range d.run(p.backward, to, d.match[0]) {
			d.starts[key][start] = true
		}
	}
	return d.starts[key][from]
}

// cut returns where first ends, at least or later, if it and the rest fill a span.
func (d *dissection) cut(first, rest *part, from, least, to int) int {
	for middle := range d.preferredEnds(first, from, to) {
		if middle >= least && d.fills(rest, middle, to) {
			return middle
		}
	}
	return to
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
	case repeats && least == 0: // only the last repetition counts
		for middle := d.cut(first, rest, from, from+1, to); middle < to; middle = d.cut(first, rest, from, from+1, to) {
			if from = middle; rest.Max == 1 {
				break
			}
			_, rest = rest.split()
		}
		d.assign(first, from, to)
	default:
		middle := d.cut(first, rest, from, from, to)
		d.assign(first, from, middle)
		d.assign(rest, middle, to)
	}
}
