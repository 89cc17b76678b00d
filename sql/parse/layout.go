package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// clauseIndents has the words that start a line, each with the indentation that PostgreSQL gives it.
var clauseIndents = map[pg.Token]int{
	pg.Token_SELECT: 1, pg.Token_FROM: 3, pg.Token_WHERE: 2, pg.Token_GROUP_P: 2, pg.Token_HAVING: 1, pg.Token_WINDOW: 2, pg.Token_ORDER: 2,
	pg.Token_LIMIT: 1, pg.Token_OFFSET: 1, pg.Token_FETCH: 1, pg.Token_UNION: 0, pg.Token_INTERSECT: 0, pg.Token_EXCEPT: 0,
	pg.Token_NATURAL: 5, pg.Token_CROSS: 5, pg.Token_LEFT: 5, pg.Token_RIGHT: 5, pg.Token_FULL: 5, pg.Token_JOIN: 5,
}

const listIndent, subqueryIndent = 4, 8

// enclosure is a pair of parentheses or brackets, or the whole text.
type enclosure struct {
	isQuery bool
	indent  int
	clause  pg.Token
}

// Layout breaks a query that Print has made into lines, as PostgreSQL shows a view: one for
// each clause, join and item of a select list. It changes only the spaces between tokens.
func Layout(query string) (string, error) {
	tokens, err := Tokens(query)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	open, previous := []enclosure{{isQuery: true}}, &pg.ScanToken{}
	l := &lifter{sql: query, tokens: tokens}
	matching := l.matchingParens()
	for i, t := range tokens {
		space, in := query[previous.End:t.Start], &open[len(open)-1]
		switch indent, starts := clauseIndents[t.Token]; {
		case i == 0:
			space, in.clause = " ", t.Token
		case previous.Token == openParen && (t.Token == pg.Token_SELECT || t.Token == pg.Token_WITH):
			space, in.isQuery, in.indent, in.clause = " ", true, in.indent+subqueryIndent, t.Token
		case !in.isQuery:
		case l.startsQualify(i, matching):
			space, in.clause = "\n"+strings.Repeat(" ", in.indent+clauseIndents[pg.Token_HAVING]), t.Token
		case l.isAsOf(i, matching):
			space, in.clause = "\n"+strings.Repeat(" ", in.indent+clauseIndents[pg.Token_JOIN]), t.Token
		case l.isAsOf(i-1, matching), t.Token == pg.Token_JOIN && l.isAsOf(i-2, matching):
		case starts && startsClause(tokens[i-1:], in.clause):
			space, in.clause = "\n"+strings.Repeat(" ", in.indent+indent), t.Token
		case previous.Token == comma && in.clause == pg.Token_SELECT:
			space = "\n" + strings.Repeat(" ", in.indent+listIndent)
		}
		switch t.Token {
		case openParen, openBracket:
			open = append(open, enclosure{indent: in.indent})
		case closeParen, closeBracket:
			open = open[:len(open)-1]
		}
		out.WriteString(space + query[t.Start:t.End])
		previous = t
	}
	return out.String(), nil
}

// startsClause tells whether the second of some tokens is used as the start of a clause, as it
// is not in IS DISTINCT FROM, WITHIN GROUP, left(…) or the later words of NATURAL LEFT JOIN.
func startsClause(tokens []*pg.ScanToken, current pg.Token) bool {
	switch before := tokens[0].Token; {
	case before == pg.Token_DISTINCT || before == pg.Token_WITHIN || before == pg.Token_ROWS:
		return false
	case tokens[1].Token == pg.Token_LEFT || tokens[1].Token == pg.Token_RIGHT:
		return before != pg.Token_NATURAL && len(tokens) > 2 && tokens[2].Token == pg.Token_JOIN
	default:
		return tokens[1].Token != pg.Token_JOIN || before != current
	}
}
