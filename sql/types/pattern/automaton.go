package pattern

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// automaton finds where a fragment matches, by one table lookup for each
// character. It is deterministic, and its states are built as texts reach them.
type automaton struct {
	re       *Regexp
	fragment *fragment
	manner   manner
	states   map[string]*state
	starts   [kinds]*state
}

// manner is how an automaton reads. The zero manner reads forward, and a match must begin where it does.
type manner uint8

const (
	backwards manner = 1 << iota
	anywhere
	manners
)

func (m manner) direction() direction { return direction(m & backwards) }

// state is the points that are alive after some text.
type state struct {
	// matched says that the fragment matched just before the last character, and over that it cannot again.
	matched, over bool
	// absorbs says that every character leads back to the state, as in .*$, and that it has not matched.
	absorbs  bool
	previous kind
	ascii    [utf8.RuneSelf]*state
	atEdge   *state
	others   map[rune]*state
	alive    []point

	// A state that asks about a lookaround takes no character. It leads to
	// one that knows the answer, by whether the lookaround holds.
	asks          *lookaround
	ifHolds, ifNo *state
	known         []answer
}

type answer struct {
	look  *lookaround
	holds bool
}

// edge is the character before a text and after it.
const edge = -1

// stateBytes is about the size of a state, without its lists.
const stateBytes = 1200

func (re *Regexp) automaton(f *fragment, m manner) *automaton {
	if f.automata[m] == nil {
		f.automata[m] = &automaton{re: re, fragment: f, manner: m, states: map[string]*state{}}
		re.automata = append(re.automata, f.automata[m])
	}
	return f.automata[m]
}

// run reads the current text from one place to another. It yields the places that a match reaches,
// as stretches of ASCII in the order of reading, and returns where it stopped.
func (a *automaton) run(at, limit int, yield func(first, last int) bool) int {
	re, text, d, step := a.re, a.re.text, a.manner.direction(), 1
	if d == backward {
		step = -1
	}
	s := a.start(at)
	for {
		from, pause := at, min(max(limit, at-checkInterval), at+checkInterval)
		size := 1
		var next *state
		if s, next, at = skim(s, text, at, pause, step); next == nil {
			if s.absorbs {
				at, from = limit, from+limit-at // at no cost
			}
			var r rune
			r, size = characterAt(text, at, d)
			next = a.follow(s, r, at)
		}
		first := at
		if next == s && size == 1 && at != pause && at != limit {
			at = lastOfLoop(s, text, at, pause, step)
		}
		re.spend(1 + step*(at-from))
		if s = next; s.matched && !yield(first, at) || s.over || at == limit {
			return at
		}
		at += step * size
	}
}

// skim takes known steps on ASCII characters. It stops before one that needs attention, and
// returns that step's result if it is known. Having no calls, it keeps everything in registers.
func skim(s *state, text string, at, limit, step int) (_, next *state, _ int) {
	if step > 0 && !s.matched {
		return skimForward(s, text[:limit], at)
	}
	for ahead := min(step, 0); at != limit && text[at+ahead] < utf8.RuneSelf; at += step {
		if next = s.ascii[text[at+ahead]]; next == nil || next.matched || next.over {
			return s, next, at
		}
		s = next
	}
	return s, nil, at
}

// skimForward is skim for the commonest case. Most steps lead from a state to itself,
// and once the processor expects that, no lookup waits for the one before.
func skimForward(s *state, text string, at int) (_, next *state, _ int) {
	for ; uint(at) < uint(len(text)) && text[at] < utf8.RuneSelf; at++ {
		if next = s.ascii[text[at]]; next == s {
			continue
		}
		if next == nil || next.matched || next.over {
			return s, next, at
		}
		s = next
	}
	return s, nil, at
}

// lastOfLoop returns the last of the places, from one on, whose characters lead from a state to itself.
func lastOfLoop(s *state, text string, at, limit, step int) int {
	ahead := min(step, 0)
	for at += step; at != limit && text[at+ahead] < utf8.RuneSelf && s.ascii[text[at+ahead]] == s; {
		at += step
	}
	return at - step
}

// characterAt returns the character after a place, or before it, and its size.
func characterAt(text string, at int, d direction) (rune, int) {
	switch {
	case d == forward && at < len(text):
		return utf8.DecodeRuneInString(text[at:])
	case d == backward && at > 0:
		return utf8.DecodeLastRuneInString(text[:at])
	}
	return edge, 0
}

// kindOf tells apart no more than the program does, which saves states.
func (p *program) kindOf(r rune) kind {
	switch {
	case r == edge:
		return edgeKind
	case p.usesLines && r == '\n':
		return newlineKind
	case p.usesWords && p.known.has(r) && isWord(r):
		return wordKind
	}
	return otherKind
}

