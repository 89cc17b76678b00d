package object

import (
	"cmp"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Require fails unless the current role holds the privileges on o.
func (e *Env) Require(o catalog.Object, privileges catalog.Privilege) {
	pgerr.Check(e.Catalog().Require(e.Role, o, privileges, nil))
}

// MustOwn fails unless the current role acts as the owner of o.
func (e *Env) MustOwn(o catalog.Object) {
	if o.Kind() == catalog.KindTrigger || o.Kind() == catalog.KindPolicy {
		table := e.Catalog().Object(ParentOf(o))
		o = cmp.Or(table, o) // both may have just been dropped
	}
	switch isBuiltIn := e.IsBuiltIn(o.Head().OID); {
	case isBuiltIn && o.Kind() != catalog.KindSchema:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, o.Head().Name))
	case isBuiltIn || !e.Catalog().ActsAs(e.Role, o.Head().Owner):
		panic(pgerr.New(pgerr.InsufficientPrivilege, "must be owner of %s %s", o.Kind(), o.Head().Name))
	}
}

// MayCreateIn fails unless the current role may create objects in a schema.
func (e *Env) MayCreateIn(schema *catalog.Schema, location int32) {
	foreign := schema.Database == 0 || strings.HasPrefix(schema.Name, catalog.TempSchemaAlias) && schema.Name != e.Scope().TempSchema
	if foreign || e.Catalog().Require(e.Role, schema, catalog.PrivCreate, nil) != nil {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for schema %s", schema.Name).At(location))
	}
}

// MustBecome fails unless the current role may SET ROLE to another.
func (e *Env) MustBecome(role *catalog.Role) {
	if !e.Catalog().MayBecome(e.Role, role.OID) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name))
	}
}

// MustAdminister fails unless the current role may manage another. The verb is for the error.
func (e *Env) MustAdminister(role *catalog.Role, verb string) {
	if self := e.CurrentRole(); !self.Superuser && (!self.CreateRole || !e.Catalog().Administers(e.Role, role.OID)) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb))
	}
}

// MustCreateDatabases fails unless the current role has CREATEDB. The verb is for the error.
func (e *Env) MustCreateDatabases(verb string) {
	if role := e.CurrentRole(); !role.Superuser && !role.CreateDB {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s database", verb))
	}
}
