package parse

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// The analyst's SQL is GROUP BY ALL, IGNORE NULLS, ASOF JOIN and QUALIFY. Each is blanked for the grammar,
// and then put into the tree in a form that the grammar never makes, so stored text and walks keep it.

// GroupsByAll reports whether a query has GROUP BY ALL, which in a tree is a bare star.
func GroupsByAll(s *pg.SelectStmt) bool {
	return len(s.GroupClause) == 1 && s.GroupClause[0].GetAStar() != nil
}

// IgnoresNulls reports whether a call has IGNORE NULLS, which in a tree is an option of its window.
func IgnoresNulls(n *pg.FuncCall) bool { return n.Over.GetFrameOptions()&frameIgnoresNulls != 0 }

// analystMarks has the places of what was blanked.
type analystMarks struct {
	// groupsByAll has each such ALL.
	groupsByAll map[int32]bool
	// nullTreatments has the calls with IGNORE NULLS or RESPECT NULLS, and tells whether it was the former.
	nullTreatments map[int32]bool
	// joins has each JOIN, in order, and asOf those that followed ASOF.
	joins []int32
	asOf  map[int32]bool
}

// parseAnalystSQL parses text in PostgreSQL's grammar with those additions.
func parseAnalystSQL(sql string) (_ *pg.ParseResult, err error) {
	defer pgerr.Catch(&err)
	l := &lifter{sql: sql, out: []byte(sql), tokens: pgerr.Must(Tokens(sql))}
	marks := analystMarks{groupsByAll: map[int32]bool{}, nullTreatments: map[int32]bool{}, asOf: map[int32]bool{}}
	matching := l.matchingParens()
	for i, t := range l.tokens {
		switch {
		case l.is(i, "group", "by", "all") && (l.followsSelect(i+3) || l.startsQualify(i+3, matching)):
			l.replace(i+2, i+3, "()")
			marks.groupsByAll[l.tokens[i+2].Start] = true
		case l.is(i, "ignore", "nulls"), l.is(i, "respect", "nulls"):
			if name := l.callWithNullTreatment(i, matching); name >= 0 {
				l.replace(i, i+2, "")
				marks.nullTreatments[l.tokens[name].Start] = l.is(i, "ignore")
			}
		case t.Token == pg.Token_JOIN:
			marks.joins = append(marks.joins, t.Start)
		case l.isAsOf(i, matching):
			l.replace(i, i+1, "")
			marks.asOf[l.tokens[l.joinAfter(i)].Start] = true
		}
	}
	tree := parseQualified(string(l.out), 0)
	marks.restore(tree)
	return tree, nil
}

// callWithNullTreatment returns the token that starts the call which IGNORE NULLS or RESPECT NULLS belongs to, or -1.
// The words follow the call's parentheses, as in the standard, or end what is inside them.
func (l *lifter) callWithNullTreatment(at int, matching []int) int {
	var open int
	switch {
	case l.is(at-1, ")") && l.is(at+2, "over"):
		open = matching[at-1]
	case l.is(at+2, ")"):
		open = matching[at+2]
	default:
		return -1
	}
	if !l.isColumnName(open-1) || l.is(open+1, "select") || l.is(open+1, "with") {
		return -1
	}
	return l.startOfName(open - 1)
}

var valueFunctions = []string{"lag", "lead", "first_value", "last_value", "nth_value"}

func (m *analystMarks) restore(tree *pg.ParseResult) {
	if len(m.groupsByAll)+len(m.nullTreatments)+len(m.asOf) == 0 {
		return
	}
	Walk(tree, func(message proto.Message) bool {
		switch n := message.(type) {
		case *pg.SelectStmt:
			if len(n.GroupClause) == 1 && m.groupsByAll[n.GroupClause[0].GetGroupingSet().GetLocation()] {
				n.GroupClause[0] = pg.MakeAStarNode()
			}
		case *pg.FuncCall:
			m.restoreNullTreatment(n)
		case *pg.JoinExpr:
			m.restoreAsOf(n)
		}
		return true
	})
	for misplaced := range m.nullTreatments {
		panic(ErrNullTreatment(misplaced))
	}
	for misplaced := range m.asOf {
		panic(pgerr.New(pgerr.SyntaxError, "ASOF JOIN needs a table with columns on its right").At(misplaced))
	}
}

func (m *analystMarks) restoreNullTreatment(n *pg.FuncCall) {
	ignores, marked := m.nullTreatments[n.Location]
	if !marked || n.Over == nil || !slices.Contains(valueFunctions, n.Funcname[len(n.Funcname)-1].GetString_().Sval) {
		return
	}
	if ignores {
		n.Over.FrameOptions |= frameIgnoresNulls
	}
	delete(m.nullTreatments, n.Location)
}

// ErrNullTreatment is the error for IGNORE NULLS or RESPECT NULLS in a call that cannot have it.
func ErrNullTreatment(location int32) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "IGNORE NULLS and RESPECT NULLS are only for the window functions %s", strings.Join(valueFunctions, ", ")).
		Hint("An aggregate can have FILTER (WHERE … IS NOT NULL).").At(location)
}