func (a *automaton) start(at int) *state {
	d := a.manner.direction()
	behind, _ := characterAt(a.re.text, at, 1-d)
	previous := a.re.program.kindOf(behind)
	if a.starts[previous] == nil {
		a.starts[previous] = a.stateOf([]point{a.fragment.ends[d]}, previous, false)
	}
	return a.starts[previous]
}

// follow returns the state after a character, which lies at a given place.
func (a *automaton) follow(s *state, r rune, at int) *state {
	for s.asks != nil {
		s = a.afterAnswer(s, a.re.holds(s.asks, at))
	}
	switch {
	case r != edge && s.absorbs:
		return s
	case r == edge:
		if s.atEdge == nil {
			s.atEdge = a.step(s, r)
		}
		return s.atEdge
	case r < utf8.RuneSelf:
		if s.ascii[r] != nil {
			return s.ascii[r]
		}
		next := a.step(s, r)
		if !s.absorbs { // so that skim stops here
			s.ascii[r] = next
		}
		return next
	}
	next := s.others[r]
	if next == nil {
		const entryBytes = 32
		a.re.remember(entryBytes)
		if s.others == nil {
			s.others = map[rune]*state{}
		}
		next = a.step(s, r)
		s.others[r] = next
	}
	return next
}

func (a *automaton) afterAnswer(s *state, holds bool) *state {
	next := &s.ifNo
	if holds {
		next = &s.ifHolds
	}
	if *next == nil {
		*next = a.newState(state{alive: s.alive, previous: s.previous, known: append(slices.Clip(s.known), answer{s.asks, holds})})
	}
	return *next
}

// passes reports whether an arc that takes no character is open, as far as its lookaround goes.
func (s *state) passes(a *arc) bool {
	return a.look == nil || slices.Contains(s.known, answer{a.look, true})
}

func (a *automaton) step(s *state, r rune) *state {
	program, d := &a.re.program, a.manner.direction()
	before, after := s.previous, program.kindOf(r)
	if d == backward {
		before, after = after, before
	}
	var alive []point
	takesAny := !program.usesLines && !program.usesWords && s.known == nil
	matched, work := program.walk(a.fragment, d, s.alive, func(arc *arc) bool {
		if arc.chars == nil {
			return arc.assertion.holds(before, after) && s.passes(arc)
		}
		takesAny = takesAny && arc.chars.isAny()
		if r != edge && arc.chars.contains(r) {
			alive = append(alive, arc.leadsTo[d])
		}
		return false
	})
	a.re.spend(work * pointCost)
	if a.manner&anywhere != 0 {
		alive = append(alive, a.fragment.ends[d])
	}
	slices.Sort(alive)
	next := a.stateOf(slices.Compact(alive), program.kindOf(r), matched)
	if next == s && takesAny && !matched && r != edge {
		s.absorbs = true
	}
	return next
}

func (a *automaton) stateOf(alive []point, previous kind, matched bool) *state {
	key := append(make([]byte, 0, 2+4*len(alive)), byte(previous))
	for _, p := range alive {
		key = binary.LittleEndian.AppendUint32(key, uint32(p))
	}
	if matched {
		key = append(key, 1)
	}
	s := a.states[string(key)]
	if s == nil {
		s = a.newState(state{matched: matched, over: len(alive) == 0, alive: alive, previous: previous})
		a.states[string(key)] = s
	}
	return s
}

// newState completes a state with the first lookaround, if any, on which its next step may depend.
func (a *automaton) newState(s state) *state {
	a.re.remember(stateBytes + 8*len(s.alive) + 16*len(s.known))
	if !a.re.program.hasLookaround {
		return &s
	}
	_, work := a.re.program.walk(a.fragment, a.manner.direction(), s.alive, func(arc *arc) bool {
		isOpen := arc.chars == nil && s.passes(arc)
		if arc.look != nil && !isOpen && s.asks == nil && !slices.Contains(s.known, answer{arc.look, false}) {
			s.asks = arc.look
		}
		return isOpen
	})
	a.re.spend(work * pointCost)
	return &s
}

// remember counts memory that the automata are about to take. Past the limit, they all start afresh.
func (re *Regexp) remember(bytes int) {
	const maxBytes = 1 << 20
	if re.remembered += bytes; re.remembered > maxBytes {
		re.remembered = bytes
		for _, a := range re.automata {
			clear(a.states)
			clear(a.starts[:])
		}
	}
}

// holds answers a lookaround at a place. One pass over the text answers it for all places.
func (re *Regexp) holds(look *lookaround, at int) bool {
	if look.search != re.searches {
		look.search = re.searches
		if look.behind {
			look.matches.fill(re.automaton(&look.body, anywhere), 0, len(re.text))
		} else {
			look.matches.fill(re.automaton(&look.body, anywhere|backwards), len(re.text), 0)
		}
	}
	return look.matches.has(at) != look.negated
}
