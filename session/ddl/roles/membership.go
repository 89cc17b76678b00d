package roles

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Grant runs GRANT and REVOKE of roles.
func Grant(e *object.Env, n *pg.GrantRoleStmt) {
	given := settings.Options(n.Opt)
	for name, option := range given {
		if name != "admin" && name != "inherit" && name != "set" {
			panic(pgerr.New(pgerr.SyntaxError, `unrecognized role option "%s"`, name).At(option.Location))
		}
	}
	for _, granted := range n.GrantedRoles {
		if granted.GetAccessPriv().Cols != nil {
			panic(pgerr.New(pgerr.InvalidGrantOperation, "column names cannot be included in GRANT/REVOKE ROLE"))
		}
		role := e.RoleNamed(granted.GetAccessPriv().PrivName)
		for _, spec := range n.GranteeRoles {
			member := e.RoleOf(spec.GetRoleSpec())
			if n.Grantor != nil {
				checkGrantor(e, e.RoleOf(n.Grantor), member, role, n.IsGrant)
			}
			changeMembership(e, member, role, n.IsGrant, given)
			if !n.IsGrant && (len(given) == 0 || given["admin"] != nil) {
				revokePassedOn(e, member, role, n.Behavior == pg.DropBehavior_DROP_CASCADE)
			}
		}
	}
}

// checkGrantor refuses a GRANTED BY that would make a difference, since a member holds a role from one grantor only.
// The dumps that a superuser restores name the original grantors, and it grants in their place.
func checkGrantor(e *object.Env, grantor, member, role *catalog.Role, grant bool) {
	byAnother := func(m catalog.Membership) bool { return m.Of == role.OID && m.Grantor != grantor.OID }
	if grant && grantor.OID != e.Role && !e.CurrentRole().Superuser || !grant && slices.ContainsFunc(member.Memberships, byAnother) {
		panic(pgerr.Unsupported("GRANTED BY another role than the membership's grantor"))
	}
}

// revokePassedOn takes a role from those who have it from a grantor that may no longer grant it.
func revokePassedOn(e *object.Env, grantor, role *catalog.Role, cascade bool) {
	if e.Catalog().Administers(grantor.OID, role.OID) {
		return
	}
	passedOn := func(m catalog.Membership) bool { return m.Of == role.OID && m.Grantor == grantor.OID }
	for _, member := range catalog.All[*catalog.Role](e.Catalog()) {
		if !slices.ContainsFunc(member.Memberships, passedOn) {
			continue
		}
		if !cascade {
			panic(pgerr.New(pgerr.DependentObjectsStillExist, "dependent privileges exist").Hint("Use CASCADE to revoke them too."))
		}
		member = e.EditRole(member)
		member.Memberships = slices.DeleteFunc(member.Memberships, passedOn)
		e.Put(member)
		revokePassedOn(e, member, role, cascade)
	}
}

// changeMembership grants or revokes a role or, if some are given, the options of a membership.
func changeMembership(e *object.Env, member, role *catalog.Role, grant bool, given map[string]*pg.DefElem) {
	if !e.Catalog().Administers(e.Role, role.OID) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied to grant role "%s"`, role.Name))
	}
	if grant && role.OID == catalog.DatabaseOwner {
		panic(pgerr.New(pgerr.FeatureNotSupported, `role "%s" cannot have explicit members`, role.Name))
	}
	member = e.EditRole(member)
	at := slices.IndexFunc(member.Memberships, func(m catalog.Membership) bool { return m.Of == role.OID })
	isNew := at < 0 || member.Memberships[at].Grantor != e.Role
	switch {
	case at < 0 && !grant:
		e.Notify("WARNING", pgerr.New(pgerr.Warning, `role "%s" has not been granted membership in role "%s"`, member.Name, role.Name))
		return
	case e.Catalog().Reaches(role.OID, member.OID, func(catalog.Membership) bool { return true }):
		panic(pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, role.Name, member.Name))
	case at < 0:
		at = len(member.Memberships)
		member.Memberships = append(member.Memberships, catalog.Membership{Of: role.OID, Grantor: e.Role})
	case grant && len(given) == 0 && member.Memberships[at].Grantor == e.Role:
		e.Notice(pgerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`,
			member.Name, role.Name, e.CurrentRole().Name)
	}
	m := &member.Memberships[at]
	if grant && isNew && !m.Inherit && !m.Set {
		m.Inherit, m.Set = !member.NoInherit, true
	}
	for name, field := range map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set} {
		if given[name] != nil {
			*field = grant && settings.IsOn(given[name])
		}
	}
	if !grant && len(given) == 0 {
		member.Memberships = slices.Delete(member.Memberships, at, at+1)
	}
	e.Put(member)
}
