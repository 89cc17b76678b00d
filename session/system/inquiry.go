package system

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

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
	return pgerr.Must(Names{env}.LookupObject(types.Regrole.OID, parse.Quote(string(v.Bytes))))
}

// oidOf returns the OID that an argument is, or that it names.
func (q inquiry) oidOf(env Env, t types.T, v types.Value) catalog.OID {
	switch name := string(v.Bytes); {
	case t.Is(types.Oid):
		return catalog.OID(v.Word)
	case q.what == "database":
		return databaseNamed(env.Scope(), name).OID
	case q.what == "language" || q.what == "tablespace":
		oid, exists := fixedObjects[q.what][name]
		if !exists {
			panic(pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, q.what, name))
		}
		return oid
	case q.what == "schema" || q.what == "role":
		return pgerr.Must(Names{env}.LookupObject(q.kind.OID, parse.Quote(name)))
	default:
		return pgerr.Must(Names{env}.LookupObject(q.kind.OID, name))
	}
}

// fixedObjects are the languages and tablespaces, which take no grants.
var fixedObjects = map[string]map[string]catalog.OID{
	"language":   {"internal": internalLanguage, "sql": sqlLanguage},
	"tablespace": {"pg_default": defaultTablespace, "pg_global": globalTablespace},
}

// privileges returns those that may be asked about.
func (q inquiry) privileges() catalog.Privilege {
	switch q.what {
	case "column", "any_column":
		return catalog.ColumnPrivileges
	case "language":
		return catalog.PrivUsage
	case "tablespace":
		return catalog.PrivCreate
	}
	all, _ := catalog.PrivilegesOf(catalog.Kind(q.what))
	return all
}

// object returns what has the privileges in question, or nil if the OID is not one of the inquiry's kind.
func (q inquiry) object(scope *catalog.Scope, oid catalog.OID) catalog.Object {
	o := scope.Object(oid)
	// What is no object of the catalog, and a relation's row type, always has the default privileges.
	standIn := &catalog.Type{Header: catalog.Header{Owner: catalog.BootstrapRole}}
	switch q.what {
	case "function":
		if f := functionWithOID(scope, oid); f != nil {
			return f
		}
	case "type":
		t, exists := scope.Type(oid)
		if !exists {
			return nil
		}
		if definition := scope.DefinitionOf(t); definition != nil && definition.Kind() == catalog.KindType {
			return definition
		} else if definition != nil {
			standIn.Owner = definition.Head().Owner
		}
		return standIn
	case "language", "tablespace":
		if slices.Contains(slices.Collect(maps.Values(fixedObjects[q.what])), oid) {
			return standIn
		}
	case "database", "schema":
		if o != nil && o.Kind() == catalog.Kind(q.what) {
			return o
		}
	default:
		if relationKind(o) != 0 {
			return o
		}
	}
	return nil
}

func databaseNamed(scope *catalog.Scope, name string) *catalog.Database {
	d := scope.Catalog.Database(name)
	if d == nil {
		panic(pgerr.New(pgerr.InvalidCatalogName, `database "%s" does not exist`, name))
	}
	return d
}

func (q inquiry) answer(env Env, role catalog.OID, ts []types.T, args []types.Value) types.Value {
	c, asked := env.Scope().Catalog, string(args[len(args)-1].Bytes)
	oid := q.oidOf(env, ts[0], args[0])
	if q.what == "role" {
		return types.BoolValue(anyAsked(asked, func(word string, admin bool) bool { return hasRole(c, role, oid, word, admin) }))
	}
	plain, withOption := q.parse(asked)
	o := q.object(env.Scope(), oid)
	switch {
	case o == nil:
		// PostgreSQL looks for a relation first, and otherwise for a superuser.
		return pick(q.kind.Def != types.Regclass.Def && c.IsSuperuser(role), types.BoolValue(true), types.Null)
	case q.what == "sequence" && o.Kind() != catalog.KindSequence:
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, o.Head().Name))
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
	held |= c.Implied(role, o)
	if c.ActsAs(role, o.Head().Owner) {
		grantable = ^catalog.Privilege(0)
	}
	return types.BoolValue(held&plain != 0 || grantable&withOption != 0)
}

// anyAsked reports whether has is true of any word in a list of privileges.
func anyAsked(asked string, has func(word string, withOption bool) bool) (found bool) {
	for word := range strings.SplitSeq(strings.ToUpper(asked), ",") {
		word = strings.Replace(strings.TrimSpace(word), " WITH ADMIN OPTION", " WITH GRANT OPTION", 1)
		found = has(strings.CutSuffix(word, " WITH GRANT OPTION")) || found
	}
	return found
}

func errUnknownPrivilege(word string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, word)
}

// parse returns the privileges in a list, and those that it asks about WITH GRANT OPTION.
func (q inquiry) parse(asked string) (plain, withOption catalog.Privilege) {
	anyAsked(asked, func(word string, option bool) bool {
		bit := slices.Index(catalog.PrivilegeNames, pick(word == "TEMP", "TEMPORARY", word))
		switch {
		case bit < 0 || q.privileges()&(1<<bit) == 0:
			panic(errUnknownPrivilege(word))
		case option:
			withOption |= 1 << bit
		default:
			plain |= 1 << bit
		}
		return true
	})
	return plain, withOption
}

func hasRole(c *catalog.Catalog, role, other catalog.OID, word string, admin bool) bool {
	switch {
	case word != "USAGE" && word != "SET" && word != "MEMBER":
		panic(errUnknownPrivilege(word))
	case admin:
		return c.Administers(role, other)
	case word == "USAGE":
		return c.ActsAs(role, other)
	case word == "SET":
		return c.MayBecome(role, other)
	}
	return c.IsSuperuser(role) || c.Reaches(role, other, func(catalog.Membership) bool { return true })
}

func init() {
	for name, kind := range map[string]types.T{
		"table": types.Regclass, "sequence": types.Regclass, "any_column": types.Regclass, "column": types.Regclass,
		"schema": types.Regnamespace, "function": types.Regprocedure, "type": types.Regtype, "database": {}, "language": {}, "tablespace": {},
	} {
		define("has_"+name+"_privilege", "Whether a role, by default the current one, has any of the listed privileges.", inquiry{name, kind}.overloads()...)
	}
	define("pg_has_role", "Whether a role, by default the current one, is a member of another.", inquiry{"role", types.Regrole}.overloads()...)
}
