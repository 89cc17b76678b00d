package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// A typed table has a composite type's attributes for its columns, which change only with that type.

func openComposite(e *object.Env, name *pg.TypeName) *catalog.Type {
	named := pgerr.Must(bind.Type(e, name))
	t := catalog.Get[*catalog.Type](e.Catalog(), named.OID)
	if t == nil || t.Class != types.ClassComposite {
		panic(pgerr.New(pgerr.WrongObjectType, "type %s is not a composite type", named))
	}
	e.Require(t, catalog.PrivUsage)
	return object.Locked[*catalog.Type](e, t.OID, storage.AccessShare)
}

// declareTyped gives a table without columns those of a type, as CREATE TABLE OF does.
func declareTyped(e *object.Env, table *catalog.Table, n *pg.CreateStmt) *tableElements {
	t := openComposite(e, n.OfTypename)
	table.OfType = t.OID
	for _, attribute := range t.Columns {
		addColumn(table, attribute.Name, attribute.Type)
	}
	return redeclareElements(table, n.TableElts, func(table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) *columnDefinition {
		d := &columnDefinition{id: column.ID}
		d.readConstraints(table, column, def)
		if d.value != nil && d.value.Contype != pg.ConstrType_CONSTR_DEFAULT {
			panic(pgerr.New(pgerr.FeatureNotSupported, "identity and generated columns are not supported on typed tables"))
		}
		return d
	})
}

func makeTyped(e *object.Env, table *catalog.Table, name *pg.TypeName) {
	t := openComposite(e, name)
	if table.Partition != nil || table.IsMaterializedView() {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" cannot be a typed table`, table.Name))
	}
	for i, attribute := range t.Columns {
		if i == len(table.Columns) {
			panic(errMismatch(`table is missing column "%s"`, attribute.Name))
		}
		switch own := table.Columns[i]; {
		case own.Name != attribute.Name:
			panic(errMismatch(`table has column "%s" where type requires "%s"`, own.Name, attribute.Name))
		case !own.Type.Is(attribute.Type) || own.Type.Mod != attribute.Type.Mod || own.Type.CollationOID() != attribute.Type.CollationOID():
			panic(errMismatch(`table "%s" has different type for column "%s"`, table.Name, own.Name))
		}
	}
	if len(table.Columns) > len(t.Columns) {
		panic(errMismatch(`table has extra column "%s"`, table.Columns[len(t.Columns)].Name))
	}
	table.OfType = t.OID
	e.Put(table)
}

func makeUntyped(e *object.Env, table *catalog.Table) {
	if table.OfType == 0 {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a typed table`, table.Name))
	}
	table.OfType = 0
	e.Put(table)
}

// changesOfType has the actions that a typed table takes only from its type, in the words of their errors.
var changesOfType = map[pg.AlterTableType]string{
	pg.AlterTableType_AT_AddColumn:       "add column to",
	pg.AlterTableType_AT_DropColumn:      "drop column from",
	pg.AlterTableType_AT_AlterColumnType: "alter column type of",
}

// CheckUntyped refuses an action that would make a typed table differ from its type.
func CheckUntyped(o catalog.Object, action pg.AlterTableType) {
	if table, ok := o.(*catalog.Table); ok && table.OfType != 0 && changesOfType[action] != "" {
		panic(pgerr.New(pgerr.WrongObjectType, "cannot %s typed table", changesOfType[action]))
	}
}

// TablesOfType returns locked clones of the typed tables that must follow a change of a type. Only CASCADE allows any.
func TablesOfType(e *object.Env, t catalog.Object, behavior pg.DropBehavior) (typed []*catalog.Table) {
	for _, table := range catalog.Dependents[*catalog.Table](e.Catalog(), t.Head().OID) {
		if table.OfType != t.Head().OID {
			continue
		}
		if behavior != pg.DropBehavior_DROP_CASCADE {
			panic(pgerr.New(pgerr.DependentObjectsStillExist, `cannot alter type "%s" because it is the type of a typed table`, t.Head().Name).
				Hint("Use ALTER ... CASCADE to alter the typed tables too."))
		}
		typed = append(typed, catalog.Clone(object.Owned(e, table, storage.AccessExclusive)))
	}
	return typed
}
