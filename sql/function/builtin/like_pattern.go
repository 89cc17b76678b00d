package builtin

import (
	"bytes"
	"context"
	"unicode/utf8"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// likePiece is some characters of any kind, and then a literal.
type likePiece struct {
	skip    int
	literal []byte
}

// likePattern is the runs of pieces between a pattern's percent signs.
type likePattern struct {
	ctx      context.Context
	runs     [][]likePiece
	bytewise bool
	// dangling is set if the pattern ends in an escape, which is an error for a
	// text that gets that far.
	dangling bool
	// lowered has the texts that ILIKE is matching.
	lowered vector.Vector
}

func compileLike(ctx context.Context, pattern string, bytewise bool) *likePattern {
	p := &likePattern{ctx: ctx, runs: [][]likePiece{{{}}}, bytewise: bytewise}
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
		at := simd.Index(text, run[0].literal)
		if at < 0 {
			return nil, false
		}
		return text[at+len(run[0].literal):], true
	}
	for ; len(text) > 0; text = text[p.charLen(text):] {
		p.checkIfLong(text)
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
		p.checkIfLong(text)
		if rest, ok := p.cutPrefix(text, run); ok && len(rest) == 0 {
			return true
		}
	}
	return false
}

// longText is a length up to which a batch of texts is soon read.
const longText = 256

// checkIfLong stops a cancelled statement, unless the text is too short to matter, even if each place in it is tried.
func (p *likePattern) checkIfLong(text []byte) {
	if len(text) > longText {
		pgerr.CheckInterrupt(p.ctx)
	}
}

func (p *likePattern) matches(text []byte) bool {
	p.checkIfLong(text)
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
	if len(needle) == 0 {
		return false
	}
	_, end, ok := v.Extent()
	if !ok {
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
