// Package extensions runs CREATE and ALTER EXTENSION. Importing it registers every extension that is built in.
//
// This package is part of the engine's inside and has no stable API.
package extensions

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
	_ "github.com/gpgo/gpgo/sql/extension/btreegist"
	_ "github.com/gpgo/gpgo/sql/extension/citext"
	_ "github.com/gpgo/gpgo/sql/extension/fuzzystrmatch"
	_ "github.com/gpgo/gpgo/sql/extension/hstore"
	_ "github.com/gpgo/gpgo/sql/extension/pgcrypto"
	_ "github.com/gpgo/gpgo/sql/extension/tablefunc"
	_ "github.com/gpgo/gpgo/sql/extension/trgm"
	_ "github.com/gpgo/gpgo/sql/extension/unaccent"
	_ "github.com/gpgo/gpgo/sql/extension/uuidossp"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Create runs CREATE EXTENSION.
func Create(e *object.Env, n *pg.CreateExtensionStmt) {
	available, ok := extension.Find(n.Extname)
	if !ok {
		panic(pgerr.Unsupported(`extension "%s"`, n.Extname).Hint("pg_available_extensions lists those that gpgo has."))
	}
	if o, _ := e.Find(object.NamedRef(pg.ObjectType_OBJECT_EXTENSION, n.Extname)); o != nil {
		if !n.IfNotExists {
			panic(pgerr.New(pgerr.DuplicateObject, `extension "%s" already exists`, n.Extname))
		}
		e.Notice(pgerr.DuplicateObject, `extension "%s" already exists, skipping`, n.Extname)
		return
	}
	if e.Catalog().Require(e.Role, e.Scope().Database, catalog.PrivCreate, nil) != nil {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied to create extension "%s"`, n.Extname).
			Hint("Must have CREATE privilege on current database to create this extension."))
	}
	options := settings.Options(n.Options)
	checkVersion(available, options["new_version"])
	header := catalog.Header{
		OID: e.Store.NewOID(), Database: e.Scope().Database.OID, Schema: schemaFor(e, options["schema"]).OID,
		Name: n.Extname, Owner: e.Role, Comment: available.Comment,
	}
	e.Create(&catalog.Extension{Header: header, Version: available.Version})
}

func schemaFor(e *object.Env, option *pg.DefElem) *catalog.Schema {
	scope := e.Scope()
	schemas := scope.SearchPath(false)
	if option != nil {
		schemas = pgerr.Must(scope.SchemasFor(catalog.QualifiedName{Schema: settings.Argument(option.Arg)}))
	}
	switch {
	case len(schemas) == 0:
		panic(pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in"))
	case schemas[0].Name == scope.TempSchema:
		panic(pgerr.Unsupported("an extension in a temporary schema"))
	case schemas[0].OID >= catalog.FirstUserOID || !e.Catalog().IsSuperuser(e.Role):
		e.MayCreateIn(schemas[0], -1)
	}
	return schemas[0]
}

// checkVersion accepts any release of the version that gpgo has, since each only adds to those before it.
func checkVersion(available extension.Extension, option *pg.DefElem) {
	if option == nil {
		return
	}
	version := settings.Argument(option.Arg)
	if major, _, _ := strings.Cut(available.Version, "."); !strings.HasPrefix(version, major+".") {
		panic(pgerr.New(pgerr.InvalidParameterValue,
			`extension "%s" has no installation script nor update path for version "%s"`, available.Name, version))
	}
}

// Update runs ALTER EXTENSION ... UPDATE.
func Update(e *object.Env, n *pg.AlterExtensionStmt) {
	ref := object.NamedRef(pg.ObjectType_OBJECT_EXTENSION, n.Extname)
	available, _ := extension.Find(n.Extname)
	if available != extension.PLpgSQL {
		x := e.Edit(ref, storage.ShareUpdateExclusive).(*catalog.Extension)
		checkVersion(available, settings.Options(n.Options)["new_version"])
		if x.Version != available.Version {
			x.Version = available.Version
			e.Put(x)
			return
		}
	}
	e.Notice(pgerr.SuccessfulCompletion, `version "%s" of extension "%s" is already installed`, available.Version, n.Extname)
}
