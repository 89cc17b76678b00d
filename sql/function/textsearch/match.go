package textsearch

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// matcher tests queries against a document.
type matcher struct {
	ctx context.Context
	// find returns the places at which an operand occurs.
	find func(operand *query) places
}

// places is where a part of a query matches.
type places struct {
	// ends are the places of the matches' last words, in order. If negated is set, it matches at all others.
	ends    []int
	negated bool
	// width is how far before its end a match starts.
	width int
	// unknown says that a word matches whose positions were stripped.
	unknown bool
}

func (p places) isEmpty() bool { return len(p.ends) == 0 && !p.negated && !p.unknown }

func vectorMatcher(ctx context.Context, v tsearch.Vector) matcher {
	return matcher{ctx, func(operand *query) (found places) {
		for _, l := range v.Find(operand.Word, operand.Prefix) {
			found.unknown = found.unknown || len(l.Positions) == 0
			for _, p := range l.Positions {
				if operand.Accepts(p.Weight()) {
					found.ends = append(found.ends, p.Place())
				}
			}
		}
		slices.Sort(found.ends)
		found.ends = slices.Compact(found.ends)
		return found
	}}
}

func (m matcher) matches(q *query) bool {
	pgerr.CheckInterrupt(m.ctx)
	switch {
	case q == nil:
		return false
	case q.Op == tsearch.Word:
		return !m.find(q).isEmpty()
	case q.Op == tsearch.Not:
		return !m.matches(q.Right)
	case q.Op == tsearch.And:
		return m.matches(q.Left) && m.matches(q.Right)
	case q.Op == tsearch.Or:
		return m.matches(q.Left) || m.matches(q.Right)
	}
	found := m.locate(q)
	return !found.isEmpty() && !found.unknown
}

// locate evaluates a query within a phrase, where its operators speak of one place.
func (m matcher) locate(q *query) places {
	pgerr.CheckInterrupt(m.ctx)
	switch q.Op {
	case tsearch.Word:
		return m.find(q)
	case tsearch.Not:
		found := m.locate(q.Right)
		found.negated = !found.negated
		return found
	}
	left, right := m.locate(q.Left), m.locate(q.Right)
	switch {
	case left.isEmpty() && right.isEmpty(), q.Op != tsearch.Or && (left.isEmpty() || right.isEmpty()):
		return places{}
	case left.unknown || right.unknown:
		return places{unknown: true}
	case q.Op == tsearch.Phrase:
		return combine(left.shifted(q.Distance+right.width), right, both, q.Distance+left.width+right.width)
	case left.isEmpty():
		return right
	case right.isEmpty():
		return left
	}
	// The two sides start at one place.
	width, holds := max(left.width, right.width), both
	if q.Op == tsearch.Or {
		holds = either
	}
	return combine(left.shifted(width-left.width), right.shifted(width-right.width), holds, width)
}

func both(a, b bool) bool   { return a && b }
func either(a, b bool) bool { return a || b }

func (p places) shifted(by int) places {
	p.ends = slices.Clone(p.ends)
	for i := range p.ends {
		p.ends[i] += by
	}
	return p
}

// combine returns the places at which a condition holds of whether a and b match there.
func combine(a, b places, holds func(a, b bool) bool, width int) places {
	result := places{negated: holds(a.negated, b.negated), width: width}
	listed := slices.Concat(a.ends, b.ends)
	slices.Sort(listed)
	for _, place := range slices.Compact(listed) {
		_, inA := slices.BinarySearch(a.ends, place)
		_, inB := slices.BinarySearch(b.ends, place)
		if holds(inA != a.negated, inB != b.negated) != result.negated {
			result.ends = append(result.ends, place)
		}
	}
	return result
}
