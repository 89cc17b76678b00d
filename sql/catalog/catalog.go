// Package catalog describes the objects of all databases as one immutable,
// versioned value. DDL edits a private copy, which a commit publishes.
//
// This package is part of the engine's inside and has no stable API.
package catalog

import (
	"cmp"
	"iter"
	"math"
	"strings"
	"sync"
	"sync/atomic"
)

// The objects of a new data directory, and the first OID that DDL gives out.
const (
	BootstrapRole     OID = 10
	BootstrapDatabase OID = 5
	BootstrapSchema   OID = 2200
	FirstUserOID      OID = 16384
)

// Catalog is a set of objects. The zero Catalog is empty.
type Catalog struct {
	version    uint64
	objects    sharedMap[OID, Object]
	names      sharedMap[Name, Object]
	dependents sharedMap[need, Object]
	// partitions are kept apart from dependents, since a table may have thousands.
	partitions sharedMap[need, Object]
	// derived has what Derived has worked out from this version.
	derived *sync.Map
	// database, unless it is zero, hides the objects of all other databases.
	database OID
}

// need says that an object needs another.
type need struct{ needed, by OID }

func compareNeeds(a, b need) int {
	return cmp.Or(cmp.Compare(a.needed, b.needed), cmp.Compare(a.by, b.by))
}

func compareNames(a, b Name) int {
	if order := cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Scope, b.Scope)); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

var lastVersion atomic.Uint64

// Bootstrap returns the objects of a new data directory.
func Bootstrap() []Object {
	return []Object{
		&Role{Header: Header{OID: BootstrapRole, Name: "postgres"}, Superuser: true, Login: true},
		&Database{Header: Header{OID: BootstrapDatabase, Name: "postgres", Owner: BootstrapRole}},
		&Schema{Header: Header{
			OID: BootstrapSchema, Database: BootstrapDatabase, Name: "public", Owner: DatabaseOwner,
			Comment: PublicSchemaComment, Grants: PublicSchemaGrants(DatabaseOwner),
		}},
	}
}

// PublicSchemaComment is the comment that dumps expect of a public schema.
const PublicSchemaComment = "standard public schema"

// PublicSchemaGrants lets everyone look into a new database's public schema.
func PublicSchemaGrants(owner OID) []Grant {
	return append(DefaultGrants(KindSchema, owner), Grant{Grantee: Public, Grantor: owner, Privileges: PrivUsage})
}

// Version differs between any two catalogs of one process that differ.
func (c *Catalog) Version() uint64 { return c.version }

// Within returns the catalog as one database sees it: its own objects, and the roles and databases.
// To every lookup and listing, the objects of other databases do not exist.
func (c *Catalog) Within(database OID) *Catalog {
	within := *c
	within.database = database
	return &within
}

// shown returns o, or nil if it is hidden.
func (c *Catalog) shown(o Object) Object {
	if o == nil || c.database == 0 {
		return o
	}
	if database := o.Head().Database; database != 0 && database != c.database {
		return nil
	}
	return o
}

// Object returns the object with the given OID, or nil.
func (c *Catalog) Object(oid OID) Object {
	if o := c.objects.get(oid); o != nil || oid >= FirstUserOID {
		return c.shown(o)
	}
	return predefinedRole(func(r *Role) bool { return r.OID == oid })
}

// Lookup returns the object with the given name, or nil.
func (c *Catalog) Lookup(name Name) Object {
	if o := c.names.get(name); o != nil || name.Namespace != Roles {
		return c.shown(o)
	}
	return predefinedRole(func(r *Role) bool { return r.Name == name.Name })
}

// Get returns the object with the given OID if it is a T, or else nil.
func Get[T Object](c *Catalog, oid OID) T {
	o, _ := c.Object(oid).(T)
	return o
}

// Table returns the table with the given OID, or nil.
func (c *Catalog) Table(oid OID) *Table { return Get[*Table](c, oid) }

// Database returns the named database, or nil.
func (c *Catalog) Database(name string) *Database {
	d, _ := c.Lookup(Name{Databases, 0, name}).(*Database)
	return d
}

// Role returns the named role, or nil.
func (c *Catalog) Role(name string) *Role {
	r, _ := c.Lookup(Name{Roles, 0, name}).(*Role)
	return r
}

// Schema returns the named schema of a database, or nil.
func (c *Catalog) Schema(database OID, name string) *Schema {
	s, _ := c.Lookup(Name{Schemas, database, name}).(*Schema)
	return s
}

// Relation returns the named table, index, sequence or view of a schema, or nil.
func (c *Catalog) Relation(schema OID, name string) Object {
	return c.Lookup(Name{Relations, schema, name})
}

// All returns the objects that are a T, in OID order.
func All[T Object](c *Catalog) []T { return those[T](c, c.objects.between(0, math.MaxUint32)) }

// Dependents returns the objects that are a T and need the given one, in OID
// order: a schema's tables, say, or a table's indexes.
func Dependents[T Object](c *Catalog, oid OID) []T {
	return those[T](c, c.dependents.between(need{needed: oid}, need{needed: oid + 1}))
}

// functions returns a schema's functions of a name.
func (c *Catalog) functions(schema OID, name string) []*Function {
	// In a signature, a NUL follows the name.
	return those[*Function](c, c.names.between(Name{Functions, schema, name}, Name{Functions, schema, name + "\x01"}))
}

func those[T Object, K any](c *Catalog, objects iter.Seq2[K, Object]) (found []T) {
	for _, o := range objects {
		if o, ok := c.shown(o).(T); ok {
			found = append(found, o)
		}
	}
	return found
}

// With returns a catalog that has o, in place of any object with its OID.
// No other object may have its name.
func (c *Catalog) With(o Object) *Catalog {
	oid := o.Head().OID
	next := c.Without(oid)
	next.objects.tree.ReplaceOrInsert(oid, o)
	next.names.tree.ReplaceOrInsert(NameOf(o), o)
	for _, needed := range Needs(o) {
		next.dependents.tree.ReplaceOrInsert(need{needed, oid}, o)
	}
	if parent := o.Head().PartitionOf; parent != 0 {
		next.partitions.tree.ReplaceOrInsert(need{parent, oid}, o)
	}
	return next
}

// Without returns a catalog that lacks the given object. Its dependents stay.
func (c *Catalog) Without(oid OID) *Catalog {
	next := &Catalog{
		version:    lastVersion.Add(1),
		objects:    c.objects.fork(cmp.Compare),
		names:      c.names.fork(compareNames),
		dependents: c.dependents.fork(compareNeeds),
		partitions: c.partitions.fork(compareNeeds),
		derived:    new(sync.Map),
		database:   c.database,
	}
	if o := c.Object(oid); o != nil {
		next.objects.tree.Delete(oid)
		next.names.tree.Delete(NameOf(o))
		next.partitions.tree.Delete(need{o.Head().PartitionOf, oid})
		for _, needed := range Needs(o) {
			next.dependents.tree.Delete(need{needed, oid})
		}
	}
	return next
}

// Derived returns what derive makes of one of the catalog's objects, which it keeps for this version.
func Derived[T any](c *Catalog, oid OID, derive func() *T) *T {
	// Each T has its own key type, which keeps apart the things that are derived from one object.
	type key OID
	known, ok := c.derived.Load(key(oid))
	if !ok {
		known, _ = c.derived.LoadOrStore(key(oid), derive())
	}
	return known.(*T)
}
