package parse

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Shape is a statement without its constants, by which pg_stat_statements groups.
type Shape struct {
	// ID is the same for statements that differ only in constants, comments, spacing and the case of unquoted words.
	ID int64
	// Text has $n in place of each constant, and is cut at MaxShapeText.
	Text string
}

// MaxShapeText is about the most bytes of a Shape's text.
const MaxShapeText = 4096

// ShapeOf returns a statement's shape. A routine's body is kept, since it is the statement.
// Every other string goes, and with it any password.
//
// It cuts the text up by itself, as a call of PostgreSQL's scanner would be a twentieth of a short statement's time.
func ShapeOf(s *Statement) Shape {
	keepsStrings := s.Node.GetDoStmt() != nil || s.Node.GetCreateFunctionStmt() != nil
	text := s.Text()
	shaper := shaper{text: make([]byte, 0, min(len(text)+16, MaxShapeText)), parameters: lastParameter(text)}
	for text != "" {
		word := nextWord(text)
		text = text[len(word.text):]
		if word.kind == stringWord && keepsStrings {
			word.kind = quotedWord
		}
		shaper.add(word, text)
	}
	return Shape{ID: int64(shaper.hash), Text: strings.ToValidUTF8(string(shaper.text), "")}
}

func lastParameter(text string) (last int) {
	if !strings.Contains(text, "$") {
		return 0
	}
	for text != "" {
		word := nextWord(text)
		text = text[len(word.text):]
		if word.kind == parameterWord {
			number, _ := strconv.Atoi(word.text[1:])
			last = max(last, number)
		}
	}
	return last
}

// shaper builds a Shape a word at a time.
type shaper struct {
	hash       uint64
	text       []byte
	parameters int
	// previous is the last word that is no space, in lower case.
	previous shapeWord
	// inList is set in what follows BY, and in a type's modifiers. A number there is no constant if it stands alone.
	inList bool
}

var typesWithModifiers = []string{"numeric", "decimal", "varchar", "char", "character", "varying", "bit", "timestamp", "time", "float"}

// add takes a word, and the text after it.
func (s *shaper) add(word shapeWord, rest string) {
	written := word.text
	switch word.kind {
	case spaceWord:
		s.write(written)
		return
	case plainWord:
		word.text = strings.ToLower(word.text)
		s.inList = word.text == "by" || s.inList && (word.text == "asc" || word.text == "desc" || s.startsItem())
	case punctuationWord:
		if word.text == "-" && rest != "" && isDigitByte(rest[0]) && s.awaitsOperand() {
			return // a constant's sign
		}
		if word.text == "(" || word.text == ")" {
			s.inList = word.text == "(" && slices.Contains(typesWithModifiers, s.previous.text)
		}
	case stringWord, numberWord:
		if word.kind == stringWord || !s.inList || !s.startsItem() {
			s.parameters++
			written = "$" + strconv.Itoa(s.parameters)
			word.text = "?"
		}
	}
	s.write(written)
	s.hash = xxh3.HashStringSeed(word.text, s.hash)
	s.previous = word
}

func (s *shaper) startsItem() bool {
	return s.previous.text == "by" || s.previous.text == "," || s.previous.text == "("
}

func (s *shaper) awaitsOperand() bool {
	if s.previous.kind == punctuationWord {
		return s.previous.text != ")" && s.previous.text != "]"
	}
	return slices.Contains([]string{"select", "then", "else", "when", "and", "or", "between"}, s.previous.text)
}

func (s *shaper) write(text string) {
	s.text = append(s.text, text[:min(len(text), MaxShapeText-len(s.text))]...)
}
