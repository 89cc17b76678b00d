package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Rewritten returns the query that reads the rows of old as rows of altered, a
// later form of the same table. Using has the expressions of ALTER COLUMN TYPE.
func Rewritten(env Env, old, altered *catalog.Table, using map[catalog.ColumnID]*pg.Node) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	scan := &logical.Scan{Leaf: logical.Leaf{Columns: b.tableColumns(old)}, Table: old, Alias: old.Name}
	for _, c := range old.Columns {
		scan.Stored = append(scan.Stored, c.ID)
	}
	rel := relation{columns: []column{}}
	p := b.projection(scan)
	for i := range altered.Columns {
		c := &altered.Columns[i]
		var value logical.Expr
		switch at := old.Position(c.ID); {
		case at < 0 || c.Generated:
			value = b.columnDefault(altered, c)
		case using[c.ID] != nil:
			value = b.retype(b.overTable(old, scan.Columns, &transform.clause, using[c.ID]), c, "result of USING clause for ")
		default:
			value = b.retype(b.columns.Ref(scan.Columns[at]), c, "")
		}
		rel.columns = append(rel.columns, column{name: c.Name, id: p.add(c.Name, value)})
	}
	rel.node = p.node()
	return b.result(rel), nil
}

func (b *binder) retype(e logical.Expr, c *catalog.Column, what string) logical.Expr {
	converted, ok := b.tryCast(e, c.Type, function.Assignment)
	if ok {
		return converted
	}
	err := pgerr.New(pgerr.DatatypeMismatch, `%scolumn "%s" cannot be cast automatically to type %s`, what, c.Name, c.Type.Plain())
	if what != "" {
		panic(err.Hint("You might need to add an explicit cast."))
	}
	panic(err.Hint(`You might need to specify "USING %s::%s".`, c.Name, c.Type))
}
