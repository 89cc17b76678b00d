package bind

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
)

func (b *binder) values(lists []*pg.Node) scope.Relation {
	defer b.Within(scope.ValuesClause)()
	n := &logical.Values{Rows: syntax.ValuesRows(lists, b.ExprList)}
	columns := make([]scope.Column, len(n.Rows[0]))
	items := make([]logical.Expr, len(n.Rows))
	for j := range columns {
		for i, row := range n.Rows {
			items[i] = row[j]
		}
		unified, t := b.coerce.Unify("VALUES", items)
		for i, row := range n.Rows {
			row[j] = unified[i]
		}
		name := fmt.Sprint("column", j+1)
		columns[j] = scope.Column{Name: name, ID: b.NewColumn(`"*VALUES*"`, name, t), Source: b.Sources[items[0]]}
		n.Columns = append(n.Columns, columns[j].ID)
	}
	return scope.Relation{Node: n, Columns: columns}
}
