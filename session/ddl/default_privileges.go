package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

func (e *Env) alterDefaultPrivileges(n *pg.AlterDefaultPrivilegesStmt) {
	given := settings.Options(n.Options)
	roles, schemas := []*catalog.Role{e.self()}, []catalog.OID{0}
	for i, spec := range given["roles"].GetArg().GetList().GetItems() {
		roles = append(roles[:i], e.roleOf(spec.GetRoleSpec()))
		if !e.catalog().ActsAs(e.Role, roles[i].OID) {
			panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to change default privileges"))
		}
	}
	for i, name := range parse.Strings(given["schemas"].GetArg().GetList().GetItems()) {
		schemas = append(schemas[:i], must(e.Scope().SchemasFor(catalog.QualifiedName{Schema: name}))[0].OID)
	}
	kind := grantKinds[n.Action.Objtype][0]
	if kind == catalog.KindSchema && given["schemas"] != nil {
		panic(pgerr.New(pgerr.InvalidGrantOperation, "cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS"))
	}
	if slices.ContainsFunc(n.Action.Privileges, func(p *pg.Node) bool { return p.GetAccessPriv().Cols != nil }) {
		panic(pgerr.New(pgerr.InvalidGrantOperation, "default privileges cannot be set for columns"))
	}
	all, _ := catalog.PrivilegesOf(kind)
	for _, role := range roles {
		role = e.editRole(role)
		for _, schema := range schemas {
			d := catalog.DefaultPrivileges{Database: e.Scope().Database.OID, Schema: schema, Kind: kind}
			at := slices.IndexFunc(role.Defaults, func(other catalog.DefaultPrivileges) bool {
				return other.Database == d.Database && other.Schema == schema && other.Kind == kind
			})
			if at < 0 {
				if schema == 0 {
					d.Grants = catalog.DefaultGrants(kind, role.OID)
				}
				at, role.Defaults = len(role.Defaults), append(role.Defaults, d)
			}
			role.Defaults[at].Grants = e.changeGrants(role.Defaults[at].Grants, n.Action, role.OID, wholePrivileges(n.Action, kind, all))
		}
		role.Defaults = slices.DeleteFunc(role.Defaults, func(d catalog.DefaultPrivileges) bool {
			return d.Schema == 0 && slices.Equal(d.Grants, catalog.DefaultGrants(d.Kind, role.OID))
		})
		e.put(role)
	}
}

func (e *Env) applyDefaultPrivileges(o catalog.Object) {
	h, kind := o.Head(), o.Kind()
	if slices.Contains(grantKinds[pg.ObjectType_OBJECT_TABLE], kind) {
		kind = catalog.KindTable
	}
	owner := catalog.Get[*catalog.Role](e.catalog(), h.Owner)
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
		merged := grantIn(&h.Grants, g.Grantee, g.Grantor)
		merged.Privileges, merged.Grantable = merged.Privileges|g.Privileges, merged.Grantable|g.Grantable
	}
}
