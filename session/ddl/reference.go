package ddl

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

// reference is how a statement names an object.
type reference struct {
	objectType pg.ObjectType
	// One of relation and name is set.
	relation  *pg.RangeVar
	name      *pg.Node
	missingOK bool
}

// anyRelation is the type of a reference to a relation of any kind.
const anyRelation = pg.ObjectType_OBJECT_TYPE_UNDEFINED

func relation(r *pg.RangeVar) reference { return reference{objectType: anyRelation, relation: r} }

var relationKinds = map[pg.ObjectType]catalog.Kind{
	pg.ObjectType_OBJECT_TABLE: catalog.KindTable, pg.ObjectType_OBJECT_VIEW: catalog.KindView, pg.ObjectType_OBJECT_INDEX: catalog.KindIndex,
	pg.ObjectType_OBJECT_MATVIEW: catalog.KindMaterializedView, pg.ObjectType_OBJECT_SEQUENCE: catalog.KindSequence,
}

func qualified(parts []*pg.Node) catalog.QualifiedName {
	return must(catalog.Qualify(parse.Strings(parts)))
}

// find returns the object that a reference names, or else the error that says that there is none.
func (e *Env) find(ref reference) (o catalog.Object, missing *pgerr.Error) {
	scope, name := e.Scope(), ref.name.GetString_().GetSval()
	absent := func(code pgerr.Code, what, name any) *pgerr.Error {
		return pgerr.New(code, `%s "%s" does not exist`, what, name)
	}
	switch ref.objectType {
	case pg.ObjectType_OBJECT_DATABASE:
		return scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Databases, Name: name}), absent(pgerr.InvalidCatalogName, "database", name)
	case pg.ObjectType_OBJECT_ROLE:
		return scope.Catalog.Lookup(catalog.Name{Namespace: catalog.Roles, Name: name}), absent(pgerr.UndefinedObject, "role", name)
	case pg.ObjectType_OBJECT_SCHEMA:
		if schema := scope.Schema(name); schema != nil {
			o = schema
		}
		return o, absent(pgerr.InvalidSchemaName, "schema", name)
	case pg.ObjectType_OBJECT_TYPE, pg.ObjectType_OBJECT_DOMAIN:
		return e.findType(ref)
	case pg.ObjectType_OBJECT_FUNCTION, pg.ObjectType_OBJECT_ROUTINE:
		return e.findFunction(ref.name.GetObjectWithArgs())
	}
	kind, known := relationKinds[ref.objectType]
	var full catalog.QualifiedName
	switch {
	case !known && ref.objectType != anyRelation:
		return nil, e.findUnsupported(ref)
	case ref.relation != nil:
		full, missing = bind.NameOf(ref.relation), absent(pgerr.UndefinedTable, "relation", bind.NameOf(ref.relation))
	default:
		full = qualified(ref.name.GetList().GetItems())
		missing = absent(pgerr.UndefinedTable, cmp.Or(kind, "relation"), full.Name)
		if kind == catalog.KindIndex {
			missing.Code = pgerr.UndefinedObject
		}
	}
	if _, err := scope.SchemasFor(full); pgerr.Is(err, pgerr.InvalidSchemaName) {
		return nil, pgerr.From(err)
	}
	o = must(scope.Find(catalog.Relations, full))
	if t, ok := must(scope.Find(catalog.Types, full)).(*catalog.Type); o == nil && ok && t.Class == types.ClassComposite {
		o = t
	}
	// ALTER TABLE and GRANT ON TABLE take any relation.
	if o != nil && known && o.Kind() != kind && (kind != catalog.KindTable || ref.relation == nil || o.Kind() == catalog.KindType) {
		panic(wrongKind(o, kind, e.tag))
	}
	return o, missing
}

// findUnsupported refuses a kind of object that gpgo lacks. Under IF EXISTS it returns why there is nothing to do.
func (e *Env) findUnsupported(ref reference) *pgerr.Error {
	word := objectWord(ref.objectType)
	if !ref.missingOK && strings.HasSuffix(e.tag, word) {
		panic(pgerr.Unsupported("%s", e.tag))
	} else if !ref.missingOK {
		panic(pgerr.Unsupported("%s ON %s", e.tag, word))
	}
	word = strings.ToLower(word)
	names := slices.Concat([]*pg.Node{ref.name}, ref.name.GetList().GetItems(), ref.name.GetObjectWithArgs().GetObjname())
	name := names[len(names)-1].GetString_().GetSval()
	if slices.Contains([]string{"trigger", "policy", "rule"}, word) && len(names) > 2 {
		return pgerr.New(pgerr.UndefinedObject, `%s "%s" for relation "%s" does not exist`, word, name, qualified(names[1:len(names)-1]))
	}
	if name != "" {
		word += ` "` + name + `"`
	}
	return pgerr.New(pgerr.UndefinedObject, "%s does not exist", word)
}

