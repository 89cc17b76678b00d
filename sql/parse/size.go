package parse

import (
	"regexp"
	"strings"
)

// These are measured: the most that a text's trees and plan take at any one time, in C and in Go.
const (
	bytesPerToken = 900
	// BytesPerCharacter includes the message that brought the text.
	BytesPerCharacter = 8
)

// MemoryFor estimates the bytes that parsing and planning a text will take. It takes none itself.
func MemoryFor(sql string) int64 {
	return int64(countTokens(sql))*bytesPerToken + int64(len(sql))*BytesPerCharacter
}

// countTokens returns about how many of a text's tokens make a node, and more where it is in doubt.
// The real scanner cannot tell, since it keeps them all.
func countTokens(sql string) (tokens int) {
	for at := 0; at < len(sql); {
		switch c := sql[at]; {
		case c <= ' ', c == ',', c == ')', c == ']':
			at++
			continue
		case c == ';':
			tokens++ // once more, for the statement's plan
		}
		length, sure := tokenLength(sql[at:])
		if !sure {
			return tokens + len(sql) - at
		}
		at += length
		tokens++
	}
	return tokens
}

var dollarQuote = regexp.MustCompile(`^\$(?:[A-Za-z_[:^ascii:]][\w[:^ascii:]]*)?\$`)

// tokenLength measures the word, literal, comment or single character that starts a text.
func tokenLength(text string) (length int, sure bool) {
	switch c := text[0]; {
	case strings.HasPrefix(text, "e'"), strings.HasPrefix(text, "E'"):
		// A string on a later line would continue it, with its escapes.
		length = escapeStringLength(text)
		rest := strings.TrimLeft(text[length:], " \t\r\n\f\v")
		return length, !strings.HasPrefix(rest, "'") && !strings.HasPrefix(rest, "--")
	case c == '\'', c == '"':
		return lengthThrough(text, 1, text[:1]), true
	case strings.HasPrefix(text, "--"):
		if end := strings.IndexAny(text, "\r\n"); end >= 0 {
			return end, true
		}
		return len(text), true
	case strings.HasPrefix(text, "/*"):
		length = lengthThrough(text, 2, "*/")
		return length, !strings.Contains(text[2:length], "/*")
	case c == '$':
		if quote := dollarQuote.FindString(text); quote != "" {
			return lengthThrough(text, len(quote), quote), true
		}
		return len(text) - len(strings.TrimLeft(text[1:], "0123456789")), true // a parameter
	case isWordByte(c):
		for length < len(text) && (isWordByte(text[length]) || text[length] == '$') {
			length++
		}
		return length, true
	}
	return 1, true
}

// lengthThrough returns the length up to and including the first closer from an offset on.
func lengthThrough(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

func escapeStringLength(text string) int {
	for i := len("e'"); i < len(text); i++ {
		switch {
		case text[i] == '\\', strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == '\'':
			return i + 1
		}
	}
	return len(text)
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
