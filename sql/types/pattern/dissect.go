package pattern

import (
	"strings"
	"unicode/utf8"
)

// A dissection shares out a match among the parts of the expression. From left to right, each
// part takes as much as it can, or as little if it prefers that, while the rest can still fill
// what is left. That is not the first way that backtracking finds: in (a|ab)(c|bcd)(d*) on
// "abcd" the first group is "ab", and a*?b* on "bb" matches nothing.
//
// Without back references the automata are exact, so the first choice always stands.

// none stands for no place.
const none = -1

// dissect sets the groups within a node whose fragment matches just the given span.
// It fails, and leaves them unset, if a back reference cannot be satisfied.
func (re *Regexp) dissect(n *node, from, to int) bool {
	if !n.isDissected() {
		return true
	}
	switch n.op {
	case opCapture:
		if !re.dissect(n.subs[0], from, to) {
			return false
		}
		re.match[2*n.group], re.match[2*n.group+1] = from, to
		return true
	case opReference:
		return re.repeatsGroup(n, re.text[from:to])
	case opChoice:
		for _, branch := range n.subs {
			if re.fills(branch, from, to) && re.dissect(branch, from, to) {
				return true
			}
		}
		return false
	case opRepeat:
		return re.dissectRepetitions(n, from, to)
	}
	if n.has(hasReferences) {
		return re.tryCuts(n.subs[0], n.subs[1], from, to)
	}
	middle := re.cut(n, from, to)
	return re.dissect(n.subs[0], from, middle) && re.dissect(n.subs[1], middle, to)
}

// unset forgets the groups within a node.
func (re *Regexp) unset(n *node) {
	if !n.has(hasCaptures) {
		return
	}
	if n.op == opCapture {
		re.match[2*n.group], re.match[2*n.group+1] = none, none
	}
	for _, sub := range n.subs {
		re.unset(sub)
	}
}

// longest returns the last place within a span where a node can end, and whether there is no other.
func (re *Regexp) longest(n *node, from, to int) (end int, isOnly bool) {
	end = none
	re.automaton(&n.own, 0).run(from, to, func(first, last int) bool {
		isOnly = end == none && first == last
		end = last
		return true
	})
	return end, isOnly
}

func (re *Regexp) fills(n *node, from, to int) bool {
	end, _ := re.longest(n, from, to)
	return end == to
}

// nextEnd returns the allowed place within a span where a node most prefers to end, after the one that has been tried.
func (re *Regexp) nextEnd(n *node, from, to int, allowed *places, tried int) int {
	end, a := none, re.automaton(&n.own, 0)
	if n.has(prefersShort) {
		a.run(from, to, func(first, last int) bool {
			for at := max(first, tried+1); at <= last && end == none; at++ {
				if allowed.has(at) {
					end = at
				}
			}
			return end == none
		})
		return end
	}
	if tried == from {
		return none
	} else if tried != none {
		_, size := characterAt(re.text, tried, backward)
		to = tried - size
	}
	a.run(from, to, func(first, last int) bool {
		for at := last; at >= first && at > end; at-- {
			if allowed.has(at) {
				end = at
			}
		}
		return true
	})
	return end
}

// cut returns where the first part of a sequence without back references ends.
func (re *Regexp) cut(n *node, from, to int) int {
	first, rest := n.subs[0], n.subs[1]
	if n.boundary == nil {
		n.boundary = re.program.boundaryOf(first, rest)
	}
	if end, ok := n.boundary.find(re.text[from:to]); ok {
		re.spend(end)
		return from + end
	}
	// Some cut is known to work, so one that has no rival needs no test.
	end, isOnly := re.longest(first, from, to)
	if isOnly || !first.has(prefersShort) && re.fills(rest, end, to) {
		return end
	}
	restStarts := re.placesOf(&rest.own, backwards, to, from)
	defer re.release(restStarts)
	return re.nextEnd(first, from, end, restStarts, none)
}

// tryCuts dissects a sequence at each place in turn, until its back references hold.
func (re *Regexp) tryCuts(first, rest *node, from, to int) bool {
	firstEnds := re.placesOf(&first.own, 0, from, to)
	defer re.release(firstEnds)
	restStarts := re.placesOf(&rest.own, backwards, to, from)
	defer re.release(restStarts)
	middle, step := to, -1
	if first.has(prefersShort) {
		middle, step = from, 1
	}
	for ; from <= middle && middle <= to; middle += step {
		re.spend(1)
		if firstEnds.has(middle) && restStarts.has(middle) && re.dissect(first, from, middle) {
			if re.dissect(rest, middle, to) {
				return true
			}
			re.unset(first)
		}
	}
	return false
}

// repeatsGroup reports whether a text is a group's, as often as a back reference asks.
func (re *Regexp) repeatsGroup(n *node, text string) bool {
	from, to := re.match[2*n.group], re.match[2*n.group+1]
	if from == to {
		return from != none && text == ""
	}
	group, count := re.text[from:to], 0
	if !re.ignoreCase && len(text)%len(group) != 0 {
		return false
	}
	re.spend(len(text))
	for ; text != ""; count++ {
		var ok bool
		if re.ignoreCase {
			text, ok = re.program.known.cutPrefixOfAnyCase(text, group)
		} else {
			text, ok = strings.CutPrefix(text, group)
		}
		if !ok {
			return false
		}
	}
	return count >= n.least && (n.most == unbounded || count <= n.most)
}

func (known Repertoire) cutPrefixOfAnyCase(text, prefix string) (rest string, ok bool) {
	for _, want := range prefix {
		r, size := utf8.DecodeRuneInString(text)
		if size == 0 || known.toLower(r) != known.toLower(want) {
			return "", false
		}
		text = text[size:]
	}
	return text, true
}
