package builtin

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register("Pattern matching",
		fn("~~ like", "LIKE: `%` matches any characters, and `_` one.", "'abc' LIKE '_b%'", "t", likeOperator("text bpchar name bytea", false, true)...),
		fn("!~~ notlike", "NOT LIKE.", "'abc' NOT LIKE 'c'", "t", likeOperator("text bpchar name bytea", false, false)...),
		fn("~~*", "ILIKE, which ignores case.", "'ABC' ILIKE 'a%'", "t", likeOperator("text bpchar name", true, true)...),
		fn("!~~*", "NOT ILIKE.", "'ABC' NOT ILIKE 'a%'", "f", likeOperator("text bpchar name", true, false)...),
		fn("like_escape", "Rewrites a pattern from another escape character to the backslash.", "'50%' LIKE '50#%' ESCAPE '#'", "t",
			kernel.F2("text, text -> text", likeEscape), kernel.F2("bytea, bytea -> bytea", likeEscape)),
	)
}

// likePiece is some characters of any kind, and then a literal.
type likePiece struct {
	skip    int
	literal []byte
}

// likePattern is the runs of pieces between a pattern's percent signs.
type likePattern struct {
	runs     [][]likePiece
	bytewise bool
	// dangling is set if the pattern ends in an escape, which is an error for a
	// text that gets that far.
	dangling bool
}

func compileLike(pattern string, bytewise bool) *likePattern {
	p := &likePattern{runs: [][]likePiece{{{}}}, bytewise: bytewise}
	for i := 0; i < len(pattern); i++ {
		run := &p.runs[len(p.runs)-1]
		last := &(*run)[len(*run)-1]
		switch c := pattern[i]; {
		case c == '%':
			p.runs = append(p.runs, []likePiece{{}})
		case c == '_' && len(last.literal) == 0:
			last.skip++
		case c == '_':
			*run = append(*run, likePiece{skip: 1})
		case c != '\\':
			last.literal = append(last.literal, c)
		case i+1 < len(pattern):
			i++
			last.literal = append(last.literal, pattern[i])
		default:
			*run, p.dangling = append(*run, likePiece{skip: 1}), true
			p.runs = append(p.runs, []likePiece{{}})
		}
	}
	return p
}

func (p *likePattern) charLen(text []byte) int {
	if p.bytewise || text[0] < utf8.RuneSelf {
		return 1
	}
	_, size := utf8.DecodeRune(text)
	return size
}

// cutPrefix matches a run at the start of text.
func (p *likePattern) cutPrefix(text []byte, run []likePiece) (rest []byte, ok bool) {
	for _, piece := range run {
		for range piece.skip {
			if len(text) == 0 {
				return nil, false
			}
			text = text[p.charLen(text):]
		}
		if text, ok = bytes.CutPrefix(text, piece.literal); !ok {
			return nil, false
		}
	}
	return text, true
}

// cutFirst matches a run as early as it can, which never rules out a later run.
func (p *likePattern) cutFirst(text []byte, run []likePiece) (rest []byte, ok bool) {
	if len(run) == 1 && run[0].skip == 0 {
		_, rest, ok = bytes.Cut(text, run[0].literal)
		return rest, ok
	}
	for ; len(text) > 0; text = text[p.charLen(text):] {
		if rest, ok = p.cutPrefix(text, run); ok {
			return rest, true
		}
	}
	return nil, false
}

func (p *likePattern) hasSuffix(text []byte, run []likePiece) bool {
	if len(run) == 1 && run[0].skip == 0 {
		return bytes.HasSuffix(text, run[0].literal)
	}
	for ; len(text) > 0; text = text[p.charLen(text):] {
		if rest, ok := p.cutPrefix(text, run); ok && len(rest) == 0 {
			return true
		}
	}
	return false
}

