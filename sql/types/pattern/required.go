package pattern

import (
	"unicode/utf8"
	"unsafe"

	"github.com/gpgo/gpgo/internal/simd"
)

// requiredText returns the longest run of plain characters that every match of a tree holds, or the start of that.
func requiredText(root *node) []byte {
	const enough = 32
	var longest, run []byte
	var walk func(n *node)
	walk = func(n *node) {
		switch {
		case n.op == opSequence || n.op == opCapture:
			for _, sub := range n.subs {
				walk(sub)
			}
		case n.op == opChars && n.chars.isSingle():
			run = utf8.AppendRune(run, n.chars.ranges[0].first)
			if len(run) > len(longest) {
				longest = run
			}
		default:
			run = nil
		}
	}
	walk(root)
	return longest[:min(len(longest), enough)]
}

// lacksRequired rules a text out several times faster than an automaton could.
func (re *Regexp) lacksRequired(text string) bool {
	return len(re.required) > 0 && simd.Index(unsafe.Slice(unsafe.StringData(text), len(text)), re.required) < 0
}
