package pattern

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// class is a named set of characters, as PostgreSQL's collation pg_c_utf8 has it.
type class func(rune) bool

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
func isAlnum(r rune) bool { return isDigit(r) || isAlpha(r) }
func isWord(r rune) bool  { return r == '_' || isAlnum(r) }
func isUpper(r rune) bool { return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r) }
func isLower(r rune) bool { return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r) }

func isAlpha(r rune) bool {
	return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Nl, unicode.Other_Alphabetic)
}

func isGraph(r rune) bool {
	return unicode.In(r, unicode.L, unicode.M, unicode.N, unicode.P, unicode.S, unicode.Cf, unicode.Co)
}

var namedClasses = map[string]class{
	"alnum":  isAlnum,
	"alpha":  isAlpha,
	"ascii":  func(r rune) bool { return r < utf8.RuneSelf },
	"blank":  func(r rune) bool { return r == ' ' || r == '\t' },
	"cntrl":  unicode.IsControl,
	"digit":  isDigit,
	"graph":  isGraph,
	"lower":  isLower,
	"print":  func(r rune) bool { return isGraph(r) || unicode.Is(unicode.Zs, r) },
	"punct":  func(r rune) bool { return !isAlpha(r) && (unicode.IsPunct(r) || unicode.IsSymbol(r)) },
	"space":  unicode.IsSpace,
	"upper":  isUpper,
	"word":   isWord,
	"xdigit": func(r rune) bool { return unicode.Is(unicode.ASCII_Hex_Digit, r) },
}

// Repertoire is the last character that can have a case or belong to a class. The collation decides it.
type Repertoire rune

// The repertoires.
const (
	ASCII   Repertoire = unicode.MaxASCII
	Unicode Repertoire = unicode.MaxRune
)

func (known Repertoire) has(r rune) bool { return r <= rune(known) }

func (known Repertoire) limit(c class) class {
	return func(r rune) bool { return known.has(r) && c(r) }
}

func (known Repertoire) toLower(r rune) rune {
	if known.has(r) {
		return unicode.ToLower(r)
	}
	return r
}

// namedClass returns the class written [:name:], or nil.
func (known Repertoire) namedClass(name string) class {
	switch c := namedClasses[name]; {
	case c == nil, name == "cntrl": // which is the same in every locale
		return c
	default:
		return known.limit(c)
	}
}

// escapedClass returns the class that a backslash and a letter stand for, or nil.
func (known Repertoire) escapedClass(letter rune) class {
	switch letter {
	case 'd':
		return isDigit
	case 's':
		return known.limit(unicode.IsSpace)
	case 'w':
		return known.limit(isWord)
	case 'D', 'S', 'W':
		opposite := known.escapedClass(unicode.ToLower(letter))
		return func(r rune) bool { return !opposite(r) }
	}
	return nil
}

// charSet is what one character of a match may be.
type charSet struct {
	ranges  []charRange
	classes []class
	negated bool
}

type charRange struct{ first, last rune }

func (s *charSet) contains(r rune) bool {
	listed := slices.ContainsFunc(s.ranges, func(c charRange) bool { return c.first <= r && r <= c.last }) ||
		slices.ContainsFunc(s.classes, func(c class) bool { return c(r) })
	return listed != s.negated
}

func (s *charSet) isAny() bool { return s.negated && s.ranges == nil && s.classes == nil }

func (s *charSet) isSingle() bool {
	return !s.negated && s.classes == nil && len(s.ranges) == 1 && s.ranges[0].first == s.ranges[0].last
}

func (s *charSet) add(r rune) { s.ranges = append(s.ranges, charRange{r, r}) }

// addCases adds a character in lower and in upper case.
func (s *charSet) addCases(r rune) {
	s.add(unicode.ToLower(r))
	s.add(unicode.ToUpper(r))
}

// addCasesOfRange adds the other cases of a range's characters.
func (s *charSet) addCasesOfRange(c charRange) {
	for _, cased := range unicode.CaseRanges {
		for r := max(c.first, rune(cased.Lo)); r <= min(c.last, rune(cased.Hi)); r++ {
			for _, other := range [...]rune{unicode.ToLower(r), unicode.ToUpper(r)} {
				if other < c.first || other > c.last {
					s.add(other)
				}
			}
		}
	}
}

// alphabet is a rough set of characters: a bit for each of ASCII, and one flag for all others.
type alphabet struct {
	ascii  [2]uint64
	others bool
}

func (s *charSet) alphabet() (a alphabet) {
	a.others = s.negated || s.classes != nil
	for _, c := range s.ranges {
		a.others = a.others || c.last >= utf8.RuneSelf
		for r := c.first; r <= min(c.last, unicode.MaxASCII); r++ {
			a.ascii[r/64] |= 1 << (r % 64)
		}
	}
	for _, c := range s.classes {
		for r := range rune(utf8.RuneSelf) {
			if c(r) {
				a.ascii[r/64] |= 1 << (r % 64)
			}
		}
	}
	if s.negated {
		a.ascii = [2]uint64{^a.ascii[0], ^a.ascii[1]}
	}
	return a
}

func (a *alphabet) add(b alphabet) {
	a.ascii[0] |= b.ascii[0]
	a.ascii[1] |= b.ascii[1]
	a.others = a.others || b.others
}

func (a alphabet) overlaps(b alphabet) bool {
	return a.ascii[0]&b.ascii[0] != 0 || a.ascii[1]&b.ascii[1] != 0 || a.others && b.others
}

// mayBeginWith reports whether one of the characters may have a given first byte.
func (a alphabet) mayBeginWith(c byte) bool {
	if c < utf8.RuneSelf {
		return a.ascii[c/64]>>(c%64)&1 != 0
	}
	return a.others && utf8.RuneStart(c)
}

// kind is a character as far as assertions can tell them apart.
type kind uint8

const (
	edgeKind kind = iota // before a text and after it
	newlineKind
	wordKind
	otherKind
	kinds
)

// assertion matches no character, between two of the right kinds.
type assertion uint8

const (
	always assertion = iota
	textStart
	textEnd
	lineStart
	lineEnd
	wordStart
	wordEnd
	wordEdge
	noWordEdge
)

func (a assertion) holds(before, after kind) bool {
	switch a {
	case textStart:
		return before == edgeKind
	case textEnd:
		return after == edgeKind
	case lineStart:
		return before == edgeKind || before == newlineKind
	case lineEnd:
		return after == edgeKind || after == newlineKind
	case wordStart:
		return before != wordKind && after == wordKind
	case wordEnd:
		return before == wordKind && after != wordKind
	case wordEdge:
		return (before == wordKind) != (after == wordKind)
	case noWordEdge:
		return (before == wordKind) == (after == wordKind)
	}
	return true
}
