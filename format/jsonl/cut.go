package jsonl

import "bytes"

// stringLength returns the length of the string that text starts with, or -1 if it is not closed.
func stringLength(text []byte) int {
	for at := 1; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return -1
}

// nestedLength is stringLength for an object or an array. It only counts brackets.
func nestedLength(text []byte) int {
	depth := 0
	for at := 0; at < len(text); at++ {
		switch text[at] {
		case '"':
			length := stringLength(text[at:])
			if length < 0 {
				return -1
			}
			at += length - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1
			}
		}
	}
	return -1
}

// LastRowEnd returns where a late row ends, in text that starts between two rows, or zero if none does.
// It leaves whatever is malformed for the Splitter to describe.
func LastRowEnd(data []byte, inArray bool) (end int) {
	// No string has a line end, and within a row a comma would have to come between the braces.
	if at := bytes.LastIndex(data, []byte("\n{")); at >= 0 && !inArray {
		before := bytes.TrimRight(data[:at], " \t\r\n")
		line := before[bytes.LastIndexByte(before, '\n')+1:]
		if bytes.HasSuffix(before, []byte("}")) && line[0] == '{' {
			return len(before)
		}
	}
	for at := 0; at < len(data); {
		switch b := data[at]; {
		case b == '{' || b == '[':
			length := nestedLength(data[at:])
			if length < 0 {
				return end
			}
			at += length
			end = at
		case isComment(data[at:]):
			at += lineLength(data[at:])
		case b == ',' || isSpace(b):
			at++
		case b == ']' || len(data)-at < len("```"): // the last chunk takes the array's end, and what follows it
			return end
		default:
			return len(data)
		}
	}
	return end
}
