package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var setKinds = map[pg.SetOperation]logical.SetKind{
	pg.SetOperation_SETOP_UNION: logical.Union, pg.SetOperation_SETOP_INTERSECT: logical.Intersect, pg.SetOperation_SETOP_EXCEPT: logical.Except,
}

func (b *binder) setOperation(s *pg.SelectStmt) relation {
	return b.combine(s, b.query(s.Larg), b.query(s.Rarg))
}

// combine applies the set operation of s to its bound arms.
func (b *binder) combine(s *pg.SelectStmt, left, right relation) relation {
	left, right, common := b.alignArms(s, left, right)
	n := &logical.SetOp{Kind: setKinds[s.Op], All: s.All}
	for _, arm := range []relation{left, right} {
		// A union within a union adds its arms to it, unless it removes duplicates that the outer one keeps.
		inner, ok := arm.node.(*logical.SetOp)
		if ok && n.Kind == logical.Union && inner.Kind == logical.Union && (inner.All || !n.All) && slices.Equal(inner.Columns, arm.ids()) {
			n.Arms, n.ArmColumns = append(n.Arms, inner.Arms...), append(n.ArmColumns, inner.ArmColumns...)
		} else {
			n.Arms, n.ArmColumns = append(n.Arms, arm.node), append(n.ArmColumns, arm.ids())
		}
	}
	columns := make([]column, len(common))
	for i, c := range left.columns {
		columns[i] = column{name: c.name, id: b.newColumn("", c.name, common[i]), source: c.source}
		n.Columns = append(n.Columns, columns[i].id)
	}
	return relation{n, columns}
}

// alignArms converts the arms of a set operation to their common types.
func (b *binder) alignArms(s *pg.SelectStmt, left, right relation) (_, _ relation, common []types.T) {
	construct := strings.TrimPrefix(s.Op.String(), "SETOP_")
	if len(left.columns) != len(right.columns) {
		err := pgerr.New(pgerr.SyntaxError, "each %s query must have the same number of columns", construct)
		if len(right.columns) > 0 {
			err = err.At(parse.Location(right.columns[0].source))
		}
		panic(err)
	}
	for i := range left.columns {
		pair := []logical.Expr{b.read(left.columns[i]), b.read(right.columns[i])}
		b.sources[pair[0]], b.sources[pair[1]] = left.columns[i].source, right.columns[i].source
		common = append(common, b.commonType(construct, pair))
		if !s.All || s.Op != pg.SetOperation_SETOP_UNION {
			checkComparable(common[i], "equality", func() int32 { return b.at(pair[0]) })
		}
	}
	toCommon := func(i int, e logical.Expr) logical.Expr { return b.toCommon(e, common[i], construct) }
	return b.convert(left, toCommon), b.convert(right, toCommon), common
}
