// Package pattern runs PostgreSQL's regular expressions. Go's regexp/syntax parses and
// compiles them, but Go's engine would end matches and groups elsewhere than PostgreSQL,
// so automata run them, in linear time. Those with back references or lookaround run on a
// backtracking engine under a time limit.
//
// This package is part of the engine's inside and has no stable API.
package pattern

import (
	"errors"
	"iter"
	"regexp/syntax"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Regexp is a compiled expression. It belongs to one goroutine.
type Regexp struct {
	// Global is flag g.
	Global bool

	groups int
	// backtracking stands in for all that follows, if it is set.
	backtracking *regexp2.Regexp

	whole      *part
	dissection dissection
	// walker is a short cut, unless the first way to match may have other groups than PostgreSQL's.
	walker   *walker
	dissects bool
	// firstMayBeShort says that a later way to match may be longer.
	firstMayBeShort bool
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
	source := t.translate()
	re := &Regexp{Global: t.global, groups: t.captures}
	if t.backtracks {
		if re.backtracking, err = regexp2.Compile(source, regexp2.RE2); err != nil {
			return nil, invalid(err.Error())
		}
		re.backtracking.MatchTimeout = searchLimit
		return re, nil
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		if e, ok := errors.AsType[*syntax.Error](err); ok {
			err = invalid(e.Code.String())
		}
		return nil, err
	}
	re.whole, re.dissects = newPart(tree), needsDissecting(tree)
	re.firstMayBeShort = t.hasChoice && re.whole.greed != lazy
	return re, nil
}

func invalid(problem string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", problem)
}

func errTooComplex() *pgerr.Error { return invalid("regular expression is too complex") }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Matches reports whether the expression matches anywhere in text.
func (re *Regexp) Matches(text string) (found bool) {
	if re.backtracking != nil {
		return re.backtrack(text, 0) != nil
	}
	re.whole.automaton(anywhere).run(text, 0, len(text), func(int) bool { found = true; return false })
	return found
}

// Match is the start and end of a match and then of each group, or -1 for one that took no part.
type Match []int

// blank returns, in m's memory, a match in which nothing has taken part.
func (m Match) blank(groups int) Match {
	m = m[:0]
	for range 1 + groups {
		m = append(m, -1, -1)
	}
	return m
}

// All yields the matches that start at or after a byte offset. As in PostgreSQL,
// an empty one may directly follow another. Each lasts until the next search.
func (re *Regexp) All(text string, from int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for s := (search{Regexp: re, text: text}); from <= len(text); {
			m := s.find(from)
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

// search goes through one text from left to right.
type search struct {
	*Regexp
	text string
	// starts is set once the walker has given up on the text.
	starts []bool
}

func (s *search) find(from int) Match {
	if s.backtracking != nil {
		return s.backtrack(s.text, from)
	}
	if s.starts == nil && !s.dissects {
		if s.walker == nil {
			s.walker = newWalker(programOf(s.whole.Regexp))
		}
		if m, decided := s.walker.find(s.text, from, s.groups); decided && (m == nil || !s.firstMayBeShort || m[1] == len(s.text)) {
			return m
		}
	}
	if s.starts == nil {
		s.starts = startsOf(s.whole, s.text, from)
	}
	skipped := slices.Index(s.starts[from:], true)
	if skipped < 0 {
		return nil
	}
	return s.dissection.matchAt(s.whole, s.text, from+skipped, s.groups)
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
