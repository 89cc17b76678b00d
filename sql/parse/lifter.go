package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// lifter rewrites one statement of a script in place, keeping its length.
type lifter struct {
	sql    string
	out    []byte
	tokens []*pg.ScanToken
}

func (l *lifter) text(i int) string {
	if i < 0 || i >= len(l.tokens) {
		return ""
	}
	return l.sql[l.tokens[i].Start:l.tokens[i].End]
}

func (l *lifter) word(i int) string { return FoldIdentifier(l.text(i)) }

// is reports whether the tokens from i on are the given words.
func (l *lifter) is(i int, words ...string) bool {
	for j, word := range words {
		if !strings.EqualFold(l.text(i+j), word) {
			return false
		}
	}
	return true
}

// isName reports whether a token is an identifier, or a keyword that can serve as one.
func isName(t *pg.ScanToken) bool {
	return t.Token == pg.Token_IDENT || t.KeywordKind != pg.KeywordKind_NO_KEYWORD && t.KeywordKind != pg.KeywordKind_RESERVED_KEYWORD
}

func (l *lifter) identifier(i int) string {
	if i < len(l.tokens) && isName(l.tokens[i]) {
		if names, ok := SplitNames(l.text(i), '.'); ok {
			return names[0]
		}
	}
	panic(l.syntaxError(i))
}

func (l *lifter) syntaxError(i int) *pgerr.Error {
	if i >= len(l.tokens) {
		return pgerr.New(pgerr.SyntaxError, "syntax error at end of input").At(int32(len(l.sql)))
	}
	return pgerr.New(pgerr.SyntaxError, `syntax error at or near "%s"`, l.text(i)).At(l.tokens[i].Start)
}

// replace overwrites the tokens in [from, to) with a shorter text and spaces.
func (l *lifter) replace(from, to int, text string) {
	span := l.out[l.tokens[from].Start:l.tokens[to-1].End]
	for i := copy(span, text); i < len(span); i++ {
		span[i] = ' '
	}
}
