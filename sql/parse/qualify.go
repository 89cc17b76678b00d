package parse

import (
	"bytes"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxQualifyDepth bounds the QUALIFY clauses within each other's conditions, as each level parses the text again.
const maxQualifyDepth = 8

// Windows returns the items of a query's WINDOW clause, and its QUALIFY condition or nil.
// In a tree that condition is one more item.
func Windows(s *pg.SelectStmt) (defs []*pg.Node, qualify *pg.Node) {
	if last := len(s.WindowClause) - 1; last >= 0 && s.WindowClause[last].GetWindowDef() == nil {
		return s.WindowClause[:last], s.WindowClause[last]
	}
	return s.WindowClause, nil
}

// parseQualified parses text that may have QUALIFY. The conditions move to a second text, where each keeps its place:
//
//	SELECT a FROM t QUALIFY rank() OVER w = 1 ORDER BY a
//	SELECT a FROM t                           ORDER BY a
//	               ;SELECT  rank() OVER w = 1
func parseQualified(sql string, depth int) *pg.ParseResult {
	l := &lifter{sql: sql, out: []byte(sql), tokens: pgerr.Must(Tokens(sql))}
	conditionText, owners := l.liftQualifies()
	if owners == nil {
		return pgerr.Must(parseTree(sql))
	}
	if depth == maxQualifyDepth {
		panic(pgerr.New(pgerr.StatementTooComplex, "QUALIFY is nested more than %d deep", maxQualifyDepth))
	}
	tree := pgerr.Must(parseTree(string(l.out)))
	conditions := map[int32]*pg.Node{}
	for i, raw := range parseQualified(conditionText, depth+1).Stmts {
		targets := raw.Stmt.GetSelectStmt().GetTargetList()
		if len(targets) == 0 || conditions[owners[i]] != nil || !Equal(raw.Stmt, SelectOf(targets[0].GetResTarget().Val)) {
			panic(errQualify(raw.Stmt))
		}
		conditions[owners[i]] = targets[0].GetResTarget().Val
	}
	Walk(tree, func(m proto.Message) bool {
		if s, _ := m.(*pg.SelectStmt); len(s.GetTargetList()) > 0 {
			if first := s.TargetList[0].GetResTarget().Location; conditions[first] != nil {
				s.WindowClause = append(s.WindowClause, conditions[first])
				delete(conditions, first)
			}
		}
		return true
	})
	for _, misplaced := range conditions {
		panic(errQualify(misplaced))
	}
	return tree
}

func errQualify(n *pg.Node) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, "QUALIFY takes one condition, after the WHERE, GROUP BY and HAVING of a SELECT").At(Location(n))
}

// liftQualifies blanks the outermost QUALIFY clauses. It returns the second text, and for each
// condition the place of its query's select list.
func (l *lifter) liftQualifies() (conditions string, owners []int32) {
	matching := l.matchingParens()
	var text []byte
	// selects has, for each open parenthesis, the SELECT that may still get a QUALIFY, or -1.
	selects := []int{-1}
	for i := 0; i < len(l.tokens); i++ {
		current := &selects[len(selects)-1]
		switch {
		case l.is(i, "("):
			selects = append(selects, -1)
		case l.is(i, ")") && len(selects) > 1:
			selects = selects[:len(selects)-1]
		case l.is(i, "select") && !l.isAny(i-1, ".", "as"), l.is(i-1, "as", "select") && *current < 0:
			*current = i
		case l.followsSelect(i) && !l.isAny(i, "having", "window", "on", "with", "into"):
			*current = -1
		case *current >= 0 && l.startsQualify(i, matching):
			if text == nil {
				text = bytes.Repeat([]byte{' '}, len(l.sql))
			}
			end := l.endOfCondition(i+1, matching)
			from, to := l.tokens[i].Start, l.tokens[end-1].End
			copy(text[from:], l.sql[from:to])
			copy(text[from-1:], ";SELECT ")
			l.replace(i, end, "")
			owners = append(owners, l.tokens[l.startOfTargets(*current, matching)].Start)
			i = end - 1
		}
	}
	return string(text), owners
}

// startsQualify reports whether a token is the keyword QUALIFY, and not a column or an alias of that name.
func (l *lifter) startsQualify(i int, matching []int) bool {
	if !l.is(i, "qualify") || !l.endsOperand(i-1) {
		return false
	}
	next := i + 1
	if l.is(next, "(") && matching[next] > 0 && l.awaitsAlias(i-1, matching) {
		next = matching[next] + 1 // past what may be an alias's columns
		return !l.followsAlias(next) || slices.ContainsFunc(l.tokens[i+2:next-1], func(t *pg.ScanToken) bool {
			return t.Token != pg.Token_IDENT && t.Token != comma && t.KeywordKind == pg.KeywordKind_NO_KEYWORD || t.Token == pg.Token_OVER
		})
	}
	return !l.followsAlias(next)
}

func (l *lifter) followsAlias(i int) bool {
	isCall := l.is(i+1, "(")
	return l.followsSelect(i) || l.isAny(i, ",", "from", "where", "group", "join", "cross", "natural", "inner", "full", "using", "tablesample") ||
		l.isAny(i, "left", "right") && !isCall
}

func (l *lifter) endOfCondition(i int, matching []int) int {
	for ; !l.followsSelect(i); i++ {
		i = max(i, matching[i])
	}
	return i
}

// startOfTargets returns the token after a SELECT and its DISTINCT or ALL.
func (l *lifter) startOfTargets(selectAt int, matching []int) int {
	switch i := selectAt + 1; {
	case l.is(i, "distinct", "on", "(") && matching[i+2] > 0:
		return matching[i+2] + 1
	case l.isAny(i, "distinct", "all"):
		return i + 1
	default:
		return i
	}
}
