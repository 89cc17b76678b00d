package pattern

// program is a nondeterministic automaton, which can be followed in both directions.
//
// It cannot compare texts, so in place of a back reference it has a copy of the group.
// It then accepts too much, and the dissection has the last word.
type program struct {
	arcs []arc
	// firstArc has, for each point and direction, the arc that begins its list, or noArc.
	firstArc [][2]int32

	// usesLines and usesWords say which kinds of character some assertion tells apart.
	usesLines, usesWords bool
	hasLookaround        bool
	known                Repertoire

	// visited[p] is the number of the last walk that reached point p.
	visited []int
	walks   int
	pending []point
}

// point is a state of the program; the word state is kept for those of an automaton.
type point int32

type direction uint8

const (
	forward direction = iota
	backward
)

const noArc = -1

// arc takes one of chars if that is set. Otherwise it takes nothing, where its assertion and look hold.
type arc struct {
	chars     *charSet
	look      *lookaround
	assertion assertion
	// leadsTo and sibling are by direction. The sibling is the next arc from the same point.
	leadsTo [2]point
	sibling [2]int32
}

// fragment is the paths between two points, which nothing else enters or leaves between them.
type fragment struct {
	// ends has the point to start from, by direction.
	ends     [2]point
	automata [manners]*automaton
}

// lookaround is an assertion about the text after a place, or before it.
type lookaround struct {
	behind, negated bool
	body            fragment
	isBuilt         bool

	// matches has the places at which the body matches, in the text of the search numbered search.
	matches places
	search  int
}

func (p *program) newPoint() point {
	if len(p.firstArc) >= maxPoints {
		panic(errTooComplex())
	}
	p.firstArc = append(p.firstArc, [2]int32{noArc, noArc})
	return point(len(p.firstArc) - 1)
}

func (p *program) newFragment() fragment {
	return fragment{ends: [2]point{p.newPoint(), p.newPoint()}}
}

func (p *program) connect(from, to point, a arc) {
	if len(p.arcs) >= maxPoints {
		panic(errTooComplex())
	}
	a.leadsTo = [2]point{to, from}
	a.sibling = [2]int32{p.firstArc[from][forward], p.firstArc[to][backward]}
	p.firstArc[from][forward] = int32(len(p.arcs))
	p.firstArc[to][backward] = int32(len(p.arcs))
	p.arcs = append(p.arcs, a)
}

// addFragments gives a node its own fragment between two points, and likewise all that dissecting it looks at.
func (p *program) addFragments(n *node, from, to point) {
	n.own = p.newFragment()
	begin, end := n.own.ends[forward], n.own.ends[backward]
	p.connect(from, begin, arc{})
	p.connect(end, to, arc{})
	switch {
	case !n.isDissected() || n.op == opReference:
		p.add(n, begin, end, false)
	case n.op == opSequence:
		middle := p.newPoint()
		p.addFragments(n.subs[0], begin, middle)
		p.addFragments(n.subs[1], middle, end)
	case n.op == opRepeat:
		p.add(n, begin, end, false)
		n.loop = p.newFragment()
		between := p.newPoint()
		p.connect(n.loop.ends[forward], between, arc{})
		p.connect(between, n.loop.ends[backward], arc{})
		p.addFragments(n.subs[0], between, between)
	default:
		for _, sub := range n.subs {
			p.addFragments(sub, begin, end)
		}
	}
}

// add makes the paths of a node between two points. None leads back to the first or on from the second.
// What a back reference repeats need not stand where the group's assertions hold, so its copy has none.
func (p *program) add(n *node, from, to point, inReference bool) {
	switch {
	case n.op == opChars:
		p.connect(from, to, arc{chars: n.chars})
	case n.op == opSequence && len(n.subs) > 0:
		for _, sub := range n.subs[:len(n.subs)-1] {
			next := p.newPoint()
			p.add(sub, from, next, inReference)
			from = next
		}
		p.add(n.subs[len(n.subs)-1], from, to, inReference)
	case n.op == opChoice || n.op == opCapture:
		for _, sub := range n.subs {
			p.add(sub, from, to, inReference)
		}
	case n.op == opRepeat || n.op == opReference:
		p.addRepetitions(n, from, to, inReference || n.op == opReference)
	case n.op == opAssertion && !inReference:
		p.usesLines = p.usesLines || n.assertion == lineStart || n.assertion == lineEnd
		p.usesWords = p.usesWords || n.assertion >= wordStart
		p.connect(from, to, arc{assertion: n.assertion})
	case n.op == opLookaround && !inReference:
		if look := n.look; !look.isBuilt {
			look.body, look.isBuilt, p.hasLookaround = p.newFragment(), true, true
			p.add(n.subs[0], look.body.ends[forward], look.body.ends[backward], false)
		}
		p.connect(from, to, arc{look: n.look})
	default:
		p.connect(from, to, arc{})
	}
}

func (p *program) addRepetitions(n *node, from, to point, inReference bool) {
	copies := n.most
	if n.most == unbounded {
		copies = max(n.least, 1)
	}
	for i := range copies {
		if i >= n.least {
			p.connect(from, to, arc{})
		}
		next := p.newPoint()
		if n.most == unbounded && i == copies-1 {
			again := p.newPoint()
			p.connect(from, again, arc{})
			p.connect(next, again, arc{})
			from = again
		}
		p.add(n.subs[0], from, next, inReference)
		from = next
	}
	p.connect(from, to, arc{})
}

// walk shows follow each arc that leaves the given points, and goes on along those that it accepts.
// It stays within a fragment, and reports whether it reached the far end and how many points in all.
func (p *program) walk(f *fragment, d direction, from []point, follow func(*arc) bool) (reachesEnd bool, points int) {
	if p.visited == nil {
		p.visited = make([]int, len(p.firstArc))
	}
	p.walks++
	p.pending = append(p.pending[:0], from...)
	for len(p.pending) > 0 {
		at := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		if p.visited[at] == p.walks {
			continue
		}
		p.visited[at] = p.walks
		points++
		if at == f.ends[1-d] {
			reachesEnd = true
			continue
		}
		for i := p.firstArc[at][d]; i != noArc; i = p.arcs[i].sibling[d] {
			if a := &p.arcs[i]; follow(a) {
				p.pending = append(p.pending, a.leadsTo[d])
			}
		}
	}
	return reachesEnd, points
}

// alphabetOf returns the characters on the arcs that a walk forward meets, and whether it reaches the end.
func (p *program) alphabetOf(f *fragment, follow func(*arc) bool) (met alphabet, reachesEnd bool) {
	reachesEnd, _ = p.walk(f, forward, f.ends[:1], func(a *arc) bool {
		if a.chars != nil {
			met.add(a.chars.alphabet())
		}
		return follow(a)
	})
	return met, reachesEnd
}
