// Package catalog describes the objects of all databases as one immutable,
// versioned value. DDL edits a private copy, which a commit publishes.
//
// This package is part of the engine's inside and has no stable API.
package catalog

import (
	"cmp"
	"slices"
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
	dependents sharedMap[OID, []OID]
}

var lastVersion atomic.Uint64

// Bootstrap returns the objects of a new data directory.
func Bootstrap() []Object {
	return []Object{
		&Role{Header: Header{OID: BootstrapRole, Name: "postgres"}, Superuser: true, Login: true},
		&Database{Header: Header{OID: BootstrapDatabase, Name: "postgres", Owner: BootstrapRole}},
		&Schema{Header: Header{OID: BootstrapSchema, Database: BootstrapDatabase, Name: "public", Owner: BootstrapRole, Comment: PublicSchemaComment, Grants: PublicSchemaGrants(BootstrapRole)}},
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

// Object returns the object with the given OID, or nil.
func (c *Catalog) Object(oid OID) Object { return c.objects.get(oid) }

// Lookup returns the object with the given name, or nil.
func (c *Catalog) Lookup(name Name) Object { return c.names.get(name) }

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
func All[T Object](c *Catalog) []T {
	var all []T
	for _, shard := range c.objects {
		for _, o := range shard {
			if o, ok := o.(T); ok {
				all = append(all, o)
			}
		}
	}
	slices.SortFunc(all, func(a, b T) int { return cmp.Compare(a.Head().OID, b.Head().OID) })
	return all
}

// Dependents returns the objects that are a T and need the given one, in OID
// order: a schema's tables, say, or a table's indexes.
func Dependents[T Object](c *Catalog, oid OID) []T {
	var found []T
	for _, dependent := range c.dependents.get(oid) {
		if o, ok := c.Object(dependent).(T); ok {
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
	next.objects.set(oid, o)
	next.names.set(NameOf(o), o)
	for _, needed := range Needs(o) {
		list := next.dependents.get(needed)
		at, _ := slices.BinarySearch(list, oid)
		next.dependents.set(needed, slices.Insert(slices.Clip(list), at, oid))
	}
	return next
}

// Without returns a catalog that lacks the given object. Its dependents stay.
func (c *Catalog) Without(oid OID) *Catalog {
	next := *c
	next.version = lastVersion.Add(1)
	o := c.Object(oid)
	if o == nil {
		return &next
	}
	next.objects.delete(oid)
	next.names.delete(NameOf(o))
	for _, needed := range Needs(o) {
		list := slices.DeleteFunc(slices.Clone(next.dependents.get(needed)), func(d OID) bool { return d == oid })
		if len(list) == 0 {
			next.dependents.delete(needed)
		} else {
			next.dependents.set(needed, list)
		}
	}
	return &next
}
