package constraints

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
)

func defineExclusion(e *object.Env, table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	statement := &pg.IndexStmt{
		Idxname: n.Conname, AccessMethod: n.AccessMethod, WhereClause: n.WhereClause, Options: n.Options, Isconstraint: true,
	}
	for _, exclusion := range n.Exclusions {
		elementAndOperator := exclusion.GetList().Items
		statement.IndexParams = append(statement.IndexParams, elementAndOperator[0])
		statement.ExcludeOpNames = append(statement.ExcludeOpNames, elementAndOperator[1])
	}
	for _, name := range parse.Strings(n.Including) {
		statement.IndexIncludingParams = append(statement.IndexIncludingParams, columnElement(name))
	}
	index := indexes.Add(e, table, statement)
	c.Type = catalog.Exclusion
	c.Name = index.Name
	c.Index = index.OID
	for _, key := range index.Keys {
		if key.Column != 0 {
			c.Columns = append(c.Columns, key.Column)
		}
	}
}

func columnElement(name string) *pg.Node {
	return &pg.Node{Node: &pg.Node_IndexElem{IndexElem: &pg.IndexElem{Name: name}}}
}
