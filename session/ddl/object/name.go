package object

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var duplicateCodes = map[catalog.Namespace]pgerr.Code{
	catalog.Databases: pgerr.DuplicateDatabase, catalog.Schemas: pgerr.DuplicateSchema,
	catalog.Relations: pgerr.DuplicateTable, catalog.Functions: pgerr.DuplicateFunction,
}

// nameTaken returns the error if another object has o's name. Relations and types share theirs.
func (e *Env) nameTaken(o catalog.Object) *pgerr.Error {
	name, what := catalog.NameOf(o), string(o.Kind())
	taken := func(namespace catalog.Namespace) catalog.Object {
		other := e.Catalog().Lookup(catalog.Name{Namespace: namespace, Scope: name.Scope, Name: name.Name})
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
		return e.extensionClash(o)
	case constraint != nil:
		table := e.Catalog().Table(constraint.Table)
		return pgerr.New(pgerr.DuplicateObject, `constraint "%s" for relation "%s" already exists`, name.Name, table.Name)
	case name.Namespace == catalog.Policies:
		return pgerr.New(pgerr.DuplicateObject, `policy "%s" for table "%s" already exists`, name.Name, e.Catalog().Object(name.Scope).Head().Name)
	case name.Namespace == catalog.Triggers:
		return pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" already exists`, name.Name, e.Catalog().Object(name.Scope).Head().Name)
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

// SkipIfExists reports whether IF NOT EXISTS makes a CREATE do nothing.
func (e *Env) SkipIfExists(o catalog.Object, ifNotExists bool) bool {
	err := e.nameTaken(o)
	if err != nil && !ifNotExists {
		panic(err)
	}
	if err != nil {
		e.Clauses.Distribution = nil
		e.Notice(err.Code, "%s, skipping", err.Message)
	}
	return err != nil
}

// NewHeader returns that of a new object in a schema.
func NewHeader(e *Env, name catalog.QualifiedName, temporary bool, location int32) catalog.Header {
	scope := e.Scope()
	first := slices.IndexFunc(scope.Path, func(s string) bool { return s == catalog.TempSchemaAlias || scope.Schema(s) != nil })
	inTemp := name.Schema == catalog.TempSchemaAlias || name.Schema == scope.TempSchema ||
		name.Schema == "" && (temporary || first >= 0 && scope.Path[first] == catalog.TempSchemaAlias)
	var schema *catalog.Schema
	switch path := scope.SearchPath(false); {
	case inTemp:
		schema = tempSchema(e)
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
	e.MayCreateIn(schema, location)
	return catalog.Header{OID: e.Store.NewOID(), Database: scope.Database.OID, Schema: schema.OID, Name: name.Name, Owner: e.Role}
}

func NewRelationHeader(e *Env, r *pg.RangeVar) catalog.Header {
	return NewHeader(e, bind.NameOf(r), r.Relpersistence == "t", r.Location)
}

// NewHeaderBeside returns the header of a new object that belongs to a table.
func NewHeaderBeside(e *Env, table *catalog.Table, name string) catalog.Header {
	return catalog.Header{OID: e.Store.NewOID(), Database: table.Database, Schema: table.Schema, Name: name, Owner: table.Owner}
}

func tempSchema(e *Env) *catalog.Schema {
	scope := e.Scope()
	e.Require(scope.Database, catalog.PrivTemporary)
	if schema := scope.Schema(scope.TempSchema); schema != nil {
		return schema
	}
	// No other session can name it, so whichever role this one takes on may use it.
	schema := &catalog.Schema{Header: catalog.Header{
		OID: e.Store.NewOID(), Database: scope.Database.OID, Name: scope.TempSchema, Owner: catalog.BootstrapRole,
		Grants: []catalog.Grant{{Grantor: catalog.BootstrapRole, Privileges: catalog.PrivUsage | catalog.PrivCreate}},
	}}
	e.Put(schema)
	return schema
}

// ChooseName returns table_detail_label, cut to length and numbered until no relation or constraint of the schema has it.
func ChooseName(e *Env, table *catalog.Header, detail, label string) string {
	c := e.Catalog()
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
		if name := first + suffix; c.Relation(table.Schema, name) == nil && e.ConstraintNamed(table.OID, name) == nil &&
			c.Lookup(catalog.Name{Namespace: catalog.StatisticsObjects, Scope: table.Schema, Name: name}) == nil {
			return name
		}
	}
}
