package parse

import "strings"

type wordKind uint8

const (
	// spaceWord is a comment too.
	spaceWord wordKind = iota
	plainWord
	quotedWord
	stringWord
	numberWord
	parameterWord
	punctuationWord
)

// shapeWord is a token, as nextWord cuts it.
type shapeWord struct {
	kind wordKind
	text string
}

// nextWord returns the start of a text that the grammar has accepted.
func nextWord(text string) shapeWord {
	while := func(from int, in func(byte) bool) int {
		for from < len(text) && in(text[from]) {
			from++
		}
		return from
	}
	switch first := text[0]; {
	case first <= ' ':
		return shapeWord{spaceWord, text[:while(1, func(b byte) bool { return b <= ' ' })]}
	case strings.HasPrefix(text, "--"):
		return shapeWord{spaceWord, text[:while(2, func(b byte) bool { return b != '\n' && b != '\r' })]}
	case strings.HasPrefix(text, "/*"):
		return shapeWord{spaceWord, text[:commentLength(text)]}
	case first == '"':
		return shapeWord{quotedWord, text[:lengthThrough(text, 1, `"`)]}
	case first == '\'':
		return shapeWord{stringWord, text[:stringLength(text, false)]}
	case len(text) > 1 && text[1] == '\'' && strings.IndexByte("eEbBxXnN", first) >= 0:
		return shapeWord{stringWord, text[:1+stringLength(text[1:], first == 'e' || first == 'E')]}
	case first == '$' && len(text) > 1 && isDigitByte(text[1]):
		return shapeWord{parameterWord, text[:while(1, isDigitByte)]}
	case first == '$':
		tag := text[:lengthThrough(text, 1, "$")]
		return shapeWord{stringWord, text[:lengthThrough(text, len(tag), tag)]}
	case isDigitByte(first) || first == '.' && len(text) > 1 && isDigitByte(text[1]):
		end := while(1, func(b byte) bool { return isWordByte(b) || b == '.' })
		if end < len(text) && text[end-1]|' ' == 'e' && (text[end] == '-' || text[end] == '+') {
			end = while(end+1, isDigitByte)
		}
		return shapeWord{numberWord, text[:end]}
	case isWordByte(first):
		return shapeWord{plainWord, text[:while(1, func(b byte) bool { return isWordByte(b) || b == '$' })]}
	}
	return shapeWord{punctuationWord, text[:1]}
}

func isDigitByte(b byte) bool { return '0' <= b && b <= '9' }

func commentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			depth--
			i++
			if depth == 0 {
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
