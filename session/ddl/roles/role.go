package roles

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/resources"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

func checkRoleName(name string) {
	if strings.HasPrefix(name, "pg_") {
		panic(pgerr.New(pgerr.ReservedName, `role name "%s" is reserved`, name).Detail(`Role names starting with "pg_" are reserved.`))
	}
}

// Create runs CREATE ROLE.
func Create(e *object.Env, n *pg.CreateRoleStmt) {
	self := e.CurrentRole()
	if !self.Superuser && !self.CreateRole {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to create role").
			Detail("Only roles with the CREATEROLE attribute may create roles."))
	}
	checkRoleName(n.Role)
	role := &catalog.Role{Header: catalog.Header{OID: e.Store.NewOID(), Name: n.Role}, Login: n.StmtType == pg.RoleStmtType_ROLESTMT_USER}
	given := settings.Options(n.Options)
	setAttributes(e, role, given, "create")
	e.Create(role)
	if !self.Superuser {
		self = e.EditRole(self)
		self.Memberships = append(self.Memberships, catalog.Membership{Of: role.OID, Grantor: catalog.BootstrapRole, Admin: true})
		e.Put(self)
	}
	for _, spec := range given["addroleto"].GetArg().GetList().GetItems() {
		changeMembership(e, role, e.RoleOf(spec.GetRoleSpec()), true, nil)
	}
	for _, spec := range given["rolemembers"].GetArg().GetList().GetItems() {
		changeMembership(e, e.RoleOf(spec.GetRoleSpec()), role, true, nil)
	}
	for _, spec := range given["adminmembers"].GetArg().GetList().GetItems() {
		changeMembership(e, e.RoleOf(spec.GetRoleSpec()), role, true, map[string]*pg.DefElem{"admin": {}})
	}
}

// powers has the field of a role behind each option that gives it a power.
var powers = map[string]func(*catalog.Role) *bool{
	"superuser":     func(r *catalog.Role) *bool { return &r.Superuser },
	"createdb":      func(r *catalog.Role) *bool { return &r.CreateDB },
	"createrole":    func(r *catalog.Role) *bool { return &r.CreateRole },
	"isreplication": func(r *catalog.Role) *bool { return &r.Replication },
	"bypassrls":     func(r *catalog.Role) *bool { return &r.BypassRLS },
	"canlogin":      func(r *catalog.Role) *bool { return &r.Login },
}

// setAttributes lets a role give others only the powers that it has itself.
func setAttributes(e *object.Env, role *catalog.Role, given map[string]*pg.DefElem, verb string) {
	self := e.CurrentRole()
	for name, power := range powers {
		option := given[name]
		if option == nil || settings.IsOn(option) == *power(role) {
			continue
		}
		if !self.Superuser && !*power(self) && name != "canlogin" {
			panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to %s role", verb))
		}
		*power(role) = settings.IsOn(option)
	}
	if role.OID == catalog.BootstrapRole && !role.Superuser {
		panic(pgerr.New(pgerr.FeatureNotSupported, "permission denied to alter role").
			Detail("The bootstrap superuser must have the SUPERUSER attribute."))
	}
	resources.Assign(e, role)
	if option := given["inherit"]; option != nil {
		role.NoInherit = !settings.IsOn(option)
	}
	if option := given["connectionlimit"]; option != nil {
		role.ConnectionLimit = object.ConnectionLimit(option)
	}
	if option := given["validUntil"]; option != nil {
		role.ValidUntil = new(pgerr.Must(types.Timestamptz.Parse(nil, []byte(settings.Argument(option.Arg)), e.Format())).Word)
	}
	if option := given["password"]; option != nil {
		setPassword(e, role, option.Arg.GetString_().GetSval())
	}
}

func setPassword(e *object.Env, role *catalog.Role, secret string) {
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
		role.Password = pgerr.Must(password.Verifier(secret))
	}
}

// Alter runs ALTER ROLE with attributes, and ALTER GROUP.
func Alter(e *object.Env, n *pg.AlterRoleStmt) {
	role, given := e.EditRole(e.RoleOf(n.Role)), settings.Options(n.Options)
	if members := given["rolemembers"]; members != nil {
		for _, spec := range members.Arg.GetList().Items {
			changeMembership(e, e.RoleOf(spec.GetRoleSpec()), role, n.Action > 0, nil)
		}
		return
	}
	if role.OID != e.Role || len(given) != 1 || given["password"] == nil {
		e.MustAdminister(role, "alter")
	}
	setAttributes(e, role, given, "alter")
	e.Put(role)
}

// AlterSettings runs ALTER ROLE ... SET and RESET.
func AlterSettings(e *object.Env, n *pg.AlterRoleSetStmt) {
	if n.Role == nil {
		panic(pgerr.Unsupported("ALTER ROLE ALL").Hint("Use ALTER DATABASE ... SET."))
	}
	role := e.EditRole(e.RoleOf(n.Role))
	if role.OID != e.Role {
		e.MustAdminister(role, "alter")
	}
	var database catalog.OID
	if n.Database != "" {
		database = e.Open(object.NamedRef(pg.ObjectType_OBJECT_DATABASE, n.Database), storage.AccessShare, object.Anyone).Head().OID
	}
	role.Settings = object.ChangeSettings(e, role.Settings, database, n.Setstmt)
	e.Put(role)
}

// Rename runs ALTER ROLE ... RENAME.
func Rename(e *object.Env, n *pg.RenameStmt) {
	role := e.EditRole(e.RoleNamed(n.Subname))
	if role.OID == e.Role || role.OID == e.User {
		panic(pgerr.New(pgerr.FeatureNotSupported, "session user cannot be renamed"))
	}
	e.MustAdminister(role, "rename")
	checkRoleName(role.Name)
	checkRoleName(n.Newname)
	object.Rename(e, role, n.Newname)
}
