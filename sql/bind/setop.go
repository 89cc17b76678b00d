package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var setKinds = map[pg.SetOperation]logical.SetKind{
	pg.SetOperation_SETOP_UNION: logical.Union, pg.SetOperation_SETOP_INTERSECT: logical.Intersect, pg.SetOperation_SETOP_EXCEPT: logical.Except,
}

func (b *binder) setOperation(s *pg.SelectStmt) scope.Relation {
	return b.combine(s, b.Query(s.Larg), b.Query(s.Rarg))
}

// combine applies the set operation of s to its bound arms.
func (b *binder) combine(s *pg.SelectStmt, left, right scope.Relation) scope.Relation {
	left, right, common := b.alignArms(s, left, right)
	n := &logical.SetOp{Kind: setKinds[s.Op], All: s.All}
	for _, arm := range []scope.Relation{left, right} {
		// A union within a union adds its arms to it, unless it removes duplicates that the outer one keeps.
		inner, ok := arm.Node.(*logical.SetOp)
		if ok && n.Kind == logical.Union && inner.Kind == logical.Union && (inner.All || !n.All) && slices.Equal(inner.Columns, arm.IDs()) {
			n.Arms = append(n.Arms, inner.Arms...)
			n.ArmColumns = append(n.ArmColumns, inner.ArmColumns...)
		} else {
			n.Arms = append(n.Arms, arm.Node)
			n.ArmColumns = append(n.ArmColumns, arm.IDs())
		}
	}
	columns := make([]scope.Column, len(common))
	for i, c := range left.Columns {
		columns[i] = scope.Column{Name: c.Name, ID: b.NewColumn("", c.Name, common[i].Implicit()), Source: c.Source}
		n.Columns = append(n.Columns, columns[i].ID)
	}
	return scope.Relation{Node: n, Columns: columns}
}

// alignArms converts the arms of a set operation to their common types.
func (b *binder) alignArms(s *pg.SelectStmt, left, right scope.Relation) (_, _ scope.Relation, common []types.T) {
	construct := strings.TrimPrefix(s.Op.String(), "SETOP_")
	if len(left.Columns) != len(right.Columns) {
		err := pgerr.New(pgerr.SyntaxError, "each %s query must have the same number of columns", construct)
		if len(right.Columns) > 0 {
			err = err.At(parse.Location(right.Columns[0].Source))
		}
		panic(err)
	}
	for i := range left.Columns {
		pair := []logical.Expr{b.Read(left.Columns[i]), b.Read(right.Columns[i])}
		b.Sources[pair[0]], b.Sources[pair[1]] = left.Columns[i].Source, right.Columns[i].Source
		t := b.coerce.CommonType(construct, pair)
		common = append(common, t.Collated(b.coerce.Derive(b.asWritten(left.Columns[i]), b.asWritten(right.Columns[i]))))
		if !s.All || s.Op != pg.SetOperation_SETOP_UNION {
			coerce.CheckComparable(common[i], "equality", func() int32 { return b.LocationOf(pair[0]) })
		}
	}
	toCommon := func(i int, e logical.Expr) logical.Expr {
		return b.coerce.Align(b.coerce.ToCommon(e, common[i], construct), common[i].Collating)
	}
	return b.coerce.Convert(left, toCommon), b.coerce.Convert(right, toCommon), common
}

// asWritten reads the column of an arm, whose COLLATE clause is still explicit to the set operation.
func (b *binder) asWritten(c scope.Column) logical.Expr {
	if c.Untyped != nil {
		return c.Untyped
	}
	e := b.Columns.Ref(c.ID)
	b.Sources[e] = c.Source
	return e
}
