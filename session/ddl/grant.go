package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// grantLists returns the places where o holds grants.
func grantLists(o catalog.Object) []*[]catalog.Grant {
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

func granteesOf(grants []catalog.Grant) (roles []catalog.OID) {
	for _, g := range grants {
		roles = append(roles, g.Grantee)
	}
	return roles
}

// rolesIn returns the roles that own o or hold privileges on it.
func rolesIn(o catalog.Object) []catalog.OID {
	roles := []catalog.OID{o.Head().Owner}
	for _, grants := range grantLists(o) {
		roles = append(roles, granteesOf(*grants)...)
	}
	return slices.DeleteFunc(roles, func(role catalog.OID) bool { return role == catalog.Public })
}

func privilegeNamed(name string, kind catalog.Kind, allowed catalog.Privilege) catalog.Privilege {
	if name == "" {
		return allowed
	}
	upper := strings.ToUpper(name)
	if upper == "TEMP" {
		upper = "TEMPORARY"
	}
	at := slices.Index(catalog.PrivilegeNames, upper)
	if at < 0 {
		panic(pgerr.New(pgerr.SyntaxError, `unrecognized privilege type "%s"`, name))
	}
	if allowed&(1<<at) == 0 {
		panic(pgerr.New(pgerr.InvalidGrantOperation, "invalid privilege type %s for %s", upper, kind))
	}
	return 1 << at
}

// wholePrivileges returns those that a statement names without columns.
func wholePrivileges(n *pg.GrantStmt, kind catalog.Kind) (privileges catalog.Privilege) {
	all, _ := catalog.PrivilegesOf(kind)
	if n.Privileges == nil {
		return all
	}
	for _, node := range n.Privileges {
		if p := node.GetAccessPriv(); p.Cols == nil {
			privileges |= privilegeNamed(p.PrivName, kind, all)
		}
	}
	return privileges
}

var grantKinds = map[pg.ObjectType][]catalog.Kind{
	pg.ObjectType_OBJECT_TABLE:    {catalog.KindTable, catalog.KindView, catalog.KindMaterializedView},
	pg.ObjectType_OBJECT_SEQUENCE: {catalog.KindSequence}, pg.ObjectType_OBJECT_FUNCTION: {catalog.KindFunction},
	pg.ObjectType_OBJECT_ROUTINE: {catalog.KindFunction}, pg.ObjectType_OBJECT_TYPE: {catalog.KindType}, pg.ObjectType_OBJECT_SCHEMA: {catalog.KindSchema},
}

func (e *Env) grant(n *pg.GrantStmt) {
	anyone := func(catalog.Object) {}
	for _, name := range n.Objects {
		if n.Targtype != pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			e.grantOn(e.open(reference{objectType: n.Objtype, relation: name.GetRangeVar(), name: name}, storage.AccessShare, anyone), n)
			continue
		}
		schema := e.open(reference{objectType: pg.ObjectType_OBJECT_SCHEMA, name: name}, storage.AccessShare, anyone)
		for _, o := range catalog.Dependents[catalog.Object](e.catalog(), schema.Head().OID) {
			if slices.Contains(grantKinds[n.Objtype], o.Kind()) {
				e.grantOn(o, n)
			}
		}
	}
}

func (e *Env) grantOn(o catalog.Object, n *pg.GrantStmt) {
	c := e.catalog()
	if c.Object(o.Head().OID) == nil || o.Kind() == catalog.KindIndex {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `cannot change the privileges of %s "%s"`, o.Kind(), o.Head().Name))
	}
	grantor := o.Head().Owner
	held, grantable := c.Granted(e.Role, catalog.GrantsOf(o))
	switch {
	case c.ActsAs(e.Role, grantor):
		grantable = ^catalog.Privilege(0)
	case held == 0:
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", o.Kind(), o.Head().Name))
	default:
		grantor = e.Role
	}
	o = catalog.Clone(locked[catalog.Object](e, o.Head().OID, storage.ShareUpdateExclusive))
	apply := func(grants *[]catalog.Grant, privileges catalog.Privilege) {
		if privileges&^grantable != 0 && (n.Privileges != nil || grantable == 0) {
			e.Notify("WARNING", pgerr.New(pgerr.PrivilegeNotGranted, `not all privileges could be changed for "%s"`, o.Head().Name))
		}
		*grants = e.changeGrants(*grants, n, grantor, privileges&grantable)
		*grants = dropAbandoned(c, *grants, o, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	}
	if whole := wholePrivileges(n, o.Kind()); whole != 0 {
		o.Head().Grants = catalog.GrantsOf(o)
		for i, grants := range grantLists(o) {
			if i == 0 || !n.IsGrant && *grants != nil {
				apply(grants, whole)
			}
		}
	}
	for _, node := range n.Privileges {
		for _, name := range parse.Strings(node.GetAccessPriv().Cols) {
			if o.Kind() == catalog.KindSequence {
				panic(pgerr.New(pgerr.InvalidGrantOperation, "column privileges are only valid for relations"))
			}
			apply(&requireColumn(o, name).Grants, privilegeNamed(node.GetAccessPriv().PrivName, "column", catalog.ColumnPrivileges))
		}
	}
	e.put(o)
}

