package object

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// Ref is how a statement names an object.
type Ref struct {
	Type pg.ObjectType
	// One of relation and name is set.
	Relation  *pg.RangeVar
	Name      *pg.Node
	MissingOK bool
}

// AnyRelation is the type of a reference to a relation of any kind.
const AnyRelation = pg.ObjectType_OBJECT_TYPE_UNDEFINED

// RelationRef refers to a relation of any kind.
func RelationRef(r *pg.RangeVar) Ref { return Ref{Type: AnyRelation, Relation: r} }

var relationKinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_TABLE:    catalog.KindTable,
	pg.ObjectType_OBJECT_VIEW:     catalog.KindView,
	pg.ObjectType_OBJECT_INDEX:    catalog.KindIndex,
	pg.ObjectType_OBJECT_MATVIEW:  catalog.KindMaterializedView,
	pg.ObjectType_OBJECT_SEQUENCE: catalog.KindSequence,

	pg.ObjectType_OBJECT_FOREIGN_TABLE: catalog.KindForeignTable,
}

func Qualify(parts []*pg.Node) catalog.QualifiedName {
	return pgerr.Must(catalog.Qualify(parse.Strings(parts)))
}

// Find returns the object that a reference names, or else the error that says that there is none.
func (e *Env) Find(ref Ref) (o catalog.Object, missing *pgerr.Error) {
	return e.findIn(e.Scope(), ref)
}

// findIn is Find in one version of the catalog, which the parts of a name must share.
func (e *Env) findIn(scope *catalog.Scope, ref Ref) (o catalog.Object, missing *pgerr.Error) {
	name := ref.Name.GetString_().GetSval()
	absent := func(code pgerr.Code, what, name any) *pgerr.Error {
		return pgerr.New(code, `%s "%s" does not exist`, what, name)
	}
	switch ref.Type {
	case pg.ObjectType_OBJECT_DATABASE:
		return scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Databases, Name: name}), absent(pgerr.InvalidCatalogName, "database", name)
	case pg.ObjectType_OBJECT_ROLE:
		return scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Roles, Name: name}), absent(pgerr.UndefinedObject, "role", name)
	case pg.ObjectType_OBJECT_FOREIGN_SERVER:
		return scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Servers, Scope: scope.Database.OID, Name: name}), absent(pgerr.UndefinedObject, "server", name)
	case pg.ObjectType_OBJECT_SUBSCRIPTION:
		o = scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Subscriptions, Scope: scope.Database.OID, Name: name})
		return o, absent(pgerr.UndefinedObject, catalog.KindSubscription, name)
	case pg.ObjectType_OBJECT_SCHEMA:
		if schema := scope.Schema(name); schema != nil {
			o = schema
		}
		return o, absent(pgerr.InvalidSchemaName, "schema", name)
	case pg.ObjectType_OBJECT_EXTENSION:
		o = scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Extensions, Scope: scope.Database.OID, Name: name})
		return cmp.Or(o, scope.System.Lookup(catalog.Name{Namespace: catalog.Extensions, Name: name})), absent(pgerr.UndefinedObject, "extension", name)
	case pg.ObjectType_OBJECT_COLLATION:
		full := Qualify(ref.Name.GetList().GetItems())
		missing = pgerr.New(pgerr.UndefinedObject, `collation "%s" for encoding "UTF8" does not exist`, full)
		if ref.MissingOK {
			missing = absent(pgerr.UndefinedObject, "collation", full)
		}
		return pgerr.Must(scope.Find(catalog.Collations, full)), missing
	case pg.ObjectType_OBJECT_STATISTIC_EXT:
		full := Qualify(ref.Name.GetList().GetItems())
		return pgerr.Must(scope.Find(catalog.StatisticsObjects, full)), absent(pgerr.UndefinedObject, catalog.KindStatistics, full)
	case pg.ObjectType_OBJECT_TRIGGER:
		return e.findOnRelation(scope, ref, catalog.Triggers, catalog.KindTrigger)
	case pg.ObjectType_OBJECT_POLICY:
		return e.findOnRelation(scope, ref, catalog.Policies, catalog.KindPolicy)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		o, missing = e.findType(ref)
		return e.orMember(ref, o, missing)
	case pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_PROCEDURE, pg.ObjectType_OBJECT_AGGREGATE, pg.ObjectType_OBJECT_ROUTINE:
		o, missing = e.findRoutine(ref.Type, ref.Name.GetObjectWithArgs())
		return e.orMember(ref, o, missing)
	}
	kind, known := relationKinds[ref.Type]
	var full catalog.QualifiedName
	switch {
	case !known && ref.Type != AnyRelation:
		return nil, e.findUnsupported(ref)
	case ref.Relation != nil:
		full = bind.NameOf(ref.Relation)
		missing = absent(pgerr.UndefinedTable, "relation", full)
	default:
		full = Qualify(ref.Name.GetList().GetItems())
		missing = absent(pgerr.UndefinedTable, cmp.Or(kind, "relation"), full.Name)
		if kind == catalog.KindIndex {
			missing.Code = pgerr.UndefinedObject
		}
	}
	if _, err := scope.SchemasFor(full); pgerr.Is(err, pgerr.InvalidSchemaName) {
		return nil, pgerr.From(err)
	}
	o = pgerr.Must(scope.Find(catalog.Relations, full))
	if t, ok := pgerr.Must(scope.Find(catalog.Types, full)).(*catalog.Type); o == nil && ok && t.Class == types.ClassComposite {
		o = t
	}
	// ALTER TABLE and GRANT ON TABLE take any relation.
	if o != nil && known && o.Kind() != kind && (kind != catalog.KindTable || ref.Relation == nil || o.Kind() == catalog.KindType) {
		panic(ErrWrongKind(o, kind, e.Tag))
	}
	return o, missing
}

