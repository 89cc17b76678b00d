package system

import (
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
	return must(Names{env}.LookupObject(types.Regrole.OID, parse.Quote(string(v.Bytes))))
}

func (q inquiry) object(env Env, t types.T, v types.Value) catalog.Object {
	scope, name := env.Scope(), string(v.Bytes)
	switch {
	case t.Is(types.Oid):
		return scope.Object(catalog.OID(v.Word))
	case q.what == "database":
		return databaseNamed(scope, name)
	case q.what == "schema" || q.what == "role":
		name = parse.Quote(name)
	}
	return scope.Object(must(Names{env}.LookupObject(q.kind.OID, name)))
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
	if q.what == "language" || q.what == "tablespace" {
		return types.BoolValue(q.onPlaceholder(c, role, ts[0], args[0], asked))
	}
	o := q.object(env, ts[0], args[0])
	switch {
	case o == nil:
		// Built-in functions and types are no objects, and are everyone's.
		return pick(q.what == "function" || q.what == "type", types.BoolValue(true), types.Null)
	case q.what == "role":
		return types.BoolValue(anyAsked(asked, func(word string, admin bool) bool { return hasRole(c, role, o.Head().OID, word, admin) }))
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
	if c.ActsAs(role, o.Head().Owner) {
		grantable = ^catalog.Privilege(0)
	}
	return types.BoolValue(holds(asked, held, grantable))
}

// onPlaceholder answers for the one tablespace and the languages, which take no grants.
func (q inquiry) onPlaceholder(c *catalog.Catalog, role catalog.OID, t types.T, v types.Value, asked string) bool {
	name := string(v.Bytes)
	if !t.Is(types.Oid) && !slices.Contains(pick(q.what == "language", []string{"sql", "internal"}, []string{"pg_default"}), name) {
		panic(pgerr.New(pgerr.UndefinedObject, `%s "%s" does not exist`, q.what, name))
	}
	held, grantable := c.Granted(role, nil)
	return holds(asked, held|catalog.PrivUsage, grantable)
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

func holds(asked string, held, grantable catalog.Privilege) bool {
	return anyAsked(asked, func(word string, withOption bool) bool {
		bit := slices.Index(catalog.PrivilegeNames, pick(word == "TEMP", "TEMPORARY", word))
		if bit < 0 {
			panic(errUnknownPrivilege(word))
		}
		return pick(withOption, grantable, held)&(1<<bit) != 0
	})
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
