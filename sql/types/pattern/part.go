package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// greed is whether a part of an expression prefers long or short matches.
type greed uint8

const (
	indifferent greed = iota
	greedy
	lazy
)

func greedOf(e *syntax.Regexp) greed {
	switch least, most, repeats := bounds(e); {
	case e.Op == syntax.OpAlternate:
		return greedy
	case !repeats, least == most && most != 1: // {1,1} is written to state a preference
	case e.Flags&syntax.NonGreedy != 0:
		return lazy
	default:
		return greedy
	}
	for _, sub := range e.Sub {
		if g := greedOf(sub); g != indifferent {
			return g
		}
	}
	return indifferent
}

const unbounded = -1

// bounds returns how often a quantifier repeats.
func bounds(e *syntax.Regexp) (least, most int, repeats bool) {
	switch e.Op {
	case syntax.OpStar:
		return 0, unbounded, true
	case syntax.OpPlus:
		return 1, unbounded, true
	case syntax.OpQuest:
		return 0, 1, true
	}
	return e.Min, e.Max, e.Op == syntax.OpRepeat
}

func contains(e *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(e) || slices.ContainsFunc(e.Sub, func(sub *syntax.Regexp) bool { return contains(sub, test) })
}

func hasGreed(e *syntax.Regexp, g greed) bool {
	return contains(e, func(e *syntax.Regexp) bool { return greedOf(e) == g })
}

// needsDissecting reports whether the first way to match may not be PostgreSQL's.
func needsDissecting(e *syntax.Regexp) bool {
	return hasGreed(e, lazy) && hasGreed(e, greedy) || e.MaxCap() > 0 && contains(e, func(e *syntax.Regexp) bool {
		_, most, repeats := bounds(e)
		return e.Op == syntax.OpAlternate || repeats && most != 1 && e.MaxCap() > 0 || e.Op == syntax.OpConcat && mayGainByYielding(e.Sub)
	})
}

// mayGainByYielding reports whether a sequence may grow if a quantifier takes less, as a?(?:ab)? does on "ab".
func mayGainByYielding(sequence []*syntax.Regexp) bool {
	repeatsSeveral := func(e *syntax.Regexp) bool {
		_, _, repeats := bounds(e)
		return repeats && (len(e.Sub[0].Sub) > 0 || e.Sub[0].Op == syntax.OpLiteral && len(e.Sub[0].Rune) > 1)
	}
	for i, e := range sequence[:len(sequence)-1] {
		if greedOf(e) != indifferent && !stopsAt(e, sequence[i+1]) && contains(joined(syntax.OpConcat, sequence[i+1:]), repeatsSeveral) {
			return true
		}
	}
	return false
}

// stopsAt reports whether e repeats a literal that cannot be taken for the literal after it.
func stopsAt(e, next *syntax.Regexp) bool {
	_, _, repeats := bounds(e)
	return repeats && e.Sub[0].Op == syntax.OpLiteral && next.Op == syntax.OpLiteral && !strings.EqualFold(string(e.Sub[0].Rune[0]), string(next.Rune[0]))
}

// part is an expression that is compiled, and split in two, when that is first needed.
type part struct {
	*syntax.Regexp
	greed       greed
	hasGroups   bool
	automata    [backward | anywhere + 1]*automaton
	first, rest *part
}

func newPart(e *syntax.Regexp) *part {
	return &part{Regexp: e, greed: greedOf(e), hasGroups: e.MaxCap() > 0}
}

func (p *part) automaton(m manner) *automaton {
	if p.automata[m] == nil {
		p.automata[m] = newAutomaton(p.Regexp, m)
	}
	return p.automata[m]
}

func joined(op syntax.Op, subs []*syntax.Regexp) *syntax.Regexp {
	if len(subs) == 1 {
		return subs[0]
	}
	return &syntax.Regexp{Op: op, Sub: subs}
}

func (p *part) split() (first, rest *part) {
	if p.first != nil {
		return p.first, p.rest
	}
	least, most, repeats := bounds(p.Regexp)
	switch {
	case p.Op == syntax.OpCapture || most == 1:
		p.first = newPart(p.Sub[0])
	case repeats:
		fewer := &syntax.Regexp{Op: syntax.OpRepeat, Flags: p.Flags, Sub: p.Sub, Min: max(least-1, 0), Max: max(most-1, unbounded)}
		p.first, p.rest = newPart(p.Sub[0]), p
		if least > 0 { // all repetitions but the last act as one
			p.first, p.rest = &part{Regexp: fewer, greed: p.greed}, p.first
		} else if most != unbounded {
			p.rest = newPart(fewer)
		}
	default:
		n := 1
		for p.Op == syntax.OpConcat && isPlain(joined(p.Op, p.Sub[:n+1])) { // which also act as one
			n++
		}
		p.first, p.rest = newPart(joined(p.Op, p.Sub[:n])), newPart(joined(p.Op, p.Sub[n:]))
	}
	return p.first, p.rest
}

func isPlain(e *syntax.Regexp) bool {
	return e.MaxCap() == 0 && (!hasGreed(e, lazy) || !hasGreed(e, greedy))
}

func programOf(e *syntax.Regexp) *syntax.Prog {
	program, _ := syntax.Compile(e.Simplify()) // which fails on nothing that parses
	return program
}

// reversed returns e for a text that is read backwards.
func reversed(e *syntax.Regexp) *syntax.Regexp {
	mirror := *e
	mirror.Sub = nil
	for _, sub := range slices.Backward(e.Sub) {
		mirror.Sub = append(mirror.Sub, reversed(sub))
	}
	if e.Op == syntax.OpLiteral {
		mirror.Rune = slices.Clone(e.Rune)
		slices.Reverse(mirror.Rune)
	}
	return &mirror
}
