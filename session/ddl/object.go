package ddl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) lock(oid catalog.OID, mode storage.LockMode) {
	if oid >= catalog.FirstUserOID || e.catalog().Object(oid) != nil {
		check(e.Txn.LockTable(e.Ctx, oid, mode, storage.Wait))
	}
}

// locked locks an object that is known by its OID, and returns it as it then is.
func locked[T catalog.Object](e *Env, oid catalog.OID, mode storage.LockMode) T {
	e.lock(oid, mode)
	o, ok := e.Scope().Object(oid).(T)
	if !ok {
		panic(pgerr.New(pgerr.UndefinedObject, "object %d was dropped by a concurrent transaction", oid))
	}
	return o
}

// put adds or replaces an object, and keeps what it needs from being dropped meanwhile.
func (e *Env) put(o catalog.Object) {
	for _, oid := range append(catalog.Needs(o), rolesIn(o)...) {
		if oid != o.Head().OID {
			locked[catalog.Object](e, oid, storage.AccessShare)
		}
	}
	if t, ok := o.(*catalog.Type); ok {
		t.Define()
	}
	old := e.catalog().Object(o.Head().OID)
	e.requireNewTypes(old, o)
	e.checkRowTypeKept(old, o)
	e.lock(o.Head().OID, storage.ShareUpdateExclusive)
	check(e.Txn.Put(e.Ctx, o))
	if old == nil {
		return
	}
	// Whatever has values of o's type holds its old definition.
	for _, user := range catalog.Dependents[catalog.Object](e.catalog(), o.Head().OID) {
		if slices.Contains(catalog.TypesUsed(user), o.Head().OID) {
			user = catalog.Clone(locked[catalog.Object](e, user.Head().OID, storage.AccessExclusive))
			check(e.catalog().Relink(user))
			e.put(user)
		}
	}
}

// requireNewTypes checks USAGE on the types that an object has and its old version, which may be nil, had not.
func (e *Env) requireNewTypes(old, o catalog.Object) {
	had := catalog.TypesUsed(old)
	for _, oid := range catalog.TypesUsed(o) {
		if t := catalog.Get[*catalog.Type](e.catalog(), oid); t != nil && !slices.Contains(had, oid) {
			e.require(t, catalog.PrivUsage)
		}
	}
}

// create adds a new object, with its owner's default privileges.
func (e *Env) create(o catalog.Object) {
	e.checkName(o)
	e.applyDefaultPrivileges(o)
	e.lock(o.Head().OID, storage.AccessExclusive)
	e.put(o)
}

var duplicateCodes = map[catalog.Namespace]pgerr.Code{
	catalog.Databases: pgerr.DuplicateDatabase, catalog.Schemas: pgerr.DuplicateSchema,
	catalog.Relations: pgerr.DuplicateTable, catalog.Functions: pgerr.DuplicateFunction,
}

// nameTaken returns the error if another object has o's name. Relations and types share theirs.
func (e *Env) nameTaken(o catalog.Object) *pgerr.Error {
	name, what := catalog.NameOf(o), string(o.Kind())
	taken := func(namespace catalog.Namespace) catalog.Object {
		other := e.catalog().Lookup(catalog.Name{Namespace: namespace, Scope: name.Scope, Name: name.Name})
		if other != nil && other.Head().OID == o.Head().OID {
			return nil
		}
		return other
	}
	_, isType := catalog.TypeOf(o)
	switch constraint, _ := o.(*catalog.Constraint); {
	case taken(name.Namespace) == nil:
		if _, clash := catalog.TypeOf(cmp.Or(taken(catalog.Types), taken(catalog.Relations))); isType && clash {
			return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, name.Name)
		}
		return nil
	case constraint != nil:
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name.Name, e.catalog().Table(constraint.Table).Name)
	case name.Namespace == catalog.Functions:
		return pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, o.Head().Name)
	case name.Namespace == catalog.Relations:
		what = "relation"
	}
	return pgerr.New(cmp.Or(duplicateCodes[name.Namespace], pgerr.DuplicateObject), `%s "%s" already exists`, what, name.Name)
}

func (e *Env) checkName(o catalog.Object) {
	if err := e.nameTaken(o); err != nil {
		panic(err)
	}
}

// exists reports whether IF NOT EXISTS makes a CREATE do nothing.
func (e *Env) exists(o catalog.Object, ifNotExists bool) bool {
	err := e.nameTaken(o)
	if err != nil && !ifNotExists {
		panic(err)
	}
	if err != nil {
		e.clauses.Distribution = nil
		e.notice(err.Code, "%s, skipping", err.Message)
	}
	return err != nil
}

