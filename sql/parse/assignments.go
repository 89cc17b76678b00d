package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
)

// maxNestedCopies bounds the tokens that nested assignments may come to.
const maxNestedCopies = 100_000

// assignmentLevel is the inside of one pair of parentheses or brackets.
type assignmentLevel struct {
	// outerCopies is how often it is copied, and outerLists by how many assignments around it.
	outerCopies, outerLists int
	commas                  int
	hasUpdate               bool
	// columns is the width of the assignment whose source is being read, or zero.
	columns int
}

func (l *assignmentLevel) copies() (copies, lists int) {
	if l.columns > 1 {
		return l.outerCopies * l.columns, l.outerLists + 1
	}
	return l.outerCopies, l.outerLists
}

// nestsAssignments reports whether SET (a, b) = … is nested so that its tree would be huge. The
// library copies the source for each column, in a call that cannot be stopped. No valid
// statement has one such UPDATE within another.
func nestsAssignments(sql string) bool {
	tokens, err := Tokens(sql)
	if err != nil {
		return false // the parser reports it
	}
	levels := []assignmentLevel{{outerCopies: 1}}
	total := 0
	for i, token := range tokens {
		level := &levels[len(levels)-1]
		copies, lists := level.copies()
		if lists > 1 {
			total += copies
		}
		if total > maxNestedCopies {
			return true
		}
		switch token.Token {
		case pg.Token_UPDATE:
			level.hasUpdate = true
		case comma:
			level.commas++
			level.columns = 0
		case semicolon:
			level.hasUpdate = false
			level.columns = 0
		case openParen, openBracket:
			levels = append(levels, assignmentLevel{outerCopies: copies, outerLists: lists})
		case closeParen, closeBracket:
			if len(levels) == 1 {
				return false
			}
			levels = levels[:len(levels)-1]
			outer := &levels[len(levels)-1]
			isAssigned := i+1 < len(tokens) && tokens[i+1].Token == pg.Token_ASCII_61
			if isAssigned && outer.hasUpdate && outer.columns == 0 {
				outer.columns = level.commas + 1
			}
		}
	}
	return false
}
