package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func renamedWord(n *pg.RenameStmt) string {
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN:
		return objectWord(n.RelationType)
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		return "TABLE"
	case pg.ObjectType_OBJECT_ATTRIBUTE:
		return "TYPE"
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		return "DOMAIN"
	}
	return objectWord(n.RenameType)
}

func (e *Env) rename(n *pg.RenameStmt) {
	ref := reference{objectType: n.RenameType, relation: n.Relation, name: n.Object, missingOK: n.MissingOk}
	switch n.RenameType {
	case pg.ObjectType_OBJECT_COLUMN, pg.ObjectType_OBJECT_ATTRIBUTE:
		ref.objectType = n.RelationType
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		ref.objectType = pg.ObjectType_OBJECT_TABLE
	case pg.ObjectType_OBJECT_ROLE:
		e.renameRole(n)
		return
	case pg.ObjectType_OBJECT_DOMCONSTRAINT:
		e.renameCheck(n)
		return
	case pg.ObjectType_OBJECT_SCHEMA, pg.ObjectType_OBJECT_DATABASE:
		ref.name = pg.MakeStrNode(n.Subname)
	}
	o := e.edit(ref, storage.AccessExclusive)
	switch {
	case o == nil:
		return
	case n.RenameType == pg.ObjectType_OBJECT_TABCONSTRAINT:
		o = e.requireConstraint(o, n.Subname)
	case ref.objectType != n.RenameType:
		e.renameColumn(o, n.Subname, n.Newname)
		return
	}
	switch o := o.(type) {
	case *catalog.Schema:
		e.require(e.Scope().Database, catalog.PrivCreate)
		e.checkSchemaName(n.Newname)
	case *catalog.Database:
		e.mustCreateDatabases("rename")
		if o.OID == e.Scope().Database.OID {
			panic(pgerr.New(pgerr.FeatureNotSupported, "current database cannot be renamed"))
		}
		e.awaitDeparture(o, false)
	case *catalog.Index:
		// A key and its index have one name.
		if key := e.keyOf(o); key != nil {
			e.renameTo(catalog.Clone(key), n.Newname)
		}
	case *catalog.Constraint:
		if o.Type == catalog.PrimaryKey || o.Type == catalog.Unique {
			e.renameTo(catalog.Clone(e.catalog().Object(o.Index)), n.Newname)
		}
	}
	e.renameTo(o, n.Newname)
}

func (e *Env) renameTo(o catalog.Object, name string) {
	o.Head().Name = name
	e.checkName(o)
	e.put(o)
}

func (e *Env) renameColumn(o catalog.Object, from, to string) {
	has := func(name string) bool {
		return slices.ContainsFunc(catalog.ColumnsOf(o), func(c catalog.Column) bool { return c.Name == name })
	}
	switch {
	case o.Kind() == catalog.KindSequence:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot rename columns of relation "%s"`, o.Head().Name))
	case !has(from):
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, from))
	case has(to):
		panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, to, o.Head().Name))
	case o.Kind() == catalog.KindTable:
		checkNotSystem(to)
	}
	requireColumn(o, from).Name = to
	if table, ok := o.(*catalog.Table); ok {
		keyed.Describe(table)
		e.checkNoTombstones(table, table.ColumnNamed(to).ID)
	}
	e.put(o)
	if t, ok := o.(*catalog.Type); ok {
		e.checkUsersOf(t)
	}
}

// withParts applies a change to an object, and to the indexes, constraints and sequences that are parts of it.
func (e *Env) withParts(o catalog.Object, change func(catalog.Object)) {
	if table := e.catalog().Object(parentOf(o)); table != nil {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot change %s "%s" apart from its table`, o.Kind(), o.Head().Name).
			Detail(`It is linked to table "%s".`, table.Head().Name))
	}
	all := []catalog.Object{o}
	for _, dependent := range catalog.Dependents[catalog.Object](e.catalog(), o.Head().OID) {
		if parentOf(dependent) == o.Head().OID {
			all = append(all, catalog.Clone(dependent))
		}
	}
	for _, each := range all {
		change(each)
		e.checkName(each)
		e.put(each)
	}
}

func (e *Env) setSchema(n *pg.AlterObjectSchemaStmt) {
	o := e.edit(reference{objectType: n.ObjectType, relation: n.Relation, name: n.Object, missingOK: n.MissingOk}, storage.AccessExclusive)
	if o == nil {
		return
	}
	scope := e.Scope()
	schema := must(scope.SchemasFor(catalog.QualifiedName{Schema: n.Newschema}))[0]
	e.mayCreateIn(schema, -1)
	if scope.IsTemporary(o) || schema.Name == scope.TempSchema {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot move objects into or out of temporary schemas"))
	}
	e.withParts(o, func(o catalog.Object) { o.Head().Schema = schema.OID })
}
