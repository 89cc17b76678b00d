package system

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// aclKinds has the letters by which acldefault and pg_default_acl name kinds of object.
var aclKinds = map[byte]catalog.Kind{
	'r': catalog.KindTable, 's': catalog.KindSequence, 'S': catalog.KindSequence, 'd': catalog.KindDatabase,
	'f': catalog.KindFunction, 'n': catalog.KindSchema, 'T': catalog.KindType,
}

func init() {
	definitionRows["pg_authid"] = func(l *lister) {
		for _, r := range objects[*catalog.Role](l) {
			l.add(row{
				"oid": r.OID, "rolname": r.Name, "rolsuper": r.Superuser, "rolinherit": !r.NoInherit, "rolcreaterole": r.CreateRole || r.OID == catalog.BootstrapRole,
				"rolcreatedb": r.CreateDB || r.OID == catalog.BootstrapRole, "rolcanlogin": r.Login, "rolreplication": r.Replication, "rolbypassrls": r.BypassRLS,
				"rolconnlimit": pick(r.ConnectionLimit != nil, r.ConnectionLimit, new(-1)), "rolpassword": orNull(r.Password), "rolvaliduntil": r.ValidUntil,
			})
		}
	}
	definitionRows["pg_auth_members"] = func(l *lister) {
		oid := firstDerivedOID
		for _, r := range objects[*catalog.Role](l) {
			for _, m := range r.Memberships {
				oid++
				l.add(row{"oid": oid, "roleid": m.Of, "member": r.OID, "grantor": m.Grantor, "admin_option": m.Admin, "inherit_option": m.Inherit, "set_option": m.Set})
			}
		}
	}
	definitionRows["pg_db_role_setting"] = (*lister).storedSettings
	definitionRows["pg_default_acl"] = func(l *lister) {
		oid := firstDerivedOID
		for _, r := range objects[*catalog.Role](l) {
			for _, d := range r.Defaults {
				letter := slices.IndexFunc([]byte("rSfnT"), func(letter byte) bool { return aclKinds[letter] == d.Kind })
				if oid++; d.Database == l.scope.Database.OID && (d.Schema == 0 || len(d.Grants) > 0 && l.scope.Object(d.Schema) != nil) {
					l.add(row{"oid": oid, "defaclrole": r.OID, "defaclnamespace": d.Schema, "defaclobjtype": "rSfnT"[letter], "defaclacl": l.acl(d.Grants)})
				}
			}
		}
	}

	define("acldefault", "The privileges that a kind of object has by default.", kernel.F3("char, oid -> _aclitem", func(r *kernel.Row, kind, owner int64) types.Value {
		grants := slices.DeleteFunc(catalog.DefaultGrants(aclKinds[byte(kind)], catalog.OID(owner)), func(g catalog.Grant) bool { return g.Privileges == 0 })
		return valueOf(reflect.ValueOf(aclItems(envOf(r.Call).Scope(), grants)), r.Result)
	}, kernel.Stable))
	define("aclexplode", "The privileges in an array of aclitem, one in each row.",
		kernel.F2("_aclitem -> grantor oid, grantee oid, privilege_type text, is_grantable bool", explodeACL, kernel.Stable))
	for name, kind := range map[string]types.T{
		"table": types.Regclass, "sequence": types.Regclass, "any_column": types.Regclass, "column": types.Regclass,
		"schema": types.Regnamespace, "function": types.Regprocedure, "type": types.Regtype, "database": {},
	} {
		define("has_"+name+"_privilege", "Whether a role, by default the current one, has any of the listed privileges.", inquiry{name, kind}.overloads()...)
	}
	define("pg_has_role", "Whether a role, by default the current one, is a member of another.", inquiry{"role", types.Regrole}.overloads()...)
}

func (l *lister) storedSettings() {
	add := func(database, role catalog.OID, list []catalog.Setting, only catalog.OID) {
		var config []string
		for _, s := range list {
			if s.Database == only {
				config = append(config, s.Name+"="+s.Value)
			}
		}
		if config != nil {
			l.add(row{"setdatabase": database, "setrole": role, "setconfig": config})
		}
	}
	databases := objects[*catalog.Database](l)
	for _, d := range databases {
		add(d.OID, 0, d.Settings, 0)
	}
	for _, r := range objects[*catalog.Role](l) {
		add(0, r.OID, r.Settings, 0)
		for _, d := range databases {
			add(d.OID, r.OID, r.Settings, d.OID)
		}
	}
}

func (l *lister) acl(grants []catalog.Grant) []string {
	if grants == nil {
		return nil
	}
	return aclItems(l.scope, grants)
}

func aclItems(scope *catalog.Scope, grants []catalog.Grant) []string {
	name := func(oid catalog.OID) string {
		if role := scope.Object(oid); role != nil {
			return parse.Quote(role.Head().Name)
		}
		return pick(oid == catalog.Public, "", fmt.Sprint(oid))
	}
	items := make([]string, len(grants))
	for i, g := range grants {
		var letters string
		for bit, letter := range catalog.PrivilegeLetters {
			letters += when(g.Privileges&(1<<bit) != 0, string(letter)) + when(g.Grantable&(1<<bit) != 0, "*")
		}
		items[i] = name(g.Grantee) + "=" + letters + "/" + name(g.Grantor)
	}
	return items
}

