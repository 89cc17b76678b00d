package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// eachOfRoles calls f for each of the given roles, with a locked clone of every role, and of
// each object in sight that it owns or has privileges on.
func eachOfRoles(e *Env, specs []*pg.Node, f func(*catalog.Role, catalog.Object)) {
	for _, spec := range specs {
		role := e.RoleOf(spec.GetRoleSpec())
		if !e.Catalog().ActsAs(e.Role, role.OID) || role.OID == catalog.BootstrapRole {
			panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied to change the objects of role "%s"`, role.Name))
		}
		for _, o := range catalog.All[catalog.Object](e.Catalog()) {
			isInSight := o.Head().Database == 0 || o.Head().Database == e.Scope().Database.OID
			mayConcern := o.Kind() == catalog.KindRole || slices.Contains(object.RolesIn(o), role.OID)
			if isInSight && mayConcern {
				f(role, catalog.Clone(object.Locked[catalog.Object](e, o.Head().OID, storage.ShareUpdateExclusive)))
			}
		}
	}
}

func reassignOwned(e *Env, n *pg.ReassignOwnedStmt) {
	eachOfRoles(e, n.Roles, func(role *catalog.Role, o catalog.Object) {
		if o.Head().Owner == role.OID && object.ParentOf(o) == 0 {
			changeOwner(e, o, e.RoleOf(n.Newrole))
		}
	})
}

func dropOwned(e *Env, n *pg.DropOwnedStmt) {
	var owned []dependency.Address
	eachOfRoles(e, n.Roles, func(role *catalog.Role, o catalog.Object) {
		if o.Head().Owner == role.OID {
			if o.Kind() != catalog.KindDatabase && o.Kind() != catalog.KindSubscription {
				owned = append(owned, dependency.Address{OID: o.Head().OID})
			}
			return
		}
		for _, grants := range object.GrantLists(o) {
			*grants = slices.DeleteFunc(*grants, func(g catalog.Grant) bool { return g.Grantee == role.OID || g.Grantor == role.OID })
		}
		if policy, ok := o.(*catalog.Policy); ok {
			if policy.Roles = slices.DeleteFunc(policy.Roles, func(oid catalog.OID) bool { return oid == role.OID }); len(policy.Roles) == 0 {
				owned = append(owned, dependency.Address{OID: policy.OID})
				return
			}
		}
		if server, ok := o.(*catalog.Server); ok {
			server.RemoveMapping(role.OID)
		}
		e.Put(o)
	})
	tables.Remove(e, n.Behavior == pg.DropBehavior_DROP_CASCADE, owned...)
}

func alterOwner(e *Env, n *pg.AlterOwnerStmt) {
	changeOwner(e, e.Edit(object.Ref{Type: n.ObjectType, Relation: n.Relation, Name: n.Object}, storage.ShareUpdateExclusive), e.RoleOf(n.Newowner))
}

func changeOwner(e *Env, o catalog.Object, owner *catalog.Role) {
	old := o.Head().Owner
	if old == owner.OID {
		return
	}
	if o.Kind() == catalog.KindIndex {
		e.Notify("WARNING", pgerr.New(pgerr.WrongObjectType, `cannot change owner of index "%s"`, o.Head().Name).
			Hint("Change the ownership of the index's table instead."))
		return
	}
	e.MustBecome(owner)
	switch o := o.(type) {
	case *catalog.Schema:
		e.Require(e.Scope().Database, catalog.PrivCreate)
	case *catalog.Subscription:
		subscriptions.CheckChange(e, o)
		e.Require(e.Scope().Database, catalog.PrivCreate)
	case *catalog.Database:
		e.MustCreateDatabases("change owner of")
	}
	if schema := e.Catalog().Object(o.Head().Schema); schema != nil && !e.Catalog().IsSuperuser(e.Role) {
		pgerr.Check(e.Catalog().Require(owner.OID, schema, catalog.PrivCreate, nil))
	}
	object.ChangeWithChildren(e, o, func(o catalog.Object) {
		o.Head().Owner = owner.OID
		for _, grants := range object.GrantLists(o) {
			for i := range *grants {
				for _, role := range []*catalog.OID{&(*grants)[i].Grantee, &(*grants)[i].Grantor} {
					if *role == old {
						*role = owner.OID
					}
				}
			}
		}
	})
	for _, partition := range e.Followers(o) {
		e.MustOwn(partition)
		changeOwner(e, catalog.Clone(partition), owner)
	}
}
