package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Greenplum has CASE x WHEN IS NOT DISTINCT FROM y. In a tree, that WHEN has the comparison without its left side.

// liftDistinctWhens blanks those four words, and returns where their WHENs are.
func liftDistinctWhens(sql string) (standard string, whens map[int32]bool, _ error) {
	tokens, err := Tokens(sql)
	if err != nil {
		return "", nil, err
	}
	l := lifter{sql: sql, out: []byte(sql), tokens: tokens}
	whens = map[int32]bool{}
	for i, t := range tokens {
		if t.Token == pg.Token_WHEN && l.is(i+1, "is", "not", "distinct", "from") {
			l.replace(i+1, i+5, "")
			whens[t.Start] = true
		}
	}
	return string(l.out), whens, nil
}

// restoreDistinctWhens puts them back into a tree.
func restoreDistinctWhens(tree *pg.ParseResult, whens map[int32]bool) error {
	if len(whens) == 0 {
		return nil
	}
	Walk(tree, func(m proto.Message) bool {
		choice, _ := m.(*pg.CaseExpr)
		for _, arm := range choice.GetArgs() {
			if when := arm.GetCaseWhen(); choice.Arg != nil && whens[when.Location] {
				equals := []*pg.Node{pg.MakeStrNode("=")}
				when.Expr = pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, equals, nil, when.Expr, when.Location)
				delete(whens, when.Location)
			}
		}
		return true
	})
	for misplaced := range whens {
		return pgerr.New(pgerr.SyntaxError, "WHEN IS NOT DISTINCT FROM needs a value after CASE").At(misplaced)
	}
	return nil
}

// DistinctWhenValue returns what such a WHEN compares with, or nil for any other.
func DistinctWhenValue(when *pg.CaseWhen) *pg.Node {
	if test := when.Expr.GetAExpr(); test.GetKind() == pg.A_Expr_Kind_AEXPR_NOT_DISTINCT && test.Lexpr == nil {
		return test.Rexpr
	}
	return nil
}
