package bind

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// valuesRows binds the rows of VALUES, each item with the given function.
func valuesRows(lists []*pg.Node, bindRow func([]*pg.Node) []logical.Expr) [][]logical.Expr {
	rows := make([][]logical.Expr, len(lists))
	for i, list := range lists {
		if rows[i] = bindRow(list.GetList().Items); len(rows[i]) != len(rows[0]) {
			panic(pgerr.New(pgerr.SyntaxError, "VALUES lists must all be the same length").At(parse.Location(list)))
		}
	}
	return rows
}

func (b *binder) values(lists []*pg.Node) relation {
	defer b.within(valuesClause)()
	n := &logical.Values{Rows: valuesRows(lists, b.exprList)}
	columns := make([]column, len(n.Rows[0]))
	items := make([]logical.Expr, len(n.Rows))
	for j := range columns {
		for i, row := range n.Rows {
			items[i] = row[j]
		}
		unified, t := b.unify("VALUES", items)
		for i, row := range n.Rows {
			row[j] = unified[i]
		}
		name := fmt.Sprint("column", j+1)
		columns[j] = column{name: name, id: b.newColumn(`"*VALUES*"`, name, t), source: b.sources[items[0]]}
		n.Columns = append(n.Columns, columns[j].id)
	}
	return relation{n, columns}
}
