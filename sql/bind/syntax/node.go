package syntax

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// IsStar reports whether n is *, t.* or (x).*.
func IsStar(n *pg.Node) bool {
	path := slices.Concat(n.GetAIndirection().GetIndirection(), n.GetColumnRef().GetFields())
	return len(path) > 0 && path[len(path)-1].GetAStar() != nil
}

// OnlyTarget returns the expression that a stored SELECT wraps.
func OnlyTarget(s *pg.SelectStmt) *pg.Node { return s.TargetList[0].GetResTarget().Val }

func NotDistinctNode(left, right *pg.Node, location int32) *pg.Node {
	return pg.MakeAExprNode(pg.A_Expr_Kind_AEXPR_NOT_DISTINCT, NameNodes("="), left, right, location)
}

// ValuesRows binds the rows of VALUES with a function, and checks that all are of one length.
func ValuesRows[T any](lists []*pg.Node, bindRow func([]*pg.Node) []T) [][]T {
	rows := make([][]T, len(lists))
	for i, list := range lists {
		rows[i] = bindRow(list.GetList().Items)
		if len(rows[i]) != len(rows[0]) {
			panic(pgerr.New(pgerr.SyntaxError, "VALUES lists must all be the same length").At(parse.Location(list)))
		}
	}
	return rows
}
