package pattern

import "slices"

// node is a part of an expression. The tree has the shape that PostgreSQL gives it,
// since that decides which part of a match each group gets.
type node struct {
	op     op
	traits traits
	subs   []*node

	chars     *charSet  // of opChars
	assertion assertion // of opAssertion
	look      *lookaround
	// group is the number of opCapture, and the one that opReference repeats.
	group int
	// least and most bound opRepeat and opReference.
	least, most int

	// own matches the node, and loop any number of repetitions of an opRepeat.
	// The program sets them for the nodes that a dissection looks at.
	own, loop fragment
	// boundary is of a sequence, and is examined when that is first dissected.
	boundary *boundary
}

type op uint8

const (
	opSequence op = iota // of two parts, if it is dissected
	opChoice
	opRepeat
	opCapture
	opReference
	opChars
	opAssertion
	opLookaround
)

const unbounded = -1

// traits say what a node prefers and what it holds.
type traits uint8

const (
	prefersLong traits = 1 << iota
	prefersShort
	hasBothPreferences
	hasCaptures
	hasReferences

	preference = prefersLong | prefersShort
)

// inherited returns what a parent takes over from parts that together have these traits.
func (t traits) inherited() traits {
	if t&preference == preference {
		t |= hasBothPreferences
	}
	return t &^ preference
}

// then returns the traits of one part followed by another. The first preference wins.
func (t traits) then(next traits) traits {
	if t&preference != 0 {
		return (t | next).inherited() | t&preference
	}
	return (t | next).inherited() | next&preference
}

func (n *node) has(t traits) bool { return n.traits&t != 0 }

// isDissected reports whether it matters how a match is shared out among the node's parts.
func (n *node) isDissected() bool { return n.has(hasCaptures | hasReferences) }

// piece is an atom with its quantifier.
type piece struct {
	atom        *node
	least, most int
	// prefers is zero without a quantifier, and for {n}.
	prefers traits
	// isReference is set for a back reference that is not in parentheses.
	isReference bool
}

func (p piece) isOnce() bool { return p.least == 1 && p.most == 1 }

func (p piece) node() *node {
	atom, all := p.atom, p.prefers.then(p.atom.traits)
	own := atom.traits & (preference | hasBothPreferences)
	switch {
	case p.isReference:
		atom.least, atom.most, atom.traits = p.least, p.most, all
		return atom
	case p.isOnce() && (p.prefers == 0 || own == 0 || own == p.prefers):
		return atom
	case p.least > 0 && atom.has(hasCaptures) && !atom.has(hasReferences):
		// Only the last repetition captures, and the others act as one.
		earlier := &node{op: opRepeat, traits: all & preference, subs: []*node{atom}, least: p.least - 1, most: max(p.most-1, unbounded)}
		return &node{op: opSequence, traits: all, subs: []*node{earlier, atom}}
	}
	return &node{op: opRepeat, traits: all, subs: []*node{atom}, least: p.least, most: p.most}
}

// sequenceOf joins pieces. Neighbours that capture nothing and agree in preference act as one part.
func sequenceOf(pieces []piece) *node {
	// A part's traits can have a preference that its node lacks, from {1,1}.
	type part struct {
		node   *node
		traits traits
	}
	var parts []part
	plain := &node{op: opSequence}
	endPlain := func() {
		if plain.subs != nil {
			parts = append(parts, part{plain, plain.traits})
			plain = &node{op: opSequence}
		}
	}
	for i, p := range pieces {
		if p.most == 0 {
			continue
		}
		n := p.node()
		switch together := plain.traits | p.prefers | p.atom.traits; {
		case together.inherited() == 0:
			plain.subs = append(plain.subs, n)
			plain.traits = together
		case i == len(pieces)-1:
			endPlain()
			parts = append(parts, part{n, n.traits})
		default:
			endPlain()
			parts = append(parts, part{n, p.prefers.then(n.traits)})
		}
	}
	if len(parts) == 0 {
		return plain
	}
	if last := pieces[len(pieces)-1]; plain.subs != nil || last.most == 0 {
		parts = append(parts, part{plain, plain.traits})
	}
	rest := parts[len(parts)-1].node
	for _, first := range slices.Backward(parts[:len(parts)-1]) {
		rest = &node{op: opSequence, traits: first.traits.then(rest.traits), subs: []*node{first.node, rest}}
	}
	return rest
}

func choiceOf(branches []*node) *node {
	if len(branches) == 1 {
		return branches[0]
	}
	choice := &node{op: opChoice, traits: prefersLong, subs: branches}
	for _, branch := range branches {
		choice.traits = choice.traits.then(branch.traits)
	}
	return choice
}
