package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) self() *catalog.Role { return locked[*catalog.Role](e, e.Role, storage.AccessShare) }

func (e *Env) roleOf(spec *pg.RoleSpec) *catalog.Role {
	switch spec.Roletype {
	case pg.RoleSpecType_ROLESPEC_CURRENT_ROLE, pg.RoleSpecType_ROLESPEC_CURRENT_USER:
		return e.self()
	case pg.RoleSpecType_ROLESPEC_SESSION_USER:
		return locked[*catalog.Role](e, e.User, storage.AccessShare)
	case pg.RoleSpecType_ROLESPEC_PUBLIC:
		panic(pgerr.New(pgerr.UndefinedObject, `role "public" does not exist`))
	}
	return e.roleNamed(spec.Rolename)
}

func (e *Env) roleNamed(name string) *catalog.Role {
	if strings.HasPrefix(name, "pg_") {
		panic(pgerr.Unsupported(`predefined role "%s"`, name).Hint("Use GRANT ... ON ALL TABLES IN SCHEMA, and ALTER DEFAULT PRIVILEGES."))
	}
	return e.open(named(pg.ObjectType_OBJECT_ROLE, name), storage.AccessShare, anyone).(*catalog.Role)
}

func (e *Env) editRole(role *catalog.Role) *catalog.Role {
	return catalog.Clone(locked[*catalog.Role](e, role.OID, storage.ShareUpdateExclusive))
}

func (e *Env) mustBecome(role *catalog.Role) {
	if !e.catalog().MayBecome(e.Role, role.OID) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name))
	}
}

func (e *Env) mustAdminister(role *catalog.Role, verb string) {
	if self := e.self(); !self.Superuser && (!self.CreateRole || !e.catalog().Administers(e.Role, role.OID)) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb))
	}
}

func checkRoleName(name string) {
	if strings.HasPrefix(name, "pg_") {
		panic(pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).Detail(`Role names starting with "pg_" are reserved.`))
	}
}

func (e *Env) createRole(n *pg.CreateRoleStmt) {
	self := e.self()
	if !self.Superuser && !self.CreateRole {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to create role").Detail("Only roles with the CREATEROLE attribute may create roles."))
	}
	checkRoleName(n.Role)
	role := &catalog.Role{Header: catalog.Header{OID: e.Store.NewOID(), Name: n.Role}, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER}
	given := settings.Options(n.Options)
	e.setAttributes(role, given, "create")
	e.create(role)
	if !self.Superuser {
		self = e.editRole(self)
		self.Memberships = append(self.Memberships, catalog.Membership{Of: role.OID, Grantor: catalog.BootstrapRole, Admin: true})
		e.put(self)
	}
	for _, spec := range given["addroleto"].GetArg().GetList().GetItems() {
		e.changeMembership(role, e.roleOf(spec.GetRoleSpec()), true, nil)
	}
	for _, spec := range given["rolemembers"].GetArg().GetList().GetItems() {
		e.changeMembership(e.roleOf(spec.GetRoleSpec()), role, true, nil)
	}
	for _, spec := range given["adminmembers"].GetArg().GetList().GetItems() {
		e.changeMembership(e.roleOf(spec.GetRoleSpec()), role, true, map[string]*pg.DefElem{"admin": {}})
	}
}

// setAttributes lets a role give others only the powers that it has itself.
func (e *Env) setAttributes(role *catalog.Role, given map[string]*pg.DefElem, verb string) {
	self := e.self()
	for name, power := range map[string]func(*catalog.Role) *bool{
		"superuser": func(r *catalog.Role) *bool { return &r.Superuser }, "createdb": func(r *catalog.Role) *bool { return &r.CreateDB },
		"createrole": func(r *catalog.Role) *bool { return &r.CreateRole }, "isreplication": func(r *catalog.Role) *bool { return &r.Replication },
		"bypassrls": func(r *catalog.Role) *bool { return &r.BypassRLS }, "canlogin": func(r *catalog.Role) *bool { return &r.Login },
	} {
		if option := given[name]; option != nil && settings.IsOn(option) != *power(role) {
			if !self.Superuser && !*power(self) && name != "canlogin" {
				panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb))
			}
			*power(role) = settings.IsOn(option)
		}
	}
	if role.OID == catalog.BootstrapRole && !role.Superuser {
		panic(pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").Detail("The bootstrap superuser must have the SUPERUSER attribute."))
	}
	if option := given["inherit"]; option != nil {
		role.NoInherit = !settings.IsOn(option)
	}
	if option := given["connectionlimit"]; option != nil {
		role.ConnectionLimit = connectionLimit(option)
	}
	if option := given["validUntil"]; option != nil {
		role.ValidUntil = new(must(types.Timestamptz.Parse(nil, []byte(settings.Argument(option.Arg)), e.Format())).Word)
	}
	if option := given["password"]; option != nil {
		e.setPassword(role, option.Arg.GetString_().GetSval())
	}
}

