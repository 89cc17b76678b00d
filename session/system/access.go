package system

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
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
				"rolconnlimit": cmp.Or(r.ConnectionLimit, new(-1)), "rolpassword": orNull(r.Password), "rolvaliduntil": r.ValidUntil,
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
				oid++
				if d.Database == l.scope.Database.OID && (d.Schema == 0 || len(d.Grants) > 0 && l.scope.Object(d.Schema) != nil) {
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
