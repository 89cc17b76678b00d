package privileges

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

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
func wholePrivileges(n *pg.GrantStmt, kind catalog.Kind, all catalog.Privilege) (privileges catalog.Privilege) {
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

// privilegesOn is wholePrivileges, except that ON TABLE may name a table's privileges for a sequence.
func privilegesOn(e *object.Env, o catalog.Object, n *pg.GrantStmt) catalog.Privilege {
	all, _ := catalog.PrivilegesOf(o.Kind())
	if o.Kind() != catalog.KindSequence || n.Objtype != pg.ObjectType_OBJECT_TABLE {
		return wholePrivileges(n, o.Kind(), all)
	}
	ofTables, _ := catalog.PrivilegesOf(catalog.KindTable)
	named := wholePrivileges(n, o.Kind(), all|ofTables)
	if named&^all != 0 && named != all|ofTables {
		e.Notify("WARNING", pgerr.New(pgerr.InvalidGrantOperation,
			`sequence "%s" only supports USAGE, SELECT, and UPDATE privileges`, o.Head().Name))
	}
	return named & all
}

var grantKinds = map[pg.ObjectType][]catalog.Kind{
	pg.ObjectType_OBJECT_TABLE:     {catalog.KindTable, catalog.KindView, catalog.KindMaterializedView, catalog.KindForeignTable},
	pg.ObjectType_OBJECT_SEQUENCE:  {catalog.KindSequence},
	pg.ObjectType_OBJECT_FUNCTION:  {catalog.KindFunction},
	pg.ObjectType_OBJECT_PROCEDURE: {catalog.KindFunction},
	pg.ObjectType_OBJECT_ROUTINE:   {catalog.KindFunction},
	pg.ObjectType_OBJECT_TYPE:      {catalog.KindType},
	pg.ObjectType_OBJECT_SCHEMA:    {catalog.KindSchema},
}

// Grant runs GRANT and REVOKE.
func Grant(e *object.Env, n *pg.GrantStmt) {
	if n.Grantor != nil && e.RoleOf(n.Grantor).OID != e.Role {
		panic(pgerr.New(pgerr.FeatureNotSupported, "grantor must be current user"))
	}

	for _, name := range n.Objects {
		if n.Targtype != pg.GrantTargetType_ACL_TARGET_ALL_IN_SCHEMA {
			grantOnNamed(e, object.Ref{Type: n.Objtype, Relation: name.GetRangeVar(), Name: name}, n)
			continue
		}
		schema := e.Open(object.Ref{Type: pg.ObjectType_OBJECT_SCHEMA, Name: name}, storage.AccessShare, object.Anyone)
		for _, o := range catalog.Dependents[catalog.Object](e.Catalog(), schema.Head().OID) {
			if f, ok := o.(*catalog.Function); ok && !object.IsRoutineOf(f, n.Objtype) {
				continue
			}
			if slices.Contains(grantKinds[n.Objtype], o.Kind()) {
				grantOn(e, o, n)
			}
		}
		warnOfExtensions(e, schema.Head().OID, n)
	}
}

// warnOfExtensions tells that a REVOKE on all of a schema's functions has passed over those that are built in.
func warnOfExtensions(e *object.Env, schema catalog.OID, n *pg.GrantStmt) {
	if n.IsGrant || n.Objtype != pg.ObjectType_OBJECT_FUNCTION && n.Objtype != pg.ObjectType_OBJECT_ROUTINE {
		return
	}
	for _, x := range e.Scope().Extensions() {
		if x.Schema == schema {
			e.Notify("WARNING", pgerr.New(pgerr.Warning, `no privileges could be revoked for the functions of extension "%s"`, x.Name).
				Hint("Everyone with USAGE on its schema may call them."))
		}
	}
}

func grantOnNamed(e *object.Env, ref object.Ref, n *pg.GrantStmt) {
	if member := cmp.Or(e.ExtensionMember(ref), builtinFunction(ref)); member != nil {
		if o, _ := e.Find(ref); o == nil {
			grantOnBuiltin(e, member, n)
			return
		}
	}
	grantWithFollowers(e, e.Open(ref, storage.AccessShare, object.Anyone), n)
}

// builtinFunction returns a stand-in for the function of pg_catalog that a reference may name, or nil.
func builtinFunction(ref object.Ref) catalog.Object {
	routine := ref.Name.GetObjectWithArgs()
	if routine == nil {
		return nil
	}
	name := object.Qualify(routine.Objname)
	if name.Schema != "" && name.Schema != catalog.SystemSchemaName || function.Overloads(name.Name) == nil {
		return nil
	}
	// It has no grants, so that none is taken for one that everyone has already.
	return &catalog.Function{Header: catalog.Header{Name: name.Name, Owner: catalog.BootstrapRole, Grants: []catalog.Grant{}}}
}

func grantWithFollowers(e *object.Env, o catalog.Object, n *pg.GrantStmt) {
	grantOn(e, o, n)
	for _, partition := range e.Followers(o) {
		if !n.IsGrant || !partition.Partition.OwnGrants {
			grantWithFollowers(e, partition, n)
		}
	}
}

// grantor returns the role in whose name the current one changes the privileges of o, and those that it may change.
func grantor(e *object.Env, o catalog.Object) (_ catalog.OID, grantable catalog.Privilege) {
	c := e.Catalog()
	if c.ActsAs(e.Role, o.Head().Owner) {
		return o.Head().Owner, ^catalog.Privilege(0)
	}
	held, grantable := c.Granted(e.Role, catalog.GrantsOf(o))
	if held == 0 {
		panic(pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s %s", o.Kind(), o.Head().Name))
	}
	// An option that is inherited is used in the name of the role that has it.
	grantor := e.Role
	for _, g := range catalog.GrantsOf(o) {
		if g.Grantable != 0 && g.Grantable == grantable && c.ActsAs(e.Role, g.Grantee) {
			grantor = g.Grantee
			if grantor == e.Role {
				break
			}
		}
	}
	return grantor, grantable
}

// warnOfUnchanged tells that a statement has changed only some of the privileges that it names, or none.
func warnOfUnchanged(e *object.Env, o catalog.Object, isGrant, some bool) {
	code, amount, verb := pgerr.PrivilegeNotRevoked, "no", "could be revoked"
	if isGrant {
		code, verb = pgerr.PrivilegeNotGranted, "were granted"
	}
	if some {
		amount = "not all"
	}
	e.Notify("WARNING", pgerr.New(code, `%s privileges %s for "%s"`, amount, verb, o.Head().Name))
}

// grantOnBuiltin accepts only a grant of what everyone has anyway, as tools' set-up scripts make them.
func grantOnBuiltin(e *object.Env, o catalog.Object, n *pg.GrantStmt) {
	everyone, _ := e.Catalog().Granted(catalog.Public, catalog.GrantsOf(o))
	if !n.IsGrant || n.GrantOption || everyone == 0 || privilegesOn(e, o, n)&^everyone != 0 {
		panic(pgerr.Unsupported(`changing the privileges of built-in %s "%s"`, o.Kind(), o.Head().Name))
	}
	changeGrants(e, nil, n, e.Role, 0) // the grantees must exist
}

func grantOn(e *object.Env, o catalog.Object, n *pg.GrantStmt) {
	switch {
	case o.Kind() == catalog.KindIndex:
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is an index`, o.Head().Name))
	case e.IsBuiltIn(o.Head().OID):
		grantOnBuiltin(e, o, n)
		return
	}
	grantor(e, o) // a role without any right to it is refused before it waits
	e.LockObject(o.Head().OID, storage.ShareUpdateExclusive)
	c := e.Catalog()
	o = c.Object(o.Head().OID)
	if o == nil { // one of a schema's objects has been dropped during the wait
		return
	}
	grantor, grantable := grantor(e, o)
	o = catalog.Clone(o)
	apply := func(grants *[]catalog.Grant, privileges catalog.Privilege) {
		if privileges&^grantable != 0 && (n.Privileges != nil || grantable == 0) {
			warnOfUnchanged(e, o, n.IsGrant, privileges&grantable != 0)
		}
		*grants = changeGrants(e, *grants, n, grantor, privileges&grantable)
		*grants = dropAbandoned(c, *grants, o, n.Behavior == pg.DropBehavior_DROP_CASCADE)
	}
	if whole := privilegesOn(e, o, n); whole != 0 {
		o.Head().Grants = catalog.GrantsOf(o)
		for i, grants := range object.GrantLists(o) {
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
			apply(&object.RequireColumn(o, name).Grants, privilegeNamed(node.GetAccessPriv().PrivName, "column", catalog.ColumnPrivileges))
		}
	}
	e.Put(o)
}

// changeGrants applies a GRANT or a REVOKE by one grantor to a list.
func changeGrants(e *object.Env, grants []catalog.Grant, n *pg.GrantStmt, grantor catalog.OID, privileges catalog.Privilege) []catalog.Grant {
	for _, spec := range n.Grantees {
		grantee := catalog.Public
		if spec.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_PUBLIC {
			grantee = e.RoleOf(spec.GetRoleSpec()).OID
		} else if n.GrantOption && n.IsGrant {
			panic(pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles"))
		}
		g := object.GrantIn(&grants, grantee, grantor)
		switch {
		case n.IsGrant && n.GrantOption:
			g.Privileges |= privileges
			g.Grantable |= privileges
		case n.IsGrant:
			g.Privileges |= privileges
		case n.GrantOption:
			g.Grantable &^= privileges
		default:
			g.Privileges &^= privileges
			g.Grantable &^= privileges
		}
	}
	return slices.DeleteFunc(grants, func(g catalog.Grant) bool { return g.Privileges == 0 })
}

// dropAbandoned takes away what was granted by those who may no longer grant it.
func dropAbandoned(c *catalog.Catalog, grants []catalog.Grant, o catalog.Object, cascade bool) []catalog.Grant {
	for i, g := range grants {
		if g.Grantor == o.Head().Owner {
			continue
		}
		_, grantable := c.Granted(g.Grantor, slices.Concat(grants, o.Head().Grants))
		if g.Privileges&^grantable == 0 {
			continue
		}
		if !cascade {
			panic(pgerr.New(pgerr.DependentPrivilegeDescriptorsStillExist, "dependent privileges exist").Hint("Use CASCADE to revoke them too."))
		}
		grants[i].Privileges &= grantable
		grants[i].Grantable &= grantable
		return dropAbandoned(c, grants, o, cascade)
	}
	return slices.DeleteFunc(grants, func(g catalog.Grant) bool { return g.Privileges == 0 })
}
