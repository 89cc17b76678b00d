package pattern

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

var escapedAssertions = map[rune]assertion{'A': textStart, 'Z': textEnd, 'm': wordStart, 'M': wordEnd, 'y': wordEdge, 'Y': noWordEdge}

var escapedCharacters = map[rune]rune{'a': '\a', 'b': '\b', 'B': '\\', 'e': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v'}

func errBadEscape() *pgerr.Error { return invalid(`invalid escape \ sequence`) }

// escape reads what follows a backslash outside brackets.
func (p *parser) escape() *node {
	if a, ok := escapedAssertions[p.peek()]; ok {
		p.next()
		return assertionOf(a)
	}
	if c := p.known.escapedClass(p.peek()); c != nil {
		p.next()
		return charsOf(&charSet{classes: []class{c}})
	}
	group, ok := p.referenceNumber()
	if !ok {
		return p.character(p.escapedCharacter())
	}
	if p.inLookaround || group > len(p.groups) || p.groups[group-1] == nil {
		panic(invalid("invalid backreference number"))
	}
	return &node{op: opReference, traits: hasReferences, subs: p.groups[group-1].subs, group: group}
}

// leading returns the longest start of what is left, up to a size, that has only the given characters.
func (p *parser) leading(characters string, most int) string {
	start := p.in[:min(most, len(p.in))]
	return start[:len(start)-len(strings.TrimLeft(start, characters))]
}

// referenceNumber reads the digits of a back reference. Several that number no group are an octal escape.
func (p *parser) referenceNumber() (group int, ok bool) {
	digits := p.leading("0123456789", math.MaxUint8)
	group, err := strconv.Atoi(digits)
	if err != nil || digits[0] == '0' || len(digits) > 1 && group > len(p.groups) {
		return 0, false
	}
	p.in = p.in[len(digits):]
	return group, true
}

// escapedCharacter reads what follows a backslash that stands for one character.
func (p *parser) escapedCharacter() rune {
	if p.in == "" {
		panic(errBadEscape())
	}
	if digits := p.leading("01234567", 3); digits != "" {
		if len(digits) == 3 && digits[0] > '3' { // which would pass one byte
			digits = digits[:2]
		}
		return p.code(digits, 8)
	}
	switch r := p.next(); {
	case r == 'u':
		return p.hexadecimal(4, 4)
	case r == 'U':
		return p.hexadecimal(8, 8)
	case r == 'x':
		return p.hexadecimal(1, math.MaxUint8)
	case r == 'c' && p.in != "":
		return p.next() & 0x1f
	case escapedCharacters[r] != 0:
		return escapedCharacters[r]
	case r < utf8.RuneSelf && isAlnum(r):
		panic(errBadEscape())
	default:
		return r
	}
}

func (p *parser) hexadecimal(least, most int) rune {
	digits := p.leading("0123456789abcdefABCDEF", most)
	if len(digits) < least {
		panic(errBadEscape())
	}
	return p.code(digits, 16)
}

// code reads the given digits, which come next, as a character's number.
func (p *parser) code(digits string, base int) rune {
	code, err := strconv.ParseInt(digits, base, 32)
	if err != nil || code == math.MaxInt32 {
		panic(errBadEscape())
	}
	p.in = p.in[len(digits):]
	return rune(code)
}
