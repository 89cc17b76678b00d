package pattern

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// parser reads PostgreSQL's advanced syntax. It panics with a *pgerr.Error.
type parser struct {
	options
	in    string // what is left
	known Repertoire

	// groups has each capturing group by its number less one, or nil until it is closed.
	groups       []*node
	depth, atoms int
	inLookaround bool
}

// options are what flags, or the start of an expression, choose.
type options struct {
	ignoreCase, literal, expanded       bool
	dotStopsAtNewline, anchorsAtNewline bool
}

// set applies a flag, and reports whether it is one.
func (o *options) set(flag rune) bool {
	switch flag {
	case 'i', 'c':
		o.ignoreCase = flag == 'i'
	case 'x', 't':
		o.expanded = flag == 'x'
	case 'q':
		o.literal = true
	case 'm', 'n', 'p', 's', 'w':
		o.dotStopsAtNewline = strings.ContainsRune("mnp", flag)
		o.anchorsAtNewline = strings.ContainsRune("mnw", flag)
	case 'b', 'e':
		panic(pgerr.Unsupported("the regular expression option %c", flag))
	default:
		return false
	}
	return true
}

func (p *parser) cut(prefix string) (ok bool) {
	p.in, ok = strings.CutPrefix(p.in, prefix)
	return ok
}

// peek returns the next character, or utf8.RuneError at the end.
func (p *parser) peek() rune {
	r, _ := utf8.DecodeRuneInString(p.in)
	return r
}

func (p *parser) next() rune {
	r, size := utf8.DecodeRuneInString(p.in)
	p.in = p.in[size:]
	return r
}

// skipSpace passes over the blanks and comments of the expanded syntax.
func (p *parser) skipSpace() {
	for p.expanded {
		p.in = strings.TrimLeftFunc(p.in, unicode.IsSpace)
		if !p.cut("#") {
			return
		}
		_, p.in, _ = strings.Cut(p.in, "\n")
	}
}

// skipComments passes over all that may stand between two tokens.
func (p *parser) skipComments() {
	for p.skipSpace(); p.cut("(?#"); p.skipSpace() {
		_, p.in, _ = strings.Cut(p.in, ")")
	}
}

func (p *parser) expression() *node {
	p.literal = p.literal || p.cut("***=")
	if !p.literal {
		p.cut("***:")
		p.embeddedOptions()
	}
	if p.literal {
		all := &node{op: opSequence}
		for p.in != "" {
			p.countAtom()
			all.subs = append(all.subs, p.character(p.next()))
		}
		return all
	}
	all := p.choice()
	if p.in != "" {
		panic(invalid("parentheses () not balanced"))
	}
	return all
}

func (p *parser) embeddedOptions() {
	rest, ok := strings.CutPrefix(p.in, "(?")
	if first, _ := utf8.DecodeRuneInString(rest); !ok || !isAlpha(first) {
		return
	}
	for p.in = rest; !p.cut(")"); {
		if !p.set(p.next()) {
			panic(invalid("invalid embedded option"))
		}
	}
}

func (p *parser) countAtom() {
	if p.atoms++; p.atoms > maxAtoms {
		panic(errTooComplex())
	}
}

func (p *parser) choice() *node {
	branches := []*node{p.branch()}
	for p.cut("|") {
		p.countAtom()
		branches = append(branches, p.branch())
	}
	return choiceOf(branches)
}

func (p *parser) branch() *node {
	var pieces []piece
	for p.skipComments(); p.in != "" && p.in[0] != '|' && p.in[0] != ')'; p.skipComments() {
		p.countAtom()
		pieces = append(pieces, p.piece())
	}
	return sequenceOf(pieces)
}

func (p *parser) piece() piece {
	if _, ok := p.quantifier(); ok {
		panic(errNoOperand())
	}
	isEscape := p.in[0] == '\\'
	atom, takesQuantifier := p.atom()
	result := piece{least: 1, most: 1}
	if takesQuantifier {
		p.skipComments()
		if quantified, ok := p.quantifier(); ok {
			result = quantified
		}
	}
	result.atom = atom
	result.isReference = isEscape && atom.op == opReference
	return result
}

func errNoOperand() *pgerr.Error { return invalid("quantifier operand invalid") }

