package system

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// aclKinds has the letters by which acldefault names kinds of object, and defaultACLLetters those of pg_default_acl.
var (
	aclKinds = map[byte]catalog.Kind{
		'r': catalog.KindTable, 's': catalog.KindSequence, 'd': catalog.KindDatabase, 'f': catalog.KindFunction, 'n': catalog.KindSchema, 'T': catalog.KindType,
	}
	defaultACLLetters = map[catalog.Kind]rune{
		catalog.KindTable: 'r', catalog.KindSequence: 'S', catalog.KindFunction: 'f', catalog.KindSchema: 'n', catalog.KindType: 'T',
	}
)

// otherACLs has the owner's privileges on the kinds of object that take no grants in gpgo.
var otherACLs = map[byte]catalog.Privilege{
	'L': catalog.PrivSelect | catalog.PrivUpdate, 't': catalog.PrivCreate, 'F': catalog.PrivUsage, 'S': catalog.PrivUsage,
}

func defaultACL(r *kernel.Row, letter, owner int64) types.Value {
	role := catalog.OID(owner)
	var grants []catalog.Grant
	switch letter := byte(letter); {
	case aclKinds[letter] != "":
		grants = catalog.DefaultGrants(aclKinds[letter], role)
	case letter == 'l': // a language, which everyone may use as they may a type
		grants = catalog.DefaultGrants(catalog.KindType, role)
	case otherACLs[letter] != 0:
		grants = []catalog.Grant{{Grantee: role, Grantor: role, Privileges: otherACLs[letter]}}
	}
	return valueOf(reflect.ValueOf(aclItems(envOf(r.Call).Scope(), grants)), r.Result)
}

// eachDefaultACL visits what ALTER DEFAULT PRIVILEGES has set in this database.
func (l *lister) eachDefaultACL(visit func(oid, role catalog.OID, d catalog.DefaultPrivileges)) {
	oid := firstDerivedOID
	for _, r := range objects[*catalog.Role](l) {
		for _, d := range r.Defaults {
			oid++
			if d.Database == l.scope.Database.OID && (d.Schema == 0 || len(d.Grants) > 0 && l.scope.Object(d.Schema) != nil) {
				visit(oid, r.OID, d)
			}
		}
	}
}

func init() {
	definitionRows["pg_authid"] = func(l *lister) {
		for _, r := range objects[*catalog.Role](l) {
			first := r.OID == catalog.BootstrapRole // which has every attribute
			l.add(row{
				"oid": r.OID, "rolname": r.Name, "rolsuper": r.Superuser, "rolinherit": !r.NoInherit, "rolcreaterole": r.CreateRole || first,
				"rolcreatedb": r.CreateDB || first, "rolcanlogin": r.Login, "rolreplication": r.Replication || first, "rolbypassrls": r.BypassRLS || first,
				"rolconnlimit": cmp.Or(r.ConnectionLimit, new(-1)), "rolpassword": orNull(r.Password), "rolvaliduntil": r.ValidUntil,
				"rolresqueue": r.Queue(), "rolresgroup": r.Group(),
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
		l.eachDefaultACL(func(oid, role catalog.OID, d catalog.DefaultPrivileges) {
			l.add(row{"oid": oid, "defaclrole": role, "defaclnamespace": d.Schema, "defaclobjtype": defaultACLLetters[d.Kind], "defaclacl": l.acl(d.Grants)})
		})
	}

	define("acldefault", "The privileges that a kind of object has by default.", kernel.F3("char, oid -> _aclitem", defaultACL, kernel.Stable))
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
		return types.IntValue(int64(pgerr.Must(Names{envOf(r.Call)}.LookupObject(types.Regrole.OID, name))))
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
