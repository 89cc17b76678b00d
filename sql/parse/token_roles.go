package parse

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// ASOF and QUALIFY are not reserved, so their neighbours must tell whether they are names.

// matchingParens returns the other parenthesis of each that has one, and -1 for any other token.
func (l *lifter) matchingParens() []int {
	matching := slices.Repeat([]int{-1}, len(l.tokens))
	var open []int
	for i, t := range l.tokens {
		switch last := len(open) - 1; {
		case t.Token == openParen:
			open = append(open, i)
		case t.Token == closeParen && last >= 0:
			matching[i], matching[open[last]] = open[last], i
			open = open[:last]
		}
	}
	return matching
}

// isAny reports whether a token is one of some words.
func (l *lifter) isAny(i int, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return l.is(i, word) })
}

// isColumnName reports whether a token can name a table or a column.
func (l *lifter) isColumnName(i int) bool {
	if i < 0 || i >= len(l.tokens) {
		return false
	}
	t := l.tokens[i]
	return t.Token == pg.Token_IDENT || t.KeywordKind == pg.KeywordKind_UNRESERVED_KEYWORD || t.KeywordKind == pg.KeywordKind_COL_NAME_KEYWORD || l.is(i-1, ".")
}

// startOfName returns the first token of the dotted name that ends at the given one.
func (l *lifter) startOfName(last int) int {
	for last >= 2 && l.is(last-1, ".") {
		last -= 2
	}
	return last
}

// endsOperand reports whether an expression or an item of FROM can end with a token, so that no name is due after it.
func (l *lifter) endsOperand(i int) bool {
	switch {
	case i < 0:
		return false
	case l.is(i-1, "."), l.is(i-2, "group", "by", "all"):
		return true
	case l.is(i-1, "group", "by"), l.is(i-1, "order", "by"), l.is(i-1, "partition", "by"),
		l.is(i-2, "at", "time", "zone"), l.isAny(i, "between", "over", "escape"):
		return false
	}
	switch l.tokens[i].Token {
	case closeParen, closeBracket, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_BCONST, pg.Token_XCONST, pg.Token_USCONST, pg.Token_UIDENT,
		pg.Token_PARAM, pg.Token_NULL_P, pg.Token_TRUE_P, pg.Token_FALSE_P, pg.Token_END_P, pg.Token_ISNULL, pg.Token_NOTNULL,
		pg.Token_CURRENT_DATE, pg.Token_CURRENT_TIME, pg.Token_CURRENT_TIMESTAMP, pg.Token_LOCALTIME, pg.Token_LOCALTIMESTAMP,
		pg.Token_CURRENT_USER, pg.Token_CURRENT_ROLE, pg.Token_SESSION_USER, pg.Token_USER, pg.Token_CURRENT_SCHEMA, pg.Token_CURRENT_CATALOG:
		return true
	}
	return l.isColumnName(i)
}

// followsSelect reports whether a token, or the end of the text, comes after the WHERE and GROUP BY of a query.
func (l *lifter) followsSelect(i int) bool {
	switch {
	case i >= len(l.tokens):
		return true
	case l.is(i-1, "."), l.is(i-1, "collation", "for"), l.is(i, "with", "time"):
		return false
	}
	return l.isAny(i, ";", ")", "having", "window", "order", "limit", "offset", "fetch", "for", "union", "intersect", "except", "on", "returning", "with", "into")
}
