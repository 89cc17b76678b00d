package pattern

import "unicode/utf8"

// boundary is what shows, without an automaton, where the first part of a sequence ends in a text that the sequence matches.
type boundary struct {
	// firstWidth and restWidth count the characters of each part, unless those vary.
	firstWidth, restWidth int
	// within marks the bytes of the first part's characters. It is nil if one of those could also begin the rest.
	within *[256]bool
}

const varies = -1

func (p *program) boundaryOf(first, rest *node) *boundary {
	b := &boundary{firstWidth: first.width(), restWidth: rest.width()}
	within, _ := p.alphabetOf(&first.own, func(*arc) bool { return true })
	leading, _ := p.alphabetOf(&rest.own, func(a *arc) bool { return a.chars == nil })
	if !within.overlaps(leading) {
		b.within = new([256]bool)
		for c := range b.within {
			b.within[c] = within.mayBeginWith(byte(c)) || within.others && c >= utf8.RuneSelf
		}
	}
	return b
}

func (b *boundary) find(text string) (end int, ok bool) {
	switch {
	case b.firstWidth != varies:
		for range b.firstWidth {
			_, size := utf8.DecodeRuneInString(text[end:])
			end += size
		}
	case b.restWidth != varies:
		end = len(text)
		for range b.restWidth {
			_, size := utf8.DecodeLastRuneInString(text[:end])
			end -= size
		}
	case b.within != nil:
		for within := b.within; end < len(text) && within[text[end]]; {
			end++
		}
	default:
		return 0, false
	}
	return end, true
}

// width returns the number of characters that all matches of a node have. It looks only at small nodes,
// since a long sequence asks again for each of its tails.
func (n *node) width() int {
	budget := 64
	return n.widthWithin(&budget)
}

func (n *node) widthWithin(budget *int) (width int) {
	*budget--
	switch {
	case *budget < 0 || n.op == opReference || n.op == opRepeat && n.least != n.most:
		return varies
	case n.op == opChars:
		return 1
	case n.op == opAssertion || n.op == opLookaround:
		return 0
	}
	for i, sub := range n.subs {
		switch own := sub.widthWithin(budget); {
		case own == varies || n.op == opChoice && i > 0 && own != width:
			return varies
		case n.op == opChoice:
			width = own
		case n.op == opRepeat:
			width = own * n.least
		default:
			width += own
		}
	}
	return width
}
