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

func dispatchAccess(node *pg.Node) Command {
	verb := map[bool]string{true: "GRANT", false: "REVOKE"}
	switch n := node.Node.(type) {
	case *pg.Node_CreateRoleStmt:
		return command("CREATE ROLE", (*Env).createRole, n.CreateRoleStmt)
	case *pg.Node_AlterRoleStmt:
		return command("ALTER ROLE", (*Env).alterRole, n.AlterRoleStmt)
	case *pg.Node_AlterRoleSetStmt:
		return command("ALTER ROLE", (*Env).alterRoleSet, n.AlterRoleSetStmt)
	case *pg.Node_DropRoleStmt:
		return command("DROP ROLE", (*Env).dropRole, n.DropRoleStmt)
	case *pg.Node_GrantRoleStmt:
		return command(verb[n.GrantRoleStmt.IsGrant]+" ROLE", (*Env).grantRole, n.GrantRoleStmt)
	case *pg.Node_GrantStmt:
		return command(verb[n.GrantStmt.IsGrant], (*Env).grant, n.GrantStmt)
	case *pg.Node_AlterDefaultPrivilegesStmt:
		return command("ALTER DEFAULT PRIVILEGES", (*Env).alterDefaultPrivileges, n.AlterDefaultPrivilegesStmt)
	case *pg.Node_ReassignOwnedStmt:
		return command("REASSIGN OWNED", (*Env).reassignOwned, n.ReassignOwnedStmt)
	case *pg.Node_DropOwnedStmt:
		return command("DROP OWNED", (*Env).dropOwned, n.DropOwnedStmt)
	}
	return Command{}
}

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
	return e.open(named(pg.ObjectType_OBJECT_ROLE, name), storage.AccessShare, func(catalog.Object) {}).(*catalog.Role)
}

func (e *Env) editRole(role *catalog.Role) *catalog.Role {
	return catalog.Clone(locked[*catalog.Role](e, role.OID, storage.ShareUpdateExclusive))
}

func (e *Env) mustBecome(role *catalog.Role) {
	if !e.catalog().MayBecome(e.Role, role.OID) {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `must be able to SET ROLE "%s"`, role.Name))
	}
}

// isAdmin reports whether the current role may choose another's members.
func (e *Env) isAdmin(role *catalog.Role) bool {
	c := e.catalog()
	return c.IsSuperuser(e.Role) || !role.Superuser && slices.ContainsFunc(catalog.All[*catalog.Role](c), func(member *catalog.Role) bool {
		return c.ActsAs(e.Role, member.OID) && slices.ContainsFunc(member.Memberships, func(m catalog.Membership) bool { return m.Of == role.OID && m.Admin })
	})
}

func (e *Env) mustAdminister(role *catalog.Role, verb string) {
	if self := e.self(); !self.Superuser && (!self.CreateRole || !e.isAdmin(role)) {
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
	given := options(n.Options)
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
		if option := given[name]; option != nil && isOn(option) != *power(role) {
			if !self.Superuser && !*power(self) && name != "canlogin" {
				panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb))
			}
			*power(role) = isOn(option)
		}
	}
	if role.OID == catalog.BootstrapRole && !role.Superuser {
		panic(pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").Detail("The bootstrap superuser must have the SUPERUSER attribute."))
	}
	if option := given["inherit"]; option != nil {
		role.NoInherit = !isOn(option)
	}
	if option := given["connectionlimit"]; option != nil {
		if role.ConnectionLimit = new(int(option.Arg.GetInteger().Ival)); *role.ConnectionLimit < 0 {
			role.ConnectionLimit = nil
		}
	}
	if option := given["validUntil"]; option != nil {
		role.ValidUntil = new(must(types.Timestamptz.Parse(nil, []byte(settings.Argument(option.Arg)), e.Format())).Word)
	}
	if option := given["password"]; option != nil {
		if role.OID == catalog.BootstrapRole && e.PasswordIsGiven {
			e.Notify("WARNING", pgerr.New(pgerr.Warning, "this password lasts only until the server restarts").
				Hint("Change it also where the server gets it, such as --password-file or GPGO_PASSWORD."))
		}
		switch secret := option.Arg.GetString_().GetSval(); {
		case secret == "":
			role.Password = ""
		case len(secret) == len("md5")+32 && strings.HasPrefix(secret, "md5"):
			panic(pgerr.Unsupported("an MD5 password"))
		default:
			role.Password = must(password.Verifier(secret))
		}
	}
}

func (e *Env) alterRole(n *pg.AlterRoleStmt) {
	role, given := e.editRole(e.roleOf(n.Role)), options(n.Options)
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
		database = e.open(named(pg.ObjectType_OBJECT_DATABASE, n.Database), storage.AccessShare, func(catalog.Object) {}).Head().OID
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

func (e *Env) reasonsToKeep(role *catalog.Role) (reasons []string) {
	for _, o := range catalog.All[catalog.Object](e.catalog()) {
		switch other, isRole := o.(*catalog.Role); {
		case isRole:
			if slices.ContainsFunc(other.Defaults, func(d catalog.DefaultPrivileges) bool { return slices.Contains(granteesOf(d.Grants), role.OID) }) {
				reasons = append(reasons, "privileges for default privileges belonging to role "+other.Name)
			}
		case o.Head().Owner != role.OID:
			if slices.Contains(rolesIn(o), role.OID) {
				reasons = append(reasons, "privileges for "+e.describe(part{oid: o.Head().OID}))
			}
		case ownerOf(o) == 0 || o.Kind() == catalog.KindSequence:
			reasons = append(reasons, "owner of "+e.describe(part{oid: o.Head().OID}))
		}
	}
	return reasons
}

func (e *Env) grantRole(n *pg.GrantRoleStmt) {
	for _, granted := range n.GrantedRoles {
		for _, spec := range n.GranteeRoles {
			e.changeMembership(e.roleOf(spec.GetRoleSpec()), e.roleNamed(granted.GetAccessPriv().PrivName), n.IsGrant, options(n.Opt))
		}
	}
}

// changeMembership grants or revokes a role or, if some are given, the options of a membership.
func (e *Env) changeMembership(member, role *catalog.Role, grant bool, given map[string]*pg.DefElem) {
	if !e.isAdmin(role) {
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
	}
	m := &member.Memberships[at]
	if grant && !m.Inherit && !m.Set {
		m.Inherit, m.Set = !member.NoInherit, true
	}
	for name, field := range map[string]*bool{"admin": &m.Admin, "inherit": &m.Inherit, "set": &m.Set} {
		if given[name] != nil {
			*field = grant && isOn(given[name])
		}
	}
	if !grant && len(given) == 0 {
		member.Memberships = slices.Delete(member.Memberships, at, at+1)
	}
	e.put(member)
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
		if o.Head().Owner == role.OID && ownerOf(o) == 0 {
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
