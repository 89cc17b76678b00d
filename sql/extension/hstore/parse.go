package hstore

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// parser reads key => value, key => value. Either may be in double quotes.
type parser struct {
	text []byte
	at   int
}

func parse(_, text []byte, _ *types.Format) (_ types.Value, err error) {
	defer pgerr.Catch(&err)
	p := parser{text: text}
	var pairs []pair
	for p.skipSpace(); !p.atEnd(); p.skipSpace() {
		key, _ := p.word('=')
		p.skipSpace()
		p.expect('=')
		p.expect('>')
		p.skipSpace()
		value, quoted := p.word(',')
		pairs = append(pairs, pair{key, types.Value{Bytes: value, Null: !quoted && bytes.EqualFold(value, []byte("null"))}})
		p.skipSpace()
		if !p.atEnd() {
			p.expect(',')
		}
	}
	return types.Value{Bytes: encode(pairs)}, nil
}

func isSpace(b byte) bool { return strings.IndexByte(" \t\n\r\v\f", b) >= 0 }

func (p *parser) atEnd() bool { return p.at == len(p.text) }

func (p *parser) skipSpace() {
	for !p.atEnd() && isSpace(p.text[p.at]) {
		p.at++
	}
}

func (p *parser) peek() byte {
	if p.atEnd() {
		panic(pgerr.New(pgerr.SyntaxError, "syntax error in hstore: unexpected end of string"))
	}
	return p.text[p.at]
}

func (p *parser) unexpected() *pgerr.Error {
	char, _ := utf8.DecodeRune(p.text[p.at:])
	return pgerr.New(pgerr.SyntaxError, `syntax error in hstore, near "%c" at position %d`, char, p.at)
}

func (p *parser) expect(b byte) {
	if p.peek() != b {
		panic(p.unexpected())
	}
	p.at++
}

// character reads a byte, which a backslash may escape.
func (p *parser) character() byte {
	if p.peek() == '\\' {
		p.at++
	}
	b := p.peek()
	p.at++
	return b
}

// word reads a key or a value. Without quotes it ends before a space or the given byte.
func (p *parser) word(end byte) (word []byte, quoted bool) {
	switch first := p.peek(); {
	case first == '"':
		p.at++
		for p.peek() != '"' {
			word = append(word, p.character())
		}
		p.at++
		return word, true
	case first == '=' && end == '=':
		panic(p.unexpected())
	}
	word = append(word, p.character())
	for !p.atEnd() && p.peek() != end && !isSpace(p.peek()) {
		word = append(word, p.character())
	}
	return word, false
}