// findUnsupported refuses a kind of object that gpgo lacks. Under IF EXISTS it returns why there is nothing to do.
func (e *Env) findUnsupported(ref Ref) *pgerr.Error {
	word := TypeWord(ref.Type)
	if !ref.MissingOK && strings.HasSuffix(e.Tag, word) {
		panic(pgerr.Unsupported("%s", e.Tag))
	} else if !ref.MissingOK {
		panic(pgerr.Unsupported("%s ON %s", e.Tag, word))
	}
	word = strings.ToLower(word)
	names := slices.Concat([]*pg.Node{ref.Name}, ref.Name.GetList().GetItems(), ref.Name.GetObjectWithArgs().GetObjname())
	name := names[len(names)-1].GetString_().GetSval()
	if word == "rule" && len(names) > 2 {
		return pgerr.New(pgerr.UndefinedObject, `%s "%s" for relation "%s" does not exist`, word, name, Qualify(names[1:len(names)-1]))
	}
	if name != "" {
		word += ` "` + name + `"`
	}
	return pgerr.New(pgerr.UndefinedObject, "%s does not exist", word)
}

// NamedRef refers to an object that is in no schema.
func NamedRef(objectType pg.ObjectType, name string) Ref {
	return Ref{Type: objectType, Name: pg.MakeStrNode(name)}
}

func (e *Env) findType(ref Ref) (catalog.Object, *pgerr.Error) {
	var name catalog.QualifiedName
	if ref.Relation != nil {
		name = bind.NameOf(ref.Relation)
	} else {
		name = Qualify(slices.Concat(ref.Name.GetTypeName().GetNames(), ref.Name.GetList().GetItems()))
	}
	o := pgerr.Must(e.Scope().Find(catalog.Types, name))
	if t, ok := o.(*catalog.Type); ok && ref.Type == pg.ObjectType_OBJECT_DOMAIN && t.Class != types.ClassDomain {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, name))
	}
	return o, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
}

// CurrentRole returns the role that runs the statement, locked against being dropped.
func (e *Env) CurrentRole() *catalog.Role {
	return Locked[*catalog.Role](e, e.Role, storage.AccessShare)
}

// RoleOf returns the role that a statement names, locked against being dropped.
func (e *Env) RoleOf(spec *pg.RoleSpec) *catalog.Role {
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		return e.CurrentRole()
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return Locked[*catalog.Role](e, e.User, storage.AccessShare)
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		panic(pgerr.New(pgerr.UndefinedObject, `role "public" does not exist`))
	}
	return e.RoleNamed(spec.Rolename)
}

// RoleNamed is RoleOf for a plain name.
func (e *Env) RoleNamed(name string) *catalog.Role {
	if strings.HasPrefix(name, "pg_") && e.Catalog().Role(name) == nil {
		panic(pgerr.Unsupported(`predefined role "%s"`, name).Hint("Use GRANT ... ON ALL TABLES IN SCHEMA, and ALTER DEFAULT PRIVILEGES."))
	}
	return e.Open(NamedRef(pg.ObjectType_OBJECT_ROLE, name), storage.AccessShare, Anyone).(*catalog.Role)
}
