package ddl

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) reasonsToKeep(role *catalog.Role) (reasons []string) {
	// Objects of other databases are only counted, as their names are not this session's to know.
	elsewhere := map[catalog.OID]int{}
	for _, o := range catalog.All[catalog.Object](e.catalog()) {
		switch other, isRole := o.(*catalog.Role); {
		case e.Scope().Object(o.Head().OID) == nil:
			if slices.Contains(rolesIn(o), role.OID) && (parentOf(o) == 0 || o.Kind() == catalog.KindSequence) {
				elsewhere[o.Head().Database]++
			}
		case isRole:
			if slices.ContainsFunc(other.Defaults, func(d catalog.DefaultPrivileges) bool {
				lapsed := e.catalog().Object(cmp.Or(d.Schema, d.Database)) == nil
				return !lapsed && slices.Contains(granteesOf(d.Grants), role.OID)
			}) {
				reasons = append(reasons, "privileges for default privileges belonging to role "+other.Name)
			}
		case o.Head().Owner != role.OID:
			if slices.Contains(rolesIn(o), role.OID) {
				reasons = append(reasons, "privileges for "+e.describe(part{oid: o.Head().OID}))
			}
		case parentOf(o) == 0 || o.Kind() == catalog.KindSequence:
			reasons = append(reasons, "owner of "+e.describe(part{oid: o.Head().OID}))
		}
	}
	for _, database := range catalog.All[*catalog.Database](e.catalog()) {
		switch count := elsewhere[database.OID]; {
		case count == 1:
			reasons = append(reasons, "1 object in database "+database.Name)
		case count > 1:
			reasons = append(reasons, fmt.Sprintf("%d objects in database %s", count, database.Name))
		}
	}
	return reasons
}

// eachOfRoles calls f with each of the given roles, and each object of this database that is no part of another.
func (e *Env) eachOfRoles(specs []*pg.Node, f func(*catalog.Role, catalog.Object)) {
	for _, spec := range specs {
		role := e.roleOf(spec.GetRoleSpec())
		if !e.catalog().ActsAs(e.Role, role.OID) || role.OID == catalog.BootstrapRole {
			panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied to change the objects of role "%s"`, role.Name))
		}
		for _, o := range catalog.All[catalog.Object](e.catalog()) {
			if database := o.Head().Database; (database == 0 || database == e.Scope().Database.OID) && (slices.Contains(rolesIn(o), role.OID) || o.Kind() == catalog.KindRole) {
				f(role, catalog.Clone(locked[catalog.Object](e, o.Head().OID, storage.ShareUpdateExclusive)))
			}
		}
	}
}

func (e *Env) reassignOwned(n *pg.ReassignOwnedStmt) {
	e.eachOfRoles(n.Roles, func(role *catalog.Role, o catalog.Object) {
		if o.Head().Owner == role.OID && parentOf(o) == 0 {
			e.changeOwner(o, e.roleOf(n.Newrole))
		}
	})
}

func (e *Env) dropOwned(n *pg.DropOwnedStmt) {
	var owned []part
	e.eachOfRoles(n.Roles, func(role *catalog.Role, o catalog.Object) {
		if o.Head().Owner == role.OID {
			if o.Kind() != catalog.KindDatabase {
				owned = append(owned, part{oid: o.Head().OID})
			}
			return
		}
		for _, grants := range grantLists(o) {
			*grants = slices.DeleteFunc(*grants, func(g catalog.Grant) bool { return g.Grantee == role.OID || g.Grantor == role.OID })
		}
		e.put(o)
	})
	e.remove(n.Behavior == pg.DropBehavior_DROP_CASCADE, owned...)
}

func (e *Env) alterOwner(n *pg.AlterOwnerStmt) {
	e.changeOwner(e.edit(reference{objectType: n.ObjectType, relation: n.Relation, name: n.Object}, storage.ShareUpdateExclusive), e.roleOf(n.Newowner))
}

func (e *Env) changeOwner(o catalog.Object, owner *catalog.Role) {
	old := o.Head().Owner
	if old == owner.OID {
		return
	}
	if o.Kind() == catalog.KindIndex {
		e.Notify("WARNING", pgerr.New(pgerr.WrongObjectType, `cannot change owner of index "%s"`, o.Head().Name).Hint("Change the ownership of the index's table instead."))
		return
	}
	e.mustBecome(owner)
	switch o.(type) {
	case *catalog.Schema:
		e.require(e.Scope().Database, catalog.PrivCreate)
	case *catalog.Database:
		e.mustCreateDatabases("change owner of")
	}
	if schema := e.catalog().Object(o.Head().Schema); schema != nil && !e.catalog().IsSuperuser(e.Role) {
		check(e.catalog().Require(owner.OID, schema, catalog.PrivCreate, nil))
	}
	e.withParts(o, func(o catalog.Object) {
		o.Head().Owner = owner.OID
		for _, grants := range grantLists(o) {
			for i := range *grants {
				for _, role := range []*catalog.OID{&(*grants)[i].Grantee, &(*grants)[i].Grantor} {
					if *role == old {
						*role = owner.OID
					}
				}
			}
		}
	})
}