func (p *likePattern) matches(text []byte) bool {
	text, ok := p.cutPrefix(text, p.runs[0])
	if !ok || len(p.runs) == 1 {
		return ok && len(text) == 0
	}
	for _, run := range p.runs[1 : len(p.runs)-1] {
		if text, ok = p.cutFirst(text, run); !ok {
			return false
		}
	}
	if p.dangling {
		panic(pgerr.New(pgerr.InvalidEscapeSequence, "LIKE pattern must not end with escape character"))
	}
	return p.hasSuffix(text, p.runs[len(p.runs)-1])
}

// longestLiteral returns the longest text that a match must have somewhere within.
func (p *likePattern) longestLiteral() (longest []byte) {
	for i := 1; i < len(p.runs)-1; i++ {
		for _, piece := range p.runs[i] {
			if len(piece.literal) > len(longest) {
				longest = piece.literal
			}
		}
	}
	return longest
}

// matchTogether searches for a literal through all rows at once, if they lie close
// together and in order, and then tries only those where it was found.
func (p *likePattern) matchTogether(dst []int64, v *vector.Vector, want bool) bool {
	needle := p.longestLiteral()
	if len(needle) == 0 || v.Dict != nil {
		return false
	}
	first, _ := vector.Span(v.Words[0])
	end, total := first, 0
	for _, ref := range v.Words {
		offset, length := vector.Span(ref)
		if offset < end {
			return false
		}
		end, total = offset+length, total+length
	}
	if end-first > 4*total {
		return false
	}
	next, heap := -1, v.Heap()[:end]
	for i, ref := range v.Words[:len(dst)] {
		offset, length := vector.Span(ref)
		if next < offset {
			if next = offset + simd.Index(heap[offset:], needle); next < offset {
				next = end
			}
		}
		dst[i] = int64(vector.Bit((next < offset+length && p.matches(heap[offset:offset+length])) == want))
	}
	return true
}

func likeOperator(typeNames string, ignoreCase, want bool) []overload {
	compiled := func(c *function.Call, pattern string) *likePattern {
		return kernel.Memo(c, pattern, func(pattern string) *likePattern {
			if ignoreCase {
				pattern = strings.ToLower(pattern)
			}
			return compileLike(pattern, c.Args[0].Is(types.Bytea))
		})
	}
	constant := func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		p := compiled(c, args[1].Text(0))
		if !args[1].Const || p.dangling {
			return false
		}
		out.Reset(vector.Word, c.Rows)
		if !ignoreCase && p.matchTogether(out.Words, args[0], want) {
			return true
		}
		var lowered buf
		for i := range out.Words {
			text := args[0].Bytes(i)
			if ignoreCase {
				lowered = appendLower(lowered[:0], text)
				text = lowered
			}
			out.Words[i] = int64(vector.Bit(p.matches(text) == want))
		}
		return true
	}
	return forTypes(typeNames, "T, text -> bool", func(signature string) overload {
		signature = strings.Replace(signature, "bytea, text", "bytea, bytea", 1)
		return kernel.Quick(constant, kernel.F4(signature, func(r *row, scratch buf, text []byte, pattern string) bool {
			if ignoreCase {
				text = appendLower(scratch, text)
			}
			return compiled(r.Call, pattern).matches(text) == want
		}))
	})
}

func checkEscape(escape string) {
	if utf8.RuneCountInString(escape) > 1 {
		panic(pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").Hint("Escape string must be empty or one character."))
	}
}

func likeEscape(pattern, escape string) string {
	if checkEscape(escape); escape == `\` {
		return pattern
	}
	var out []byte
	for escaped := false; pattern != ""; {
		switch {
		case !escaped && escape != "" && strings.HasPrefix(pattern, escape):
			out, pattern, escaped = append(out, '\\'), pattern[len(escape):], true
			continue
		case !escaped && pattern[0] == '\\':
			out = append(out, '\\')
		}
		out, pattern, escaped = append(out, pattern[0]), pattern[1:], false
	}
	return string(out)
}
