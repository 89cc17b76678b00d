package pattern

import (
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func errOpenBracket() *pgerr.Error { return invalid("brackets [] not balanced") }
func errBadRange() *pgerr.Error    { return invalid("invalid character range") }

// bracket reads what follows an opening bracket.
func (p *parser) bracket() *node {
	set, negated := new(charSet), p.cut("^")
	for isFirst := true; isFirst || !p.cut("]"); isFirst = false {
		if !isFirst && p.atRangeDash() {
			panic(errBadRange())
		}
		p.countAtom()
		if !p.bracketClass(set) {
			p.bracketRange(set)
		}
	}
	if negated {
		return p.allBut(set)
	}
	return charsOf(set)
}

func (p *parser) atRangeDash() bool {
	return strings.HasPrefix(p.in, "-") && !strings.HasPrefix(p.in, "-]")
}

// bracketClass reads a class into set, if one is next.
func (p *parser) bracketClass(set *charSet) bool {
	switch {
	case p.cut("[:"):
		name := p.upTo(":]")
		if p.ignoreCase && (name == "upper" || name == "lower") {
			name = "alpha"
		}
		named := p.known.namedClass(name)
		if named == nil {
			panic(invalid("invalid character class"))
		}
		set.classes = append(set.classes, named)
	case p.cut("[="):
		p.addCharacter(set, collatingElement(p.upTo("=]")))
	case len(p.in) > 1 && p.in[0] == '\\' && p.known.escapedClass(rune(p.in[1])) != nil:
		set.classes = append(set.classes, p.known.escapedClass(rune(p.in[1])))
		p.in = p.in[2:]
	default:
		return false
	}
	return true
}

// bracketRange reads a character or a range into set.
func (p *parser) bracketRange(set *charSet) {
	first := p.bracketCharacter()
	if !p.atRangeDash() {
		p.addCharacter(set, first)
		return
	}
	p.next()
	if p.bracketClass(set) {
		panic(errBadRange())
	}
	c := charRange{first, p.bracketCharacter()}
	if c.last < c.first {
		panic(errBadRange())
	}
	set.ranges = append(set.ranges, c)
	if p.ignoreCase {
		before := len(set.ranges)
		set.addCasesOfRange(charRange{c.first, min(c.last, rune(p.known))})
		p.atoms += len(set.ranges) - before
	}
}

func (p *parser) bracketCharacter() rune {
	switch {
	case p.in == "":
		panic(errOpenBracket())
	case p.cut("[."):
		return collatingElement(p.upTo(".]"))
	case p.cut(`\`):
		if _, isReference := p.referenceNumber(); isReference {
			panic(errBadEscape())
		}
		return p.escapedCharacter()
	}
	return p.next()
}

func (p *parser) upTo(closing string) string {
	text, rest, ok := strings.Cut(p.in, closing)
	if !ok {
		panic(errOpenBracket())
	}
	p.in = rest
	return text
}

func collatingElement(name string) rune {
	r, size := utf8.DecodeRuneInString(name)
	if name == "" {
		panic(invalid("invalid collating element"))
	} else if size < len(name) {
		panic(pgerr.Unsupported("a named collating element in a regular expression"))
	}
	return r
}
