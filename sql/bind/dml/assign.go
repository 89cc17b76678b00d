package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// setList binds SET, and returns the new value of every column. Share makes a
// subquery that sets several columns run once.
func (b *Binder) setList(d *destination, list []*pg.Node, share func(logical.Expr) logical.Expr) []logical.Expr {
	defer b.Within(updateClause)()
	table := d.table
	values := make([]logical.Expr, len(d.row))
	for i, id := range d.row {
		values[i] = b.Columns.Ref(id)
	}
	var assigned, whole []int // the columns set so far, and those of them that were set whole
	var row []logical.Expr
	for _, n := range list {
		res := n.GetResTarget()
		at := b.assignedPosition(d, "update", res)
		c := &table.Columns[at]
		if slices.Contains(whole, at) || res.Indirection == nil && slices.Contains(assigned, at) {
			panic(errAssignedTwice(c.Name))
		}
		assigned = append(assigned, at)
		d.assigned = append(d.assigned, c.ID)
		if res.Indirection == nil {
			whole = append(whole, at)
		}
		var value logical.Expr
		if several := res.Val.GetMultiAssignRef(); several == nil {
			value = b.valueOrDefault(res.Val)
		} else {
			if several.Colno == 1 {
				row = b.assignedRow(several, share)
			}
			value = row[several.Colno-1]
		}
		switch {
		case value == nil && res.Indirection != nil:
			panic(errDefaultPart(res))
		case value == nil:
			values[at] = b.queries.ColumnDefault(table, c)
		case c.Generated || c.Identity == catalog.IdentityAlways:
			panic(pgerr.New(pgerr.GeneratedAlways, `column "%s" can only be updated to DEFAULT`, c.Name).Detail("%s", whyGenerated(c)))
		default:
			values[at] = b.queries.AssignInto(values[at], res.Indirection, value, c.Name, n)
		}
	}
	b.need(d, catalog.PrivUpdate, assigned)
	return values
}

// valueOrDefault returns nil for DEFAULT.
func (b *Binder) valueOrDefault(n *pg.Node) logical.Expr {
	if n.GetSetToDefault() != nil {
		return nil
	}
	return b.queries.Expr(n)
}

// valuesOrDefaults is exprList with nil for each DEFAULT.
func (b *Binder) valuesOrDefaults(list []*pg.Node) (row []logical.Expr) {
	for i, n := range list {
		if n.GetSetToDefault() != nil {
			row = append(row, nil)
		} else {
			row = append(row, b.queries.ExprList(list[i:i+1])...)
		}
	}
	return row
}

// assignedRow binds the right side of SET (a, b) = ....
func (b *Binder) assignedRow(several *pg.MultiAssignRef, share func(logical.Expr) logical.Expr) (row []logical.Expr) {
	switch link := several.Source.GetSubLink(); {
	case several.Source.GetRowExpr() != nil:
		row = b.valuesOrDefaults(several.Source.GetRowExpr().Args)
	case link.GetSubLinkType() == pg.SubLinkType_EXPR_SUBLINK:
		record := share(b.queries.RecordSubquery(link))
		for i := range record.Type().Fields {
			row = append(row, build.Field(record, i))
		}
	default:
		panic(pgerr.New(pgerr.FeatureNotSupported, "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression").
			At(parse.Location(several.Source)))
	}
	if len(row) != int(several.Ncolumns) {
		panic(pgerr.New(pgerr.SyntaxError, "number of columns does not match number of values").At(parse.Location(several.Source)))
	}
	return row
}

func errAssignedTwice(column string) *pgerr.Error {
	return pgerr.New(pgerr.SyntaxError, `multiple assignments to same column "%s"`, column)
}

func errDefaultPart(target *pg.ResTarget) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot set a part of a column to DEFAULT").At(target.Location)
}

func whyGenerated(c *catalog.Column) string {
	if c.Generated {
		return `Column "` + c.Name + `" is a generated column.`
	}
	return `Column "` + c.Name + `" is an identity column defined as GENERATED ALWAYS.`
}