// quantifier reads one if it is next, and returns a piece that still lacks its atom.
func (p *parser) quantifier() (q piece, ok bool) {
	q = piece{most: unbounded, prefers: prefersLong}
	switch before := p.in; {
	case p.cut("*"):
	case p.cut("+"):
		q.least = 1
	case p.cut("?"):
		q.most = 1
	case p.cut("{"):
		if p.skipSpace(); !isDigit(p.peek()) {
			p.in = before
			return q, false
		}
		q = p.bounds()
	default:
		return q, false
	}
	if p.cut("?") && q.prefers != 0 {
		q.prefers = prefersShort
	}
	return q, true
}

// bounds reads what follows an opening brace.
func (p *parser) bounds() (q piece) {
	q.least = p.count()
	q.most = q.least
	if p.cut(",") {
		q.most, q.prefers = unbounded, prefersLong
		if p.skipSpace(); isDigit(p.peek()) {
			q.most = p.count()
		}
	}
	if p.in == "" {
		panic(invalid("braces {} not balanced"))
	}
	if !p.cut("}") || q.most != unbounded && q.most < q.least {
		panic(errBadCount())
	}
	return q
}

func (p *parser) count() (n int) {
	const maxCount = 255
	for ; isDigit(p.peek()); p.skipSpace() {
		if n = 10*n + int(p.next()-'0'); n > maxCount {
			panic(errBadCount())
		}
	}
	return n
}

func errBadCount() *pgerr.Error { return invalid("invalid repetition count(s)") }

func (p *parser) atom() (_ *node, takesQuantifier bool) {
	switch {
	case p.cut("[[:<:]]"):
		return assertionOf(wordStart), false
	case p.cut("[[:>:]]"):
		return assertionOf(wordEnd), false
	}
	switch r := p.next(); {
	case r == '^' && p.anchorsAtNewline:
		return assertionOf(lineStart), false
	case r == '^':
		return assertionOf(textStart), false
	case r == '$' && p.anchorsAtNewline:
		return assertionOf(lineEnd), false
	case r == '$':
		return assertionOf(textEnd), false
	case r == '.':
		return p.allBut(new(charSet)), true
	case r == '[':
		return p.bracket(), true
	case r == '(':
		return p.parenthesized()
	case r == '\\':
		n := p.escape()
		return n, n.op != opAssertion
	default:
		return p.character(r), true
	}
}

func assertionOf(a assertion) *node { return &node{op: opAssertion, assertion: a} }
func charsOf(set *charSet) *node    { return &node{op: opChars, chars: set} }

func (p *parser) character(r rune) *node {
	set := new(charSet)
	p.addCharacter(set, r)
	return charsOf(set)
}

func (p *parser) addCharacter(set *charSet, r rune) {
	if p.ignoreCase && p.known.has(r) {
		set.addCases(r)
	} else {
		set.add(r)
	}
}

func (p *parser) allBut(set *charSet) *node {
	if p.dotStopsAtNewline {
		set.add('\n')
	}
	set.negated = true
	return charsOf(set)
}

// parenthesized reads what follows an opening parenthesis.
func (p *parser) parenthesized() (_ *node, takesQuantifier bool) {
	switch {
	case p.cut("?:"):
		return p.body(), true
	case p.cut("?="):
		return p.lookaround(&lookaround{}), false
	case p.cut("?!"):
		return p.lookaround(&lookaround{negated: true}), false
	case p.cut("?<="):
		return p.lookaround(&lookaround{behind: true}), false
	case p.cut("?<!"):
		return p.lookaround(&lookaround{behind: true, negated: true}), false
	case p.inLookaround: // where no group captures
		return p.body(), true
	}
	p.groups = append(p.groups, nil)
	number := len(p.groups)
	body := p.body()
	p.groups[number-1] = &node{op: opCapture, traits: body.traits | hasCaptures, subs: []*node{body}, group: number}
	return p.groups[number-1], true
}

// body reads up to a closing parenthesis, and that.
func (p *parser) body() *node {
	if p.depth++; p.depth > maxDepth {
		panic(errTooComplex())
	}
	body := p.choice()
	if !p.cut(")") {
		panic(invalid("parentheses () not balanced"))
	}
	p.depth--
	return body
}

func (p *parser) lookaround(look *lookaround) *node {
	outer := p.inLookaround
	p.inLookaround = true
	body := p.body()
	p.inLookaround = outer
	return &node{op: opLookaround, subs: []*node{body}, look: look}
}
