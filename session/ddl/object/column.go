package object

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxColumns = 1600

// ColumnType resolves the type of a column, an attribute or a domain, and checks that it can be stored.
func ColumnType(e *Env, def *pg.ColumnDef) types.T {
	t := pgerr.Must(bind.Type(e, def.TypeName))
	if def.TypeName.Setof {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, def.Colname))
	}
	t = pgerr.Must(bind.Collated(e, t, def.CollClause))
	CheckStorable(def.Colname, t)
	return t
}

// CheckStorable refuses a pseudo-type.
func CheckStorable(column string, t types.T) {
	if t.Class == types.ClassPseudo || t.IsArray() && t.Elem.Class == types.ClassPseudo {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column, t))
	}
}

// AppendColumn adds a column to a list whose greatest id so far is last.
func AppendColumn(columns []catalog.Column, last catalog.ColumnID, name string, t types.T) []catalog.Column {
	switch {
	case slices.ContainsFunc(columns, func(c catalog.Column) bool { return c.Name == name }):
		panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name))
	case t.Collating.Rival != nil:
		panic(pgerr.New(pgerr.IndeterminateCollation, `no collation was derived for column "%s" with collatable type %s`, name, t.Plain()).
			Hint("Use the COLLATE clause to set the collation explicitly."))
	case len(columns) == maxColumns:
		panic(pgerr.New(pgerr.TooManyColumns, "tables can have at most %d columns", maxColumns))
	}
	return append(columns, catalog.Column{ID: last + 1, Name: name, Type: t.Implicit()})
}

// SetDefault stores a column's default or, if it is generated, its expression. A nil value removes the default.
func SetDefault(e *Env, table *catalog.Table, column *catalog.Column, value *pg.Node) {
	purpose := bind.Default
	if column.Generated {
		purpose = bind.Generated
	} else if value == nil || value.GetAConst().GetIsnull() && column.Type.Class != types.ClassDomain {
		column.Default = nil
		return
	}
	column.Default = pgerr.Must(bind.StoreExpr(e, table, value, purpose, column))
}

// RequireColumn returns the named column of a relation or a composite type.
func RequireColumn(o catalog.Object, name string) *catalog.Column {
	columns := catalog.ColumnsOf(o)
	at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, o.Head().Name))
	}
	return &columns[at]
}
