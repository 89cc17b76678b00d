package pattern

import (
	"regexp/syntax"
	"unicode/utf8"
)

// walker finds a match and its groups by plain backtracking, and takes a repeated class
// of characters in one loop. That is several times quicker than a dissection where little
// must be taken back. Elsewhere it soon gives up, so a search still takes linear time.
type walker struct {
	program *syntax.Prog
	// ascii says which characters each instruction that takes one accepts.
	ascii []*[utf8.RuneSelf]bool

	text  string
	match Match
	steps int
}

func newWalker(program *syntax.Prog) *walker {
	w := &walker{program: program, ascii: make([]*[utf8.RuneSelf]bool, len(program.Inst))}
	for pc := range program.Inst {
		if inst := &program.Inst[pc]; inst.Op >= syntax.InstRune {
			w.ascii[pc] = new([utf8.RuneSelf]bool)
			for c := range w.ascii[pc] {
				w.ascii[pc][c] = inst.MatchRune(rune(c))
			}
		}
	}
	return w
}

// find returns the first match at or after a byte offset, valid until the next call, unless it gives up.
func (w *walker) find(text string, from, groups int) (m Match, decided bool) {
	const maxDepth = 10_000
	w.text, w.steps = text, min(4*(len(text)-from+len(w.program.Inst)), maxDepth)
	w.match = w.match.blank(groups)
	for w.match[0] = from; w.match[0] <= len(text); {
		if w.walk(uint32(w.program.Start), w.match[0]) {
			return w.match, true
		}
		if w.steps < 0 {
			return nil, false
		}
		_, size := utf8.DecodeRuneInString(text[w.match[0]:])
		w.match[0] += max(size, 1)
	}
	return nil, true
}

// accept returns the size of the character at a place if an instruction takes it, or zero.
func (w *walker) accept(pc uint32, at int) int {
	if at == len(w.text) {
		return 0
	}
	if c := w.text[at]; c < utf8.RuneSelf {
		if w.ascii[pc][c] {
			return 1
		}
		return 0
	}
	if r, size := utf8.DecodeRuneInString(w.text[at:]); w.program.Inst[pc].MatchRune(r) {
		return size
	}
	return 0
}

// walk reports whether the program goes on to a match. Once out of steps, it always fails.
func (w *walker) walk(pc uint32, at int) bool {
	for w.steps--; w.steps >= 0; w.steps-- {
		inst := &w.program.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			w.match[1] = at
			return true
		case syntax.InstFail:
			return false
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			if w.ascii[inst.Out] != nil && w.program.Inst[inst.Out].Out == pc {
				return w.repeat(inst, at)
			}
			return w.walk(inst.Out, at) || w.walk(inst.Arg, at)
		case syntax.InstCapture:
			before := w.match[inst.Arg]
			if w.match[inst.Arg] = at; w.walk(inst.Out, at) {
				return true
			}
			w.match[inst.Arg] = before
			return false
		case syntax.InstEmptyWidth:
			if before, after := around(w.text, at); !inst.MatchEmptyWidth(kinds[kindOf(before)], kinds[kindOf(after)]) {
				return false
			}
		default:
			size := w.accept(pc, at)
			if at += size; size == 0 {
				return false
			}
		}
		pc = inst.Out
	}
	return false
}

// repeat takes as many characters of a class as it can, and gives them back one by one.
func (w *walker) repeat(loop *syntax.Inst, at int) bool {
	end, class, text := at, w.ascii[loop.Out], w.text
	for size := 1; size > 0; end += size {
		for end < len(text) && text[end] < utf8.RuneSelf && class[text[end]] {
			end++
		}
		size = w.accept(loop.Out, end)
	}
	for !w.walk(loop.Arg, end) {
		if end == at || w.steps < 0 {
			return false
		}
		_, size := utf8.DecodeLastRuneInString(text[:end])
		end -= size
	}
	return true
}
