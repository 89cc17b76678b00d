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

type wordKind uint8

const (
	// spaceWord is a comment too.
	spaceWord wordKind = iota
	plainWord
	quotedWord
	stringWord
	numberWord
	parameterWord
	markWord
)

type shapeWord struct {
	kind wordKind
	text string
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
	case markWord:
		if word.text == "-" && rest != "" && isDigitByte(rest[0]) && s.awaitsOperand() {
			return // a constant's sign
		}
		if word.text == "(" || word.text == ")" {
			s.inList = word.text == "(" && slices.Contains(typesWithModifiers, s.previous.text)
		}
	case stringWord, numberWord:
		if word.kind == stringWord || !s.inList || !s.startsItem() {
			s.parameters++
			written, word.text = "$"+strconv.Itoa(s.parameters), "?"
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
	if s.previous.kind == markWord {
		return s.previous.text != ")" && s.previous.text != "]"
	}
	return slices.Contains([]string{"select", "then", "else", "when", "and", "or", "between"}, s.previous.text)
}

func (s *shaper) write(text string) {
	s.text = append(s.text, text[:min(len(text), MaxShapeText-len(s.text))]...)
}

// nextWord returns the start of a text that the grammar has accepted.
func nextWord(text string) shapeWord {
	while := func(from int, in func(byte) bool) int {
		for from < len(text) && in(text[from]) {
			from++
		}
		return from
	}
	through := func(from int, end string) int {
		if at := strings.Index(text[from:], end); at >= 0 {
			return from + at + len(end)
		}
		return len(text)
	}
	switch first := text[0]; {
	case first <= ' ':
		return shapeWord{spaceWord, text[:while(1, func(b byte) bool { return b <= ' ' })]}
	case strings.HasPrefix(text, "--"):
		return shapeWord{spaceWord, text[:while(2, func(b byte) bool { return b != '\n' && b != '\r' })]}
	case strings.HasPrefix(text, "/*"):
		return shapeWord{spaceWord, text[:commentLength(text)]}
	case first == '"':
		return shapeWord{quotedWord, text[:through(1, `"`)]}
	case first == '\'':
		return shapeWord{stringWord, text[:stringLength(text, false)]}
	case len(text) > 1 && text[1] == '\'' && strings.IndexByte("eEbBxXnN", first) >= 0:
		return shapeWord{stringWord, text[:1+stringLength(text[1:], first == 'e' || first == 'E')]}
	case first == '$' && len(text) > 1 && isDigitByte(text[1]):
		return shapeWord{parameterWord, text[:while(1, isDigitByte)]}
	case first == '$':
		tag := text[:through(1, "$")]
		return shapeWord{stringWord, text[:through(len(tag), tag)]}
	case isDigitByte(first) || first == '.' && len(text) > 1 && isDigitByte(text[1]):
		end := while(1, func(b byte) bool { return isNameByte(b) || b == '.' })
		if end < len(text) && text[end-1]|' ' == 'e' && (text[end] == '-' || text[end] == '+') {
			end = while(end+1, isDigitByte)
		}
		return shapeWord{numberWord, text[:end]}
	case isNameByte(first):
		return shapeWord{plainWord, text[:while(1, func(b byte) bool { return isNameByte(b) || b == '$' })]}
	}
	return shapeWord{markWord, text[:1]}
}

func isDigitByte(b byte) bool { return '0' <= b && b <= '9' }

func isNameByte(b byte) bool {
	return b >= 0x80 || b == '_' || isDigitByte(b) || 'a' <= b|' ' && b|' ' <= 'z'
}

func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			if i++; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

// stringLength measures a quoted string, which may go on after a line's end.
func stringLength(text string, hasEscapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '\\' && hasEscapes {
			i++
			continue
		}
		if text[i] != '\'' {
			continue
		}
		rest := strings.TrimLeft(text[i+1:], " \t\r\n")
		if !strings.HasPrefix(rest, "'") {
			return i + 1
		}
		i = len(text) - len(rest)
	}
	return len(text)
}