// changeGrants applies a GRANT or a REVOKE by one grantor to a list.
func (e *Env) changeGrants(grants []catalog.Grant, n *pg.GrantStmt, grantor catalog.OID, privileges catalog.Privilege) []catalog.Grant {
	for _, spec := range n.Grantees {
		grantee := catalog.Public
		if spec.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			grantee = e.roleOf(spec.GetRoleSpec()).OID
		} else if n.GrantOption && n.IsGrant {
			panic(pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles"))
		}
		at := slices.IndexFunc(grants, func(g catalog.Grant) bool { return g.Grantee == grantee && g.Grantor == grantor })
		if at < 0 {
			at, grants = len(grants), append(grants, catalog.Grant{Grantee: grantee, Grantor: grantor})
		}
		switch g := &grants[at]; {
		case n.IsGrant && n.GrantOption:
			g.Privileges, g.Grantable = g.Privileges|privileges, g.Grantable|privileges
		case n.IsGrant:
			g.Privileges |= privileges
		case n.GrantOption:
			g.Grantable &^= privileges
		default:
			g.Privileges, g.Grantable = g.Privileges&^privileges, g.Grantable&^privileges
		}
	}
	return slices.DeleteFunc(grants, func(g catalog.Grant) bool { return g.Privileges == 0 })
}

// dropAbandoned takes away what was granted by those who may no longer grant it.
func dropAbandoned(c *catalog.Catalog, grants []catalog.Grant, o catalog.Object, cascade bool) []catalog.Grant {
	for i, g := range grants {
		_, grantable := c.Granted(g.Grantor, slices.Concat(grants, o.Head().Grants))
		if g.Grantor == o.Head().Owner || g.Privileges&^grantable == 0 {
			continue
		}
		if !cascade {
			panic(pgerr.New(pgerr.DependentPrivilegeDescriptorsStillExist, "dependent privileges exist").Hint("Use CASCADE to revoke them too."))
		}
		grants[i].Privileges, grants[i].Grantable = g.Privileges&grantable, g.Grantable&grantable
		return dropAbandoned(c, grants, o, cascade)
	}
	return slices.DeleteFunc(grants, func(g catalog.Grant) bool { return g.Privileges == 0 })
}

func (e *Env) alterDefaultPrivileges(n *pg.AlterDefaultPrivilegesStmt) {
	given := options(n.Options)
	roles, schemas := []*catalog.Role{e.self()}, []catalog.OID{0}
	for i, spec := range given["roles"].GetArg().GetList().GetItems() {
		if roles = append(roles[:i], e.roleOf(spec.GetRoleSpec())); !e.catalog().ActsAs(e.Role, roles[i].OID) {
			panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied to change default privileges"))
		}
	}
	for i, name := range parse.Strings(given["schemas"].GetArg().GetList().GetItems()) {
		schemas = append(schemas[:i], must(e.Scope().SchemasFor(catalog.QualifiedName{Schema: name}))[0].OID)
	}
	kind := grantKinds[n.Action.Objtype][0]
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
			role.Defaults[at].Grants = e.changeGrants(role.Defaults[at].Grants, n.Action, role.OID, wholePrivileges(n.Action, kind))
		}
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
	if len(added) > 0 {
		h.Grants = slices.Concat(catalog.GrantsOf(o), added)
	}
}
