package psql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// report prints an error or a notice at the script's VERBOSITY.
func (c *Client) report(e *pgconn.PgError, sql string) {
	text := e.Severity + ":  "
	switch verbosity := c.Variables["VERBOSITY"]; {
	case verbosity == "sqlstate":
		c.print(c.Err, text+e.Code+"\n")
		return
	case verbosity == "terse" && e.Position > 0:
		c.print(c.Err, fmt.Sprintf("%s%s at character %d\n", text, e.Message, e.Position))
		return
	case verbosity == "terse":
		c.print(c.Err, text+e.Message+"\n")
		return
	case verbosity == "verbose":
		text += e.Code + ": "
	}
	text += e.Message + "\n" + pointAt(sql, int(e.Position))
	if e.Position == 0 {
		text += pointAt(e.InternalQuery, int(e.InternalPosition))
	}
	context := e.Where
	if sql == "" { // a notice
		context = ""
	}
	for i, field := range []string{e.Detail, e.Hint, e.InternalQuery, context} {
		if field != "" {
			text += []string{"DETAIL", "HINT", "QUERY", "CONTEXT"}[i] + ":  " + field + "\n"
		}
	}
	c.print(c.Err, text)
}

// pointAt shows the line of a statement that has a 1-based character position,
// cut to fit, with a caret beneath.
func pointAt(sql string, position int) string {
	const maxWidth, minRight = 60, 10
	text, at := []rune(strings.ReplaceAll(sql, "\t", " ")), position-1
	if at < 0 || at > len(text) {
		return ""
	}
	start, end := at, len(text)
	for start > 0 && text[start-1] != '\n' {
		start--
	}
	if i := slices.IndexFunc(text[at:], func(r rune) bool { return r == '\n' || r == '\r' }); i >= 0 {
		end = at + i
	}
	span := func(from, to int) int { return displayWidth(string(text[from:to])) }
	prefix, suffix := fmt.Sprintf("LINE %d: ", strings.Count(string(text[:start]), "\n")+1), ""
	from, to := max(start, at-2*maxWidth), min(end, at+2*maxWidth)
	for span(from, to) > maxWidth && span(at, to) > minRight {
		to--
	}
	for span(from, to) > maxWidth {
		from++
	}
	if from > start {
		prefix += "..."
	}
	if to < end {
		suffix = "..."
	}
	return prefix + string(text[from:to]) + suffix + "\n" + strings.Repeat(" ", len(prefix)+span(from, at)) + "^\n"
}
