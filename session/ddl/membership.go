package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func (e *Env) grantRole(n *pg.GrantRoleStmt) {
	for _, granted := range n.GrantedRoles {
		for _, spec := range n.GranteeRoles {
			e.changeMembership(e.roleOf(spec.GetRoleSpec()), e.roleNamed(granted.GetAccessPriv().PrivName), n.IsGrant, settings.Options(n.Opt))
		}
	}
}

// changeMembership grants or revokes a role or, if some are given, the options of a membership.
func (e *Env) changeMembership(member, role *catalog.Role, grant bool, given map[string]*pg.DefElem) {
	if !e.catalog().Administers(e.Role, role.OID) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied to grant role "%s"`, role.Name))
	}
	member = e.editRole(member)
	at := slices.IndexFunc(member.Memberships, func(m catalog.Membership) bool { return m.Of == role.OID })
	switch {
	case at < 0 && !grant:
		e.Notify("WARNING", pgerr.New(pgerr.Warning, `role "%s" has not been granted membership in role "%s"`, member.Name, role.Name))
		return
	case e.catalog().Reaches(role.OID, member.OID, func(catalog.Membership) bool { return true }):
		panic(pgerr.New(pgerr.InvalidGrantOperation, `role "%s" is a member of role "%s"`, role.Name, member.Name))
	case at < 0:
		at, member.Memberships = len(member.Memberships), append(member.Memberships, catalog.Membership{Of: role.OID, Grantor: e.Role})
	case grant && len(given) == 0 && member.Memberships[at].Grantor == e.Role:
		e.notice(pgerr.SuccessfulCompletion, `role "%s" has already been granted membership in role "%s" by role "%s"`, member.Name, role.Name, e.self().Name)
	}
	m := &member.Memberships[at]
	if grant && !m.Inherit && !m.Set {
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
	e.put(member)
}
