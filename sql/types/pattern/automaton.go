package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// automaton finds where an expression matches, by one table lookup for each
// character. Its states are built as texts reach them.
type automaton struct {
	program *syntax.Prog
	manner  manner
	states  map[string]*state
	starts  [len(kinds)]*state
}

// manner is how an automaton reads. The zero manner reads forward, and a match must begin where it does.
type manner uint8

const (
	backward manner = 1 << iota
	anywhere
)

// maxStates bounds an automaton's memory, at about a kilobyte each. Past it, it starts afresh.
const maxStates = 512

// state is the instructions that are alive after some text.
type state struct {
	// matched says that the program matched just before the last character, and over that it cannot again.
	matched, over bool
	ascii         [utf8.RuneSelf]*state
	others        map[rune]*state
	alive         []uint32
	previous      kind
}

// edge is the character before a text and after it.
const edge = -1

// kind is a character as far as assertions can tell them apart. It indexes kinds.
type kind uint8

// kinds has a character of each kind. Go's assertions take only ASCII letters for parts of words.
var kinds = [...]rune{edge, '\n', 'a', ' '}

func kindOf(r rune) kind {
	switch {
	case r == edge:
		return 0
	case r == '\n':
		return 1
	case syntax.IsWordChar(r) || r >= utf8.RuneSelf && unicode.IsLetter(r):
		return 2
	}
	return 3
}

// around returns the characters on both sides of a place.
func around(text string, at int) (before, after rune) {
	if before, after = edge, edge; at > 0 {
		before, _ = utf8.DecodeLastRuneInString(text[:at])
	}
	if at < len(text) {
		after, _ = utf8.DecodeRuneInString(text[at:])
	}
	return before, after
}

func newAutomaton(e *syntax.Regexp, m manner) *automaton {
	if m&backward != 0 {
		e = reversed(e)
	}
	return &automaton{program: programOf(e), manner: m, states: map[string]*state{}}
}

// run reads from one place to another, and yields each place that a match reaches.
func (a *automaton) run(text string, at, limit int, yield func(int) bool) {
	direction := 1
	if a.manner&backward != 0 {
		direction = -1
	}
	behind, _ := a.around(text, at)
	for s := a.start(kindOf(behind)); !s.over; {
		size := 1
		var next *state
		if s, next, at = skim(s, text, at, limit, direction); next == nil {
			_, r := a.around(text, at)
			next, size = a.follow(s, r), utf8.RuneLen(r)
		}
		if s = next; s.matched && !yield(at) || at == limit {
			return
		}
		at += direction * size
	}
}

// skim takes known steps on ASCII characters. It stops before one that needs attention, and
// returns that step's result if it is known. Having no calls, it keeps everything in registers.
func skim(s *state, text string, at, limit, direction int) (_, next *state, _ int) {
	for ahead := min(direction, 0); at != limit && text[at+ahead] < utf8.RuneSelf; at += direction {
		if next = s.ascii[text[at+ahead]]; next == nil || next.matched || next.over {
			return s, next, at
		}
		s = next
	}
	return s, nil, at
}

// around is the function around, in the order of reading.
func (a *automaton) around(text string, at int) (behind, ahead rune) {
	if behind, ahead = around(text, at); a.manner&backward != 0 {
		return ahead, behind
	}
	return behind, ahead
}

func (a *automaton) start(previous kind) *state {
	if a.starts[previous] == nil {
		a.starts[previous] = a.stateOf([]uint32{uint32(a.program.Start)}, previous, false)
	}
	return a.starts[previous]
}

func (a *automaton) follow(s *state, r rune) *state {
	const maxRemembered = 256
	if r != edge && r < utf8.RuneSelf {
		if s.ascii[r] == nil {
			s.ascii[r] = a.step(s, r)
		}
		return s.ascii[r]
	}
	next := s.others[r]
	if next == nil {
		if next = a.step(s, r); len(s.others) < maxRemembered {
			s.others[r] = next
		}
	}
	return next
}

func (a *automaton) step(s *state, r rune) *state {
	before, after, beginning := kinds[s.previous], kinds[kindOf(r)], syntax.EmptyBeginText
	if a.manner&backward != 0 {
		before, after, beginning = after, before, syntax.EmptyEndText
	}
	alive, matched := advance(a.program, s.alive, syntax.EmptyOpContext(before, after), r)
	if a.manner&anywhere != 0 && a.program.StartCond()&beginning == 0 {
		alive = append(alive, uint32(a.program.Start))
	}
	slices.Sort(alive)
	return a.stateOf(slices.Compact(alive), kindOf(r), matched)
}

// advance returns the instructions that are alive after a character, and whether the program matches before it.
func advance(program *syntax.Prog, alive []uint32, context syntax.EmptyOp, r rune) (next []uint32, matches bool) {
	visited := make([]bool, len(program.Inst))
	for pending := append(make([]uint32, 0, 16), alive...); len(pending) > 0; {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; visited[pc] {
			continue
		}
		visited[pc] = true
		switch inst := &program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			matches = true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		default:
			if r != edge && inst.MatchRune(r) {
				next = append(next, inst.Out)
			}
		}
	}
	return next, matches
}

func (a *automaton) stateOf(alive []uint32, previous kind, matched bool) *state {
	key := []byte{byte(previous)}
	for _, pc := range alive {
		key = binary.LittleEndian.AppendUint32(key, pc)
	}
	if matched {
		key = append(key, 1)
	}
	if a.states[string(key)] == nil {
		if len(a.states) == maxStates {
			clear(a.states)
			clear(a.starts[:])
		}
		a.states[string(key)] = &state{matched: matched, over: len(alive) == 0, others: map[rune]*state{}, alive: alive, previous: previous}
	}
	return a.states[string(key)]
}
