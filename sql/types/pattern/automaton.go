package pattern

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton says whether an expression matches, by one table lookup for each
// character, where Go's engine follows every alternative. Its states are built as
// texts reach them.
type automaton struct {
	program *syntax.Prog
	states  map[string]*state
	start   *state
}

// maxStates bounds an automaton's memory, at about a kilobyte each.
const maxStates = 512

// state is the instructions that are alive after some text.
type state struct {
	alive []uint32
	// previous stands for the last character, as far as assertions can tell characters apart.
	previous rune
	ascii    [utf8.RuneSelf]*state
	others   map[rune]*state
	final    bool
}

// The final states. overflowed means that the automaton cannot tell.
var matched, failed, overflowed = &state{final: true}, &state{final: true}, &state{final: true}

// edge is the character before a text and after it.
const edge = -1

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, states: map[string]*state{}}
	a.start = a.stateOf(nil, edge)
	return a
}

// run returns the final state of a text.
func (a *automaton) run(text string) *state {
	s := a.start
	for i := 0; i < len(text) && !s.final; {
		if c := text[i]; c < utf8.RuneSelf {
			if s.ascii[c] == nil {
				s.ascii[c] = a.step(s, rune(c))
			}
			s, i = s.ascii[c], i+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		s, i = a.follow(s, r), i+size
	}
	if s.final {
		return s
	}
	return a.follow(s, edge)
}

func (a *automaton) follow(s *state, r rune) *state {
	const maxRemembered = 256
	next := s.others[r]
	if next == nil {
		if next = a.step(s, r); len(s.others) < maxRemembered {
			s.others[r] = next
		}
	}
	return next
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

func (a *automaton) step(s *state, r rune) *state {
	alive, matches := advance(a.program, append(slices.Clip(s.alive), uint32(a.program.Start)), syntax.EmptyOpContext(s.previous, r), r)
	switch {
	case matches:
		return matched
	case r == edge, len(alive) == 0 && a.program.StartCond()&syntax.EmptyBeginText != 0:
		return failed
	case syntax.IsWordChar(r):
		r = 'a'
	case r != '\n':
		r = ' '
	}
	slices.Sort(alive)
	return a.stateOf(slices.Compact(alive), r)
}

func (a *automaton) stateOf(alive []uint32, previous rune) *state {
	key := []byte{byte(previous)}
	for _, pc := range alive {
		key = binary.LittleEndian.AppendUint32(key, pc)
	}
	if a.states[string(key)] == nil {
		if len(a.states) == maxStates {
			return overflowed
		}
		a.states[string(key)] = &state{alive: alive, previous: previous, others: map[rune]*state{}}
	}
	return a.states[string(key)]
}
