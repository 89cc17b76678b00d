package privileges

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// AlterDefaults runs ALTER DEFAULT PRIVILEGES.
func AlterDefaults(e *object.Env, n *pg.AlterDefaultPrivilegesStmt) {
	given := settings.Options(n.Options)
	var roles []*catalog.Role
	for _, spec := range given["roles"].GetArg().GetList().GetItems() {
		role := e.RoleOf(spec.GetRoleSpec())
		if !e.Catalog().ActsAs(e.Role, role.OID) {
			panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to change default privileges"))
		}
		roles = append(roles, role)
	}
	if roles == nil {
		roles = []*catalog.Role{e.CurrentRole()}
	}
	var schemas []catalog.OID
	for _, name := range parse.Strings(given["schemas"].GetArg().GetList().GetItems()) {
		schemas = append(schemas, pgerr.Must(e.Scope().SchemasFor(catalog.QualifiedName{Schema: name}))[0].OID)
	}
	if schemas == nil {
		schemas = []catalog.OID{0}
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
		role = e.EditRole(role)
		for _, schema := range schemas {
			d := defaultsOf(role, e.Scope().Database.OID, schema, kind)
			d.Grants = changeGrants(e, d.Grants, n.Action, role.OID, wholePrivileges(n.Action, kind, all))
		}
		role.Defaults = slices.DeleteFunc(role.Defaults, func(d catalog.DefaultPrivileges) bool {
			return d.Schema == 0 && slices.Equal(d.Grants, catalog.DefaultGrants(d.Kind, role.OID))
		})
		e.Put(role)
	}
}

// defaultsOf returns one of a role's entries, and adds it as it stands until changed if there is none.
func defaultsOf(role *catalog.Role, database, schema catalog.OID, kind catalog.Kind) *catalog.DefaultPrivileges {
	for i, d := range role.Defaults {
		if d.Database == database && d.Schema == schema && d.Kind == kind {
			return &role.Defaults[i]
		}
	}
	d := catalog.DefaultPrivileges{Database: database, Schema: schema, Kind: kind}
	if schema == 0 {
		d.Grants = catalog.DefaultGrants(kind, role.OID)
	}
	role.Defaults = append(role.Defaults, d)
	return &role.Defaults[len(role.Defaults)-1]
}