var aclItem = regexp.MustCompile(`^((?:"[^"]*")+|[^="]*)=([a-zA-Z*]*)/(.*)$`)

func explodeACL(r *kernel.Row, items types.Array) kernel.Set {
	role := func(name string) types.Value {
		if name == "" {
			return types.IntValue(0)
		}
		return types.IntValue(int64(must(Names{envOf(r.Call)}.LookupObject(types.Regrole.OID, name))))
	}
	var rows []types.Value
	for _, item := range items.Elems {
		parts := aclItem.FindStringSubmatch(string(item.Bytes))
		for bit, letter := range catalog.PrivilegeLetters {
			if parts != nil && strings.ContainsRune(parts[2], letter) {
				grantable := strings.Contains(parts[2], string(letter)+"*")
				rows = append(rows, r.Record(role(parts[3]), role(parts[1]), types.TextValue(catalog.PrivilegeNames[bit]), types.BoolValue(grantable)))
			}
		}
	}
	return kernel.SetOf(rows)
}

// inquiry is one of the has_*_privilege functions. Its objects are named as values of kind are.
type inquiry struct {
	what string
	kind types.T
}

// overloads lets each role, object and column be given by name or by number.
func (q inquiry) overloads() (all []function.Overload) {
	for _, role := range []string{"", "name, ", "oid, "} {
		for _, object := range []string{pick(q.what == "role", "name, ", "text, "), "oid, "} {
			for _, column := range pick(q.what == "column", []string{"text, ", "int2, "}, []string{""}) {
				o := kernel.Declare(role+object+column+"text -> bool", kernel.Stable)
				o.Kernel = function.ByRow(func(c *function.Call, args []types.Value) (_ types.Value, err error) {
					defer pgerr.Catch(&err)
					env, ts := envOf(c), c.Args
					who := env.Role()
					if role != "" {
						who, args, ts = roleArgument(env, ts[0], args[0]), args[1:], ts[1:]
					}
					return q.answer(env, who, ts, args), nil
				})
				all = append(all, o)
			}
		}
	}
	return all
}

func roleArgument(env Env, t types.T, v types.Value) catalog.OID {
	if t.Is(types.Oid) || string(v.Bytes) == "public" {
		return catalog.OID(v.Word)
	}
	return must(Names{env}.LookupObject(types.Regrole.OID, parse.Quote(string(v.Bytes))))
}

func (q inquiry) object(env Env, t types.T, v types.Value) catalog.Object {
	scope, name := env.Scope(), string(v.Bytes)
	switch {
	case t.Is(types.Oid):
		return scope.Object(catalog.OID(v.Word))
	case q.what == "database":
		if d := scope.Catalog.Database(name); d != nil {
			return d
		}
		panic(pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name))
	case q.what == "schema" || q.what == "role":
		name = parse.Quote(name)
	}
	return scope.Object(must(Names{env}.LookupObject(q.kind.OID, name)))
}

func (q inquiry) answer(env Env, role catalog.OID, ts []types.T, args []types.Value) types.Value {
	c, o := env.Scope().Catalog, q.object(env, ts[0], args[0])
	if o == nil {
		// Built-in functions and types are no objects, and are everyone's.
		return pick(q.what == "function" || q.what == "type", types.BoolValue(true), types.Null)
	}
	grants, found := catalog.GrantsOf(o), q.what != "column"
	for _, column := range catalog.ColumnsOf(o) {
		if q.what == "any_column" || q.what == "column" && (string(args[1].Bytes) == column.Name || ts[1].Is(types.Int2) && args[1].Word == int64(column.ID)) {
			grants, found = slices.Concat(grants, column.Grants), true
		}
	}
	if !found && ts[1].Is(types.Int2) {
		return types.Null
	} else if !found {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, args[1].Bytes, o.Head().Name))
	}
	held, grantable := c.Granted(role, grants)
	if c.ActsAs(role, o.Head().Owner) {
		grantable = ^catalog.Privilege(0)
	}
	has := false
	for word := range strings.SplitSeq(strings.ToUpper(string(args[len(args)-1].Bytes)), ",") {
		word, withOption := strings.CutSuffix(strings.TrimSpace(word), " WITH GRANT OPTION")
		switch bit := slices.Index(catalog.PrivilegeNames, pick(word == "TEMP", "TEMPORARY", word)); {
		case q.what == "role" && word == "USAGE":
			has = has || c.ActsAs(role, o.Head().OID)
		case q.what == "role" && word == "SET":
			has = has || c.MayBecome(role, o.Head().OID)
		case q.what == "role" && word == "MEMBER":
			has = has || c.IsSuperuser(role) || c.Reaches(role, o.Head().OID, func(catalog.Membership) bool { return true })
		case q.what == "role" || bit < 0:
			panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, word))
		default:
			has = has || pick(withOption, grantable, held)&(1<<bit) != 0
		}
	}
	return types.BoolValue(has)
}
