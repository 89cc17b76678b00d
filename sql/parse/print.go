package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Print returns SQL that parses to the given SELECT, INSERT, UPDATE, DELETE or
// MERGE. It parses its own output, and fails rather than return any other text.
//
// The library's Deparse cannot serve: it drops parentheses and some quotes.
func Print(stmt *pg.Node) (sql string, err error) {
	defer pgerr.Catch(&err)
	sql = statement(stmt)
	return sql, checkPrinted(sql, stmt)
}

// PrintExpr is Print for an expression. If enclosed is set, an operation comes in
// parentheses, so that the text can stand wherever a value can.
func PrintExpr(n *pg.Node, enclosed bool) (sql string, err error) {
	defer pgerr.Catch(&err)
	if enclosed {
		sql = operand(n)
	} else {
		sql = expr(n)
	}
	return sql, checkPrinted("SELECT "+sql, SelectOf(n))
}

func checkPrinted(sql string, stmt *pg.Node) error {
	back, err := One(sql)
	if pgerr.Is(err, pgerr.StatementTooComplex) {
		return err
	}
	if err != nil || !Equal(back.Node, stmt) {
		return pgerr.Unsupported("a definition that cannot be stored as it is written").Detail("It would be stored as: %s", sql)
	}
	return nil
}

func errUnprintable(n *pg.Node) *pgerr.Error {
	return pgerr.Unsupported("%s in a stored definition", Kind(n))
}

// words joins those parts that are not empty with spaces.
func words(parts ...string) string {
	var text strings.Builder
	for _, part := range parts {
		if part != "" && text.Len() > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(part)
	}
	return text.String()
}

// when returns text if the condition holds, and otherwise nothing.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// clause returns a body after its keywords, or nothing if there is no body.
func clause(keywords, body string) string {
	if body == "" {
		return ""
	}
	return keywords + " " + body
}

func parens(text string) string { return "(" + text + ")" }

// parensIfAny is parens for a list that may be left out.
func parensIfAny(text string) string { return when(text != "", parens(text)) }

func joined(nodes []*pg.Node, separator string, item func(*pg.Node) string) string {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		texts[i] = item(n)
	}
	return strings.Join(texts, separator)
}

func commaList(nodes []*pg.Node, item func(*pg.Node) string) string { return joined(nodes, ", ", item) }

// identifier prints a part of a name, which may be a star.
func identifier(n *pg.Node) string {
	if n.GetAStar() != nil {
		return "*"
	}
	return Quote(n.GetString_().GetSval())
}

func optionalName(name string) string { return when(name != "", Quote(name)) }

func nameList(names []*pg.Node) string { return commaList(names, identifier) }

func dottedName(names []*pg.Node) string { return joined(names, ".", identifier) }

// builtinName returns the name in pg_catalog.name, or nothing for any other form.
func builtinName(names []*pg.Node) string {
	if parts := Strings(names); len(parts) == 2 && parts[0] == "pg_catalog" {
		return parts[1]
	}
	return ""
}
