// Package pattern runs PostgreSQL's regular expressions on Go's engine, which
// takes linear time. Those with back references or lookaround, which it lacks,
// run on a backtracking engine under a time limit. Where Go would end a match or
// its groups elsewhere than PostgreSQL, the match is dissected again.
//
// This package is part of the engine's inside and has no stable API.
package pattern

import (
	"errors"
	"iter"
	"regexp"
	"regexp/syntax"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Regexp is a compiled expression. It belongs to one goroutine.
type Regexp struct {
	// Global is flag g.
	Global bool

	source  string
	groups  int
	longest bool
	first   *regexp.Regexp
	// later matches one character and then the expression, so that a search from
	// the middle of a text sees what precedes it.
	later *regexp.Regexp
	// whole is for dissecting, which some expressions always need, and others in texts that are not ASCII.
	whole                 *part
	dissects, hasWordEdge bool
	// backtracking stands in for all of those, if it is set.
	backtracking *regexp2.Regexp
	// These take over most of the searches of an expression that has many.
	automaton *automaton
	walker    *walker
	searches  int
}

// searchLimit bounds a search that may take more than linear time.
const searchLimit = 2 * time.Second

// Compile reads an advanced regular expression with PostgreSQL's flags.
func Compile(expression, flags string) (_ *Regexp, err error) {
	defer pgerr.Catch(&err)
	t := translator{in: expression}
	if bad, ok := t.setFlags(flags); !ok {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, bad)
	}
	re := &Regexp{source: t.translate()}
	re.Global, re.groups = t.global, t.captures
	if t.backtracks {
		if re.backtracking, err = regexp2.Compile(re.source, regexp2.RE2); err != nil {
			return nil, invalid(err.Error())
		}
		re.backtracking.MatchTimeout = searchLimit
		return re, nil
	}
	tree, err := syntax.Parse(re.source, syntax.Perl)
	if err != nil {
		if e, ok := errors.AsType[*syntax.Error](err); ok {
			err = invalid(e.Code.String())
		}
		return nil, err
	}
	re.whole, re.dissects = newPart(tree), needsDissecting(tree)
	re.hasWordEdge = contains(tree, func(e *syntax.Regexp) bool { return e.Op == syntax.OpWordBoundary || e.Op == syntax.OpNoWordBoundary })
	re.longest = t.hasChoice && !re.dissects && re.whole.greed != lazy
	re.first, err = re.compile(re.source)
	return re, err
}

func (re *Regexp) compile(source string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(source)
	if err == nil && re.longest {
		compiled.Longest()
	}
	return compiled, err
}

func invalid(problem string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", problem)
}

func errTooComplex() *pgerr.Error { return invalid("regular expression is too complex") }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Matches reports whether the expression matches anywhere in text.
func (re *Regexp) Matches(text string) bool {
	if re.backtracking != nil {
		return re.backtrack(text, 0) != nil
	}
	if re.misreadsWords(text) {
		return dissect(re.whole, text, 0, re.groups) != nil
	}
	if re.isBusy() {
		if outcome := re.automaton.run(text); outcome != overflowed {
			return outcome == matched
		}
	}
	return re.first.MatchString(text)
}

// misreadsWords reports whether it matters that Go's engine knows only ASCII letters.
func (re *Regexp) misreadsWords(text string) bool {
	return re.hasWordEdge && utf8.RuneCountInString(text) < len(text)
}

// isBusy counts a search, and reports whether there have been enough to pay for the automaton and the walker.
func (re *Regexp) isBusy() bool {
	const worthwhile = 100
	if re.searches++; re.searches == worthwhile {
		program := programOf(re.whole.Regexp)
		re.automaton, re.walker = newAutomaton(program), newWalker(program)
	}
	return re.searches >= worthwhile
}

// Match is the start and end of a match and then of each group, or -1 for one that took no part.
type Match []int

// All yields the matches that start at or after a byte offset. As in PostgreSQL,
// an empty one may directly follow another. Each lasts until the next search.
func (re *Regexp) All(text string, from int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for misreads := re.misreadsWords(text); from <= len(text); {
			var m Match
			if misreads {
				m = dissect(re.whole, text, from, re.groups)
			} else if m = re.find(text, from); m != nil && re.dissects {
				m = dissect(re.whole, text, m[0], re.groups)
			}
			if m == nil || !yield(m) {
				return
			}
			if from = m[1]; m[0] == m[1] {
				_, size := utf8.DecodeRuneInString(text[from:])
				from += max(size, 1)
			}
		}
	}
}

func (re *Regexp) find(text string, from int) Match {
	if re.backtracking != nil {
		return re.backtrack(text, from)
	}
	if re.isBusy() {
		// The first match is also the longest if it ends the text.
		if m, decided := re.walker.find(text, from, re.groups); decided && (!re.longest || m == nil || m[1] == len(text)) {
			return m
		}
	}
	if from == 0 {
		return re.first.FindStringSubmatchIndex(text)
	}
	if re.later == nil {
		var err error
		if re.later, err = re.compile(`(?s:.)(` + re.source + `)`); err != nil {
			panic(errTooComplex())
		}
	}
	_, size := utf8.DecodeLastRuneInString(text[:from])
	m := re.later.FindStringSubmatchIndex(text[from-size:])
	if m == nil {
		return nil
	}
	for i, offset := range m {
		if offset >= 0 {
			m[i] += from - size
		}
	}
	return m[2:]
}

func (re *Regexp) backtrack(text string, from int) (m Match) {
	runes := []rune(text)
	found, err := re.backtracking.FindRunesMatchStartingAt(runes, utf8.RuneCountInString(text[:from]))
	if err != nil {
		panic(errTooComplex())
	}
	if found == nil {
		return nil
	}
	for _, g := range found.Groups() {
		if len(g.Captures) == 0 {
			m = append(m, -1, -1)
		} else {
			start := len(string(runes[:g.Index]))
			m = append(m, start, start+len(g.String()))
		}
	}
	return m
}
