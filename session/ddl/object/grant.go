package object

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// GrantLists returns the places where o holds grants.
func GrantLists(o catalog.Object) []*[]catalog.Grant {
	lists := []*[]catalog.Grant{&o.Head().Grants}
	if columns := catalog.ColumnsOf(o); o.Kind() != catalog.KindSequence {
		for i := range columns {
			lists = append(lists, &columns[i].Grants)
		}
	}
	if role, ok := o.(*catalog.Role); ok {
		for i := range role.Defaults {
			lists = append(lists, &role.Defaults[i].Grants)
		}
	}
	return lists
}

func GranteesOf(grants []catalog.Grant) (roles []catalog.OID) {
	for _, g := range grants {
		roles = append(roles, g.Grantee)
	}
	return roles
}

// RolesIn returns the roles that own o, hold privileges on it or have a user mapping in it.
func RolesIn(o catalog.Object) []catalog.OID {
	roles := []catalog.OID{o.Head().Owner}
	for _, grants := range GrantLists(o) {
		roles = append(roles, GranteesOf(*grants)...)
	}
	if policy, ok := o.(*catalog.Policy); ok {
		roles = append(roles, policy.Roles...)
	}
	if server, ok := o.(*catalog.Server); ok {
		for _, m := range server.Mappings {
			roles = append(roles, m.Role)
		}
	}
	return slices.DeleteFunc(roles, func(role catalog.OID) bool { return role == catalog.Public })
}

// GrantIn returns the entry of a list for what one role has given another, and adds it if there is none.
func GrantIn(grants *[]catalog.Grant, grantee, grantor catalog.OID) *catalog.Grant {
	at := slices.IndexFunc(*grants, func(g catalog.Grant) bool { return g.Grantee == grantee && g.Grantor == grantor })
	if at < 0 {
		at = len(*grants)
		*grants = append(*grants, catalog.Grant{Grantee: grantee, Grantor: grantor})
	}
	return &(*grants)[at]
}

func applyDefaultPrivileges(e *Env, o catalog.Object) {
	h, kind := o.Head(), o.Kind()
	if kind == catalog.KindView || kind == catalog.KindMaterializedView || kind == catalog.KindForeignTable {
		kind = catalog.KindTable
	}
	owner := catalog.Get[*catalog.Role](e.Catalog(), h.Owner)
	if owner == nil {
		return
	}
	var added []catalog.Grant
	for _, d := range owner.Defaults {
		switch {
		case d.Database != h.Database || d.Kind != kind:
		case d.Schema == 0:
			h.Grants = append([]catalog.Grant{}, d.Grants...)
		case d.Schema == h.Schema:
			added = d.Grants
		}
	}
	for _, g := range added {
		h.Grants = catalog.GrantsOf(o)
		merged := GrantIn(&h.Grants, g.Grantee, g.Grantor)
		merged.Privileges |= g.Privileges
		merged.Grantable |= g.Grantable
	}
}
