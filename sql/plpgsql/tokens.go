package plpgsql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// reserved are the words that name no variable or label unless they are quoted.
var reserved = strings.Fields(`all begin by case declare else end execute for foreach from if in into
	loop not null or strict then to using when while`)

// tokens is a position in a body.
type tokens struct {
	source string
	all    []*pg.ScanToken
	next   int
	// newlines has the offset of each.
	newlines []int32
}

func newTokens(source string) tokens {
	t := tokens{source: source, all: pgerr.Must(parse.Tokens(source))}
	for offset, c := range []byte(source) {
		if c == '\n' {
			t.newlines = append(t.newlines, int32(offset))
		}
	}
	return t
}

func (t *tokens) atEnd() bool { return t.next >= len(t.all) }

// text returns the token at an index as it is written, or "" past the end.
func (t *tokens) text(i int) string {
	if i >= len(t.all) {
		return ""
	}
	return t.source[t.all[i].Start:t.all[i].End]
}

// word is text in lower case, for comparing with keywords and punctuation.
func (t *tokens) word(i int) string { return parse.FoldIdentifier(t.text(i)) }

func (t *tokens) offset(i int) int32 {
	if i >= len(t.all) {
		return int32(len(t.source))
	}
	return t.all[i].Start
}

func (t *tokens) line(i int) int {
	before, _ := slices.BinarySearch(t.newlines, t.offset(i))
	return before + 1
}

func (t *tokens) is(i int, kind pg.Token) bool { return i < len(t.all) && t.all[i].Token == kind }

// at reports whether the next token is one of the given words.
func (t *tokens) at(words ...string) bool { return slices.Contains(words, t.word(t.next)) }

// accept passes the next token if it is one of the given words.
func (t *tokens) accept(words ...string) bool {
	found := t.at(words...)
	if found {
		t.next++
	}
	return found
}

// expect passes the given words, one after another.
func (t *tokens) expect(words ...string) {
	for _, word := range words {
		if !t.accept(word) {
			panic(t.syntaxError("syntax error"))
		}
	}
}

// nameAt returns the name that a token spells, or "" if it is none.
func (t *tokens) nameAt(i int) string {
	switch {
	case t.is(i, pg.Token_PARAM):
		return t.text(i)
	case t.is(i, pg.Token_IDENT), i < len(t.all) && t.all[i].KeywordKind != pg.KeywordKind_NO_KEYWORD:
		if names, ok := parse.SplitNames(t.text(i), '.'); ok {
			return names[0]
		}
	}
	return ""
}

func (t *tokens) atName() bool { return t.nameAt(t.next) != "" && !t.at(reserved...) }

func (t *tokens) name() string {
	if !t.atName() {
		panic(t.syntaxError("syntax error"))
	}
	t.next++
	return t.nameAt(t.next - 1)
}

// dottedAt returns the parts of a.b.c that starts at an index, and the index after them.
func (t *tokens) dottedAt(i int) (names []string, end int) {
	if t.nameAt(i) == "" || slices.Contains(reserved, t.word(i)) {
		return nil, i
	}
	names = append(names, t.nameAt(i))
	for i++; t.text(i) == "." && t.nameAt(i+1) != ""; i += 2 {
		names = append(names, t.nameAt(i+1))
	}
	return names, i
}

// stringConstant passes one, and returns its value.
func (t *tokens) stringConstant() string {
	if !t.is(t.next, pg.Token_SCONST) {
		panic(t.syntaxError("syntax error"))
	}
	selected := pgerr.Must(parse.One("SELECT " + t.text(t.next))).Node.GetSelectStmt().TargetList[0]
	t.next++
	return selected.GetResTarget().Val.GetAConst().GetSval().GetSval()
}

// skipTo moves to the first of the given words that is outside all brackets.
func (t *tokens) skipTo(words ...string) {
	for depth := 0; depth > 0 || !t.at(words...); t.next++ {
		switch word := t.word(t.next); {
		case word == "(" || word == "[":
			depth++
		case (word == ")" || word == "]") && depth > 0:
			depth--
		case word == ")" || word == "]" || depth > 0 && (word == ";" || word == ""):
			panic(t.syntaxError("mismatched parentheses"))
		case word == "" && slices.Contains(words, ";"):
			panic(t.syntaxError("syntax error"))
		case word == ";" || word == "":
			panic(t.errorAt(t.next, `missing "%s" at end of SQL expression`, strings.ToUpper(words[len(words)-1])))
		}
	}
}

// syntaxError blames the next token.
func (t *tokens) syntaxError(what string) *pgerr.Error {
	if t.atEnd() {
		return t.errorAt(t.next, "%s at end of input", what)
	}
	return t.errorAt(t.next, `%s at or near "%s"`, what, t.text(t.next))
}

func (t *tokens) errorAt(i int, format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, format, args...).At(t.offset(i))
}