// header returns that of a new object in a schema.
func (e *Env) header(name catalog.QualifiedName, temporary bool, location int32) catalog.Header {
	scope := e.Scope()
	first := slices.IndexFunc(scope.Path, func(s string) bool { return s == catalog.TempSchemaAlias || scope.Schema(s) != nil })
	inTemp := name.Schema == catalog.TempSchemaAlias || name.Schema == scope.TempSchema ||
		name.Schema == "" && (temporary || first >= 0 && scope.Path[first] == catalog.TempSchemaAlias)
	var schema *catalog.Schema
	switch path := scope.SearchPath(false); {
	case inTemp:
		schema = e.tempSchema()
	case temporary:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot create temporary relation in non-temporary schema").At(location))
	case name.Schema != "":
		schemas, err := scope.SchemasFor(name)
		if err != nil {
			panic(pgerr.From(err).At(location))
		}
		schema = schemas[0]
	case len(path) == 0:
		panic(pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in").At(location))
	default:
		schema = path[0]
	}
	e.mayCreateIn(schema, location)
	return catalog.Header{OID: e.Store.NewOID(), Database: scope.Database.OID, Schema: schema.OID, Name: name.Name, Owner: e.Role}
}

func (e *Env) mayCreateIn(schema *catalog.Schema, location int32) {
	foreign := schema.Database == 0 || strings.HasPrefix(schema.Name, catalog.TempSchemaAlias) && schema.Name != e.Scope().TempSchema
	if foreign || e.catalog().Require(e.Role, schema, catalog.PrivCreate, nil) != nil {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for schema %s", schema.Name).At(location))
	}
}

func (e *Env) relationHeader(r *pg.RangeVar) catalog.Header {
	return e.header(bind.NameOf(r), r.Relpersistence == "t", r.Location)
}

// beside returns the header of a new object that belongs to a table.
func (e *Env) beside(table *catalog.Table, name string) catalog.Header {
	return catalog.Header{OID: e.Store.NewOID(), Database: table.Database, Schema: table.Schema, Name: name, Owner: table.Owner}
}

func (e *Env) tempSchema() *catalog.Schema {
	scope := e.Scope()
	e.require(scope.Database, catalog.PrivTemporary)
	if schema := scope.Schema(scope.TempSchema); schema != nil {
		return schema
	}
	// No other session can name it, so whichever role this one takes on may use it.
	schema := &catalog.Schema{Header: catalog.Header{
		OID: e.Store.NewOID(), Database: scope.Database.OID, Name: scope.TempSchema, Owner: catalog.BootstrapRole,
		Grants: []catalog.Grant{{Grantor: catalog.BootstrapRole, Privileges: catalog.PrivUsage | catalog.PrivCreate}},
	}}
	e.put(schema)
	return schema
}

// chooseName returns table_detail_label, cut to length and numbered until no relation or constraint of the schema has it.
func (e *Env) chooseName(table *catalog.Header, detail, label string) string {
	c := e.catalog()
	for n := 0; ; n++ {
		suffix := "_" + label
		if n > 0 {
			suffix += fmt.Sprint(n)
		}
		first, second := table.Name, detail
		for len(first)+len(second)+min(len(second), 1)+len(suffix) > types.MaxNameLen {
			if len(first) > len(second) {
				first = types.Clip(first, len(first)-1)
			} else {
				second = types.Clip(second, len(second)-1)
			}
		}
		if second != "" {
			first += "_" + second
		}
		if name := first + suffix; c.Relation(table.Schema, name) == nil && e.constraintNamed(table.OID, name) == nil {
			return name
		}
	}
}

func (e *Env) constraintNamed(table catalog.OID, name string) *catalog.Constraint {
	c, _ := e.catalog().Lookup(catalog.Name{Namespace: catalog.Constraints, Scope: table, Name: name}).(*catalog.Constraint)
	return c
}

func (e *Env) require(o catalog.Object, privileges catalog.Privilege) {
	check(e.catalog().Require(e.Role, o, privileges, nil))
}

func (e *Env) mustOwn(o catalog.Object) {
	switch {
	case e.catalog().Object(o.Head().OID) == nil && o.Kind() != catalog.KindSchema:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, o.Head().Name))
	case e.catalog().Object(o.Head().OID) == nil || !e.catalog().ActsAs(e.Role, o.Head().Owner):
		panic(pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", o.Kind(), o.Head().Name))
	}
}