func (e *Env) setPassword(role *catalog.Role, secret string) {
	if role.OID == catalog.BootstrapRole && e.PasswordIsGiven {
		e.Notify("WARNING", pgerr.New(pgerr.Warning, "this password lasts only until the server restarts").
			Hint("Change it also where the server gets it, such as --password-file or GPGO_PASSWORD."))
	}
	switch {
	case secret == "":
		role.Password = ""
	case len(secret) == len("md5")+32 && strings.HasPrefix(secret, "md5"):
		panic(pgerr.Unsupported("an MD5 password"))
	default:
		role.Password = must(password.Verifier(secret))
	}
}

func (e *Env) alterRole(n *pg.AlterRoleStmt) {
	role, given := e.editRole(e.roleOf(n.Role)), settings.Options(n.Options)
	if members := given["rolemembers"]; members != nil {
		for _, spec := range members.Arg.GetList().Items {
			e.changeMembership(e.roleOf(spec.GetRoleSpec()), role, n.Action > 0, nil)
		}
		return
	}
	if role.OID != e.Role || len(given) != 1 || given["password"] == nil {
		e.mustAdminister(role, "alter")
	}
	e.setAttributes(role, given, "alter")
	e.put(role)
}

func (e *Env) alterRoleSet(n *pg.AlterRoleSetStmt) {
	if n.Role == nil {
		panic(pgerr.Unsupported("ALTER ROLE ALL").Hint("Use ALTER DATABASE ... SET."))
	}
	role := e.editRole(e.roleOf(n.Role))
	if role.OID != e.Role {
		e.mustAdminister(role, "alter")
	}
	var database catalog.OID
	if n.Database != "" {
		database = e.open(named(pg.ObjectType_OBJECT_DATABASE, n.Database), storage.AccessShare, anyone).Head().OID
	}
	role.Settings = e.changeSettings(role.Settings, database, n.Setstmt)
	e.put(role)
}

func (e *Env) renameRole(n *pg.RenameStmt) {
	role := e.editRole(e.roleNamed(n.Subname))
	if role.OID == e.Role || role.OID == e.User {
		panic(pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed"))
	}
	e.mustAdminister(role, "rename")
	checkRoleName(n.Newname)
	e.renameTo(role, n.Newname)
}

func (e *Env) dropRole(n *pg.DropRoleStmt) {
	for _, spec := range n.Roles {
		if spec.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			panic(pgerr.New(pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE"))
		}
		ref := named(pg.ObjectType_OBJECT_ROLE, spec.GetRoleSpec().Rolename)
		ref.missingOK = n.MissingOk
		o := e.open(ref, storage.AccessExclusive, func(o catalog.Object) {
			if oid := o.Head().OID; oid == e.Role || oid == e.User {
				panic(pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped"))
			}
			e.mustAdminister(o.(*catalog.Role), "drop")
		})
		if o == nil {
			continue
		}
		role := o.(*catalog.Role)
		if reasons := e.reasonsToKeep(role); reasons != nil || role.OID == catalog.BootstrapRole {
			panic(pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
				Detail("%s", strings.Join(reasons[:min(len(reasons), maxReported)], "\n")))
		}
		isLink := func(m catalog.Membership) bool { return m.Of == role.OID }
		for _, member := range catalog.All[*catalog.Role](e.catalog()) {
			if slices.ContainsFunc(member.Memberships, isLink) {
				member = e.editRole(member)
				member.Memberships = slices.DeleteFunc(member.Memberships, isLink)
				e.put(member)
			}
		}
		check(e.Txn.Drop(e.Ctx, role.OID))
	}
}
