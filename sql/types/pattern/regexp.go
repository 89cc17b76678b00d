// Package pattern runs PostgreSQL's regular expressions, and finds the same matches and groups.
//
// An expression is parsed to a tree, and that is compiled to one nondeterministic program.
// Deterministic automata over fragments of the program, built as they are needed, find where
// a match starts and ends. A dissection then shares the match out among the groups, and checks
// any back references.
//
// Whether an expression without back references matches takes time linear in the text. Every
// search looks at its context as it goes, and panics with a *pgerr.Error once that has ended.
//
// This package is part of the engine's inside and has no stable API.
package pattern

import (
	"context"
	"iter"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// These bound the memory and the stack that an expression takes.
const (
	maxAtoms  = 100_000
	maxDepth  = 2_000
	maxPoints = 400_000
)

// Work is counted in bytes read.
const (
	checkInterval = 1 << 16
	pointCost     = 16
)

// Regexp is a compiled expression. It belongs to one goroutine, and runs one search at a time.
type Regexp struct {
	// Global is flag g.
	Global bool

	root       *node
	groups     int
	ignoreCase bool
	program    program
	// mayStart says with which bytes a match can start, past the start of the text.
	mayStart [256]bool
	// isAnchored says that none can start there.
	isAnchored bool
	// required is in every text that matches. It is empty for an anchored expression, which fails soon anyway.
	required []byte

	automata   []*automaton
	remembered int // bytes of their states
	spare      []*places

	// The rest is of the current search.
	searches int
	ctx      context.Context
	text     string
	match    Match
	// work only grows, and the context is next looked at when it reaches checkAt.
	work, checkAt int
	// wasted is the work of trying places at which no match started. Once
	// it is too much, starts gets all the places at which one may.
	wasted    int
	starts    places
	hasStarts bool
}

// Compile reads an advanced regular expression with PostgreSQL's flags.
func Compile(expression, flags string, known Repertoire) (_ *Regexp, err error) {
	defer pgerr.Catch(&err)
	re, p := new(Regexp), parser{in: expression, known: known}
	re.program.known = known
	for _, flag := range flags {
		if flag == 'g' {
			re.Global = true
		} else if !p.set(flag) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, flag)
		}
	}
	re.root = p.expression()
	re.groups, re.ignoreCase = len(p.groups), p.ignoreCase
	re.program.addFragments(re.root, re.program.newPoint(), re.program.newPoint())

	leading, mayBeEmpty := re.program.alphabetOf(&re.root.own, func(a *arc) bool { return a.chars == nil && a.assertion != textStart })
	re.isAnchored = !mayBeEmpty && leading == alphabet{}
	for c := range re.mayStart {
		re.mayStart[c] = leading.mayBeginWith(byte(c)) || mayBeEmpty && utf8.RuneStart(byte(c))
	}
	if !re.isAnchored {
		re.required = requiredText(re.root)
	}
	return re, nil
}

func invalid(problem string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", problem)
}

func errTooComplex() *pgerr.Error { return invalid("regular expression is too complex") }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

func (re *Regexp) begin(ctx context.Context, text string) {
	re.searches++
	re.ctx, re.text = ctx, text
	re.wasted, re.hasStarts = 0, false
}

// spend counts work. The count runs on from one search to the next, so many short ones are stopped too.
func (re *Regexp) spend(work int) {
	if re.work += work; re.work >= re.checkAt {
		re.checkContext()
	}
}

func (re *Regexp) checkContext() {
	pgerr.CheckInterrupt(re.ctx)
	re.checkAt = re.work + checkInterval
}

// Matches reports whether the expression matches anywhere in text.
func (re *Regexp) Matches(ctx context.Context, text string) (found bool) {
	if re.lacksRequired(text) {
		return false
	}
	re.begin(ctx, text)
	m := anywhere
	if re.isAnchored {
		m = 0
	}
	re.automaton(&re.root.own, m).run(0, len(text), func(int, int) bool {
		found = true
		return false
	})
	return found && (!re.root.has(hasReferences) || re.find(0))
}

// Match is the start and end of a match and then of each group, or -1 for one that took no part.
type Match []int

// All yields the matches that start at or after a byte offset. As in PostgreSQL,
// an empty one may directly follow another. Each lasts until the next search.
func (re *Regexp) All(ctx context.Context, text string, from int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if re.lacksRequired(text) {
			return
		}
		re.begin(ctx, text)
		for from <= len(text) && re.find(from) && yield(re.match) {
			if from = re.match[1]; re.match[0] == from {
				_, size := utf8.DecodeRuneInString(text[from:])
				from += max(size, 1)
			}
		}
	}
}
