package ddl

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/databases"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/partitions"
	"github.com/gpgo/gpgo/session/ddl/roles"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/session/ddl/usertypes"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func renamedWord(n *pg.RenameStmt) string {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN:
		return object.TypeWord(n.RelationType)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return "TABLE"
	case pg.ObjectType_OBJECT_ATTRIBUTE:
		return "TYPE"
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return "DOMAIN"
	}
	return object.TypeWord(n.RenameType)
}

func rename(e *Env, n *pg.RenameStmt) {
	ref := object.Ref{Type: n.RenameType, Relation: n.Relation, Name: n.Object, MissingOK: n.MissingOk}
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		ref.Type = n.RelationType
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		ref.Type = pg.ObjectType_OBJECT_TABLE
	case pg.ObjectType_OBJECT_ROLE:
		roles.Rename(e, n)
		return
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		usertypes.RenameCheck(e, n)
		return
	case pg.ObjectType_OBJECT_SCHEMA, pg.ObjectType_OBJECT_DATABASE, pg.ObjectType_OBJECT_TRIGGER, pg.ObjectType_OBJECT_POLICY:
		ref.Name = pg.MakeStrNode(n.Subname)
	}
	e.Only = n.Relation != nil && !n.Relation.Inh
	o := e.Edit(ref, storage.AccessExclusive)
	switch {
	case o == nil:
		return
	case n.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT:
		o = e.RequireConstraint(o, n.Subname)
	case ref.Type != n.RenameType:
		if table, ok := o.(*catalog.Table); ok && table.OfType != 0 {
			panic(pgerr.New(pgerr.WrongObjectType, "cannot rename column of typed table"))
		}
		renameColumn(e, o, n.Subname, n.Newname)
		for _, table := range tables.TablesOfType(e, o, n.Behavior) {
			renameColumn(e, table, n.Subname, n.Newname)
		}
		return
	}
	switch o := o.(type) {
	case *catalog.Schema:
		e.Require(e.Scope().Database, catalog.PrivCreate)
		checkSchemaName(e, n.Newname)
	case *catalog.Database:
		e.MustCreateDatabases("rename")
		if o.OID == e.Scope().Database.OID {
			panic(pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed"))
		}
		databases.AwaitDeparture(e, o, false)
	case *catalog.Index:
		// A key and its index have one name.
		if key := e.KeyOf(o); key != nil {
			object.Rename(e, catalog.Clone(key), n.Newname)
		}
	case *catalog.Table:
		partitions.Rename(e, o, n.Newname)
		return
	case *catalog.Trigger:
		if o.PartitionOf != 0 {
			panic(pgerr.New(pgerr.FeatureNotSupported, `cannot rename trigger "%s" on table "%s"`, o.Name, e.Catalog().Table(o.Table).Name).
				Hint("Rename the trigger on the partitioned table instead."))
		}
		renameCopies(e, o, n.Newname)
	case *catalog.Constraint:
		if o.Type == catalog.Check {
			if o.PartitionOf != 0 {
				panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot rename inherited constraint "%s"`, o.Name))
			}
			e.RefuseOnly(e.Catalog().Table(o.Table), fmt.Sprintf(`inherited constraint "%s" must be renamed in child tables too`, o.Name))
			renameCopies(e, o, n.Newname)
		}
		if o.OwnsIndex() {
			object.Rename(e, catalog.Clone(e.Catalog().Object(o.Index)), n.Newname)
		}
	}
	object.Rename(e, o, n.Newname)
}

// renameCopies renames the partitions' copies of a rule.
func renameCopies(e *Env, rule catalog.Object, name string) {
	for _, own := range catalog.Descendants(e.Catalog(), rule) {
		object.Rename(e, catalog.Clone(own), name)
	}
}

func renameColumn(e *Env, o catalog.Object, from, to string) {
	has := func(name string) bool {
		return slices.ContainsFunc(catalog.ColumnsOf(o), func(c catalog.Column) bool { return c.Name == name })
	}
	switch {
	case o.Kind() == catalog.KindSequence:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot rename columns of relation "%s"`, o.Head().Name))
	case !has(from):
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from))
	case o.Head().PartitionOf != 0 && o.Kind() != catalog.KindIndex:
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot rename inherited column "%s"`, from))
	case has(to):
		panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, to, o.Head().Name))
	case o.Kind() == catalog.KindTable || o.Kind() == catalog.KindForeignTable:
		tables.CheckNotSystem(to)
	}
	object.RequireColumn(o, from).Name = to
	if table, ok := o.(*catalog.Table); ok {
		e.RefuseOnly(table, fmt.Sprintf(`inherited column "%s" must be renamed in child tables too`, from))
		for _, partition := range e.EditTree(table)[1:] {
			partition.ColumnNamed(from).Name = to
			e.Put(partition)
		}
		keyed.Describe(table)
		tables.CheckNoTombstones(e, table, table.ColumnNamed(to).ID)
	}
	e.Put(o)
	if t, ok := o.(*catalog.Type); ok {
		usertypes.CheckUsersOf(e, t)
	}
}

func setSchema(e *Env, n *pg.AlterObjectSchemaStmt) {
	o := e.Edit(object.Ref{Type: n.ObjectType, Relation: n.Relation, Name: n.Object, MissingOK: n.MissingOk}, storage.AccessExclusive)
	if o == nil {
		return
	}
	scope := e.Scope()
	schema := pgerr.Must(scope.SchemasFor(catalog.QualifiedName{Schema: n.Newschema}))[0]
	e.MayCreateIn(schema, -1)
	if scope.IsTemporary(o) || schema.Name == scope.TempSchema {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas"))
	}
	object.ChangeWithChildren(e, o, func(o catalog.Object) { o.Head().Schema = schema.OID })
}