func article(kind catalog.Kind) string {
	if kind == catalog.KindIndex {
		return "an index"
	}
	return "a " + string(kind)
}

func notFor(kind catalog.Kind) string {
	plural := string(kind) + "s"
	if kind == catalog.KindIndex {
		plural = "indexes"
	}
	return "This operation is not supported for " + plural + "."
}

func wrongKind(o catalog.Object, wanted catalog.Kind, tag string) *pgerr.Error {
	err := pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, o.Head().Name, article(wanted))
	if strings.HasPrefix(tag, "DROP") {
		err = err.Hint("Use DROP %s to remove %s.", strings.ToUpper(string(o.Kind())), article(o.Kind()))
	}
	return err
}

// anyone lets every role open an object.
func anyone(catalog.Object) {}

// open finds an object, has allowed check the right to it, and locks it. It
// returns nil if the object is missing and the statement said IF EXISTS.
func (e *Env) open(ref reference, mode storage.LockMode, allowed func(catalog.Object)) catalog.Object {
	var held catalog.OID
	for {
		o, missing := e.find(ref)
		switch {
		case o == nil && ref.missingOK:
			e.clauses.Distribution = nil
			e.notice(pgerr.SuccessfulCompletion, "%s, skipping", missing.Message)
			return nil
		case o == nil:
			panic(missing)
		case o.Head().OID == held:
			if mode == storage.AccessExclusive && e.tag != lockTag {
				e.checkIdle(o)
			}
			return o
		}
		allowed(o)
		if index, ok := o.(*catalog.Index); ok {
			e.lock(index.Table, mode)
		}
		held = o.Head().OID
		e.lock(held, mode)
	}
}

// checkIdle refuses to change a relation under the session's own cursors or deferred checks.
func (e *Env) checkIdle(o catalog.Object) {
	h, verb := o.Head(), strings.Replace(e.tag, "TRUNCATE TABLE", "TRUNCATE", 1)
	if e.InUse(h.OID) {
		panic(pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it is being used by active queries in this session`, verb, h.Name))
	}
	if e.Txn.HasDeferredChecks(h.OID) {
		panic(pgerr.New(pgerr.ObjectInUse, `cannot %s "%s" because it has pending trigger events`, verb, h.Name))
	}
}

// edit returns a clone of an object that the role owns, or nil as open does.
func (e *Env) edit(ref reference, mode storage.LockMode) catalog.Object {
	if o := e.open(ref, mode, e.mustOwn); o != nil {
		return catalog.Clone(o)
	}
	return nil
}

func asTable(o catalog.Object) *catalog.Table {
	if o.Kind() != catalog.KindTable {
		panic(wrongKind(o, catalog.KindTable, ""))
	}
	return o.(*catalog.Table)
}

// requireColumn returns the named column of a relation or a composite type.
func requireColumn(o catalog.Object, name string) *catalog.Column {
	columns := catalog.ColumnsOf(o)
	at := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, o.Head().Name))
	}
	return &columns[at]
}

func named(objectType pg.ObjectType, name string) reference {
	return reference{objectType: objectType, name: pg.MakeStrNode(name)}
}

func (e *Env) findType(ref reference) (catalog.Object, *pgerr.Error) {
	var name catalog.QualifiedName
	if ref.relation != nil {
		name = bind.NameOf(ref.relation)
	} else {
		name = qualified(slices.Concat(ref.name.GetTypeName().GetNames(), ref.name.GetList().GetItems()))
	}
	o := must(e.Scope().Find(catalog.Types, name))
	if t, ok := o.(*catalog.Type); ok && ref.objectType == pg.ObjectType_OBJECT_DOMAIN && t.Class != types.ClassDomain {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, name))
	}
	return o, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, name)
}

func (e *Env) editType(objectType pg.ObjectType, name []*pg.Node) *catalog.Type {
	return e.edit(reference{objectType: objectType, name: pg.MakeListNode(name)}, storage.AccessExclusive).(*catalog.Type)
}
