// Package tsearch holds the values of text search: documents as vectors of lexemes, and queries.
//
// Each is stored in its binary form of the protocol, which is thus part of the data format.
// Bad input is reported by panicking with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package tsearch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// PostgreSQL's limits.
const (
	MaxWordBytes = 2046
	MaxPlace     = 1<<14 - 1
	maxPositions = 256
	maxBytes     = 1<<20 - 1
)

// Weight is 0 for D, and rises to 3 for A.
type Weight uint8

// WeightLetters has the letter of each Weight.
const WeightLetters = "DCBA"

// ParseWeight reads a weight's letter, in either case.
func ParseWeight(letter byte) (_ Weight, ok bool) {
	at := strings.IndexByte(WeightLetters+"dcba", letter)
	return Weight(at % len(WeightLetters)), at >= 0
}

// Position is an occurrence of a lexeme: its weight in two bits, and its place among the words in the others.
type Position uint16

// At returns a position. Places past the last that can be told apart become that one.
func At(place int, w Weight) Position { return Position(w)<<14 | Position(min(place, MaxPlace)) }

// Place counts words, from 1.
func (p Position) Place() int { return int(p & MaxPlace) }

// Weight returns the occurrence's weight.
func (p Position) Weight() Weight { return Weight(p >> 14) }

// Lexeme is a word with its occurrences in order, or with none if they were stripped.
type Lexeme struct {
	Word      string
	Positions []Position
}

// Vector is distinct lexemes, in the order of their bytes.
type Vector []Lexeme

// NewVector sorts and merges lexemes, in place. Of two occurrences at one place it keeps the weightier.
func NewVector(lexemes []Lexeme) Vector {
	slices.SortStableFunc(lexemes, func(a, b Lexeme) int { return strings.Compare(a.Word, b.Word) })
	v := Vector(lexemes[:0])
	for _, l := range lexemes {
		if last := len(v) - 1; last >= 0 && v[last].Word == l.Word {
			v[last].Positions = append(v[last].Positions, l.Positions...)
		} else {
			v = append(v, Lexeme{l.Word, slices.Clip(l.Positions)})
		}
	}
	for i, l := range v {
		slices.SortFunc(l.Positions, func(a, b Position) int { return cmp.Or(cmp.Compare(a.Place(), b.Place()), cmp.Compare(b, a)) })
		distinct := slices.CompactFunc(l.Positions, func(a, b Position) bool { return a.Place() == b.Place() })
		v[i].Positions = distinct[:min(len(distinct), maxPositions)]
		checkWord(l.Word)
	}
	if size := v.size(); size > maxBytes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "string is too long for tsvector (%d bytes, max %d bytes)", size, maxBytes))
	}
	return v
}

// size is the room that PostgreSQL needs for the words and positions, by which it limits and orders vectors.
func (v Vector) size() (size int) {
	for _, l := range v {
		size += len(l.Word)
		if len(l.Positions) > 0 {
			size += size%2 + 2 + 2*len(l.Positions) // padding, a count, and the positions
		}
	}
	return size
}

// Find returns the lexeme that is a word, or all that start with it.
func (v Vector) Find(word string, prefix bool) Vector {
	from := sort.Search(len(v), func(i int) bool { return v[i].Word >= word })
	to := from
	for to < len(v) && (v[to].Word == word || prefix && strings.HasPrefix(v[to].Word, word)) {
		to++
	}
	return v[from:to]
}

// ParseVector reads a vector's text.
func ParseVector(text string) Vector {
	s := scanner{"tsvector", text, text}
	var lexemes []Lexeme
	for s.more() {
		l := Lexeme{Word: s.word("")}
		for more := s.accept(":"); more; more = s.accept(",") {
			l.Positions = append(l.Positions, s.position())
		}
		lexemes = append(lexemes, l)
	}
	return NewVector(lexemes)
}

func (s *scanner) position() Position {
	digits := s.span("0123456789")
	place, _ := strconv.Atoi(digits) // too large a number gives the largest
	switch {
	case digits == "":
		panic(s.syntaxError())
	case place == 0:
		panic(pgerr.New(pgerr.SyntaxError, `wrong position info in tsvector: "%s"`, s.text))
	}
	var weight Weight
	for _, letter := range []byte(strings.ReplaceAll(s.span("abcdABCD*"), "*", "A")) {
		if weight != 0 {
			panic(s.syntaxError())
		}
		weight, _ = ParseWeight(letter)
	}
	if s.rest != "" && strings.IndexByte(blanks+",", s.rest[0]) < 0 {
		panic(s.syntaxError())
	}
	return At(place, weight)
}

// AppendText appends the vector's text.
func (v Vector) AppendText(dst []byte) []byte {
	for i, l := range v {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendQuoted(dst, l.Word)
		separator := byte(':')
		for _, p := range l.Positions {
			dst = strconv.AppendInt(append(dst, separator), int64(p.Place()), 10)
			if p.Weight() > 0 {
				dst = append(dst, WeightLetters[p.Weight()])
			}
			separator = ','
		}
	}
	return dst
}

// Append appends the vector's encoding: the number of lexemes, and for each
// its word, a zero byte, the number of its positions, and those.
func (v Vector) Append(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v)))
	for _, l := range v {
		dst = append(append(dst, l.Word...), 0)
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(l.Positions)))
		for _, p := range l.Positions {
			dst = binary.BigEndian.AppendUint16(dst, uint16(p))
		}
	}
	return dst
}

// DecodeVector undoes Append. The words alias encoded.
func DecodeVector(encoded []byte) Vector {
	r := reader(encoded)
	v := make(Vector, r.uint32())
	positions := make([]Position, 0, 2*len(v))
	for i := range v {
		word := r.take(bytes.IndexByte(r, 0) + 1)
		first := len(positions)
		for range r.uint16() {
			positions = append(positions, Position(r.uint16()))
		}
		v[i] = Lexeme{unsafe.String(&word[0], len(word)-1), slices.Clip(positions[first:])}
	}
	return v
}

// ReadVector is DecodeVector for what a client sent.
func ReadVector(wire []byte) Vector {
	r := reader(wire)
	var lexemes []Lexeme
	for range r.uint32() {
		l := Lexeme{Word: r.word()}
		for range r.uint16() {
			p := Position(r.uint16())
			if p.Place() == 0 {
				panic(malformed())
			}
			l.Positions = append(l.Positions, p)
		}
		lexemes = append(lexemes, l)
	}
	r.expectEnd()
	return NewVector(lexemes)
}

// AppendKey appends bytes that give PostgreSQL's order: by size, and then lexeme by lexeme, with later positions first.
func (v Vector) AppendKey(dst []byte) []byte {
	const entryBytes = 4
	dst = binary.BigEndian.AppendUint32(dst, uint32(entryBytes*len(v)+v.size()))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(v)))
	for _, l := range v {
		dst = append(dst, ^byte(min(len(l.Positions), 1)))
		dst = append(append(dst, l.Word...), 0)
		dst = binary.BigEndian.AppendUint16(dst, ^uint16(len(l.Positions)))
		for _, p := range l.Positions {
			dst = binary.BigEndian.AppendUint16(dst, ^uint16(p<<2|p>>14))
		}
	}
	return dst
}
