package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func quoted(name catalog.QualifiedName) string {
	if name.Schema == "" {
		return parse.Quote(name.Name)
	}
	return parse.Quote(name.Schema) + "." + parse.Quote(name.Name)
}

// Name returns SQL for an object's name, with its schema if the search path does not find it.
func Name(scope *catalog.Scope, o catalog.Object) string {
	return quoted(scope.ShortName(o))
}

// FullName returns SQL for an object's name with its schema.
func FullName(scope *catalog.Scope, o catalog.Object) string {
	name := scope.FullName(o)
	if name.Schema == scope.TempSchema {
		name.Schema = catalog.TempSchemaAlias
	}
	return quoted(name)
}

// functionName is Name for a function, which may be built in.
func functionName(scope *catalog.Scope, f *catalog.Function) string {
	if f.Schema == catalog.SystemSchema {
		return f.Name
	}
	return Name(scope, f)
}

// Signature returns a function's name with its parameters' types.
func Signature(scope *catalog.Scope, f *catalog.Function) string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = typeName(scope, p.Type)
	}
	return functionName(scope, f) + "(" + strings.Join(names, ",") + ")"
}

// typeName is format_type.
func typeName(scope *catalog.Scope, t types.T) string {
	o := scope.Object(catalog.UserType(t))
	switch {
	case o == nil:
		return t.String()
	case o.Head().OID != t.OID:
		return Name(scope, o) + "[]"
	}
	return Name(scope, o)
}

// ParseType reads the name of a type, as a cast spells it.
func ParseType(env bind.Env, name string) (types.T, error) {
	// The name is parsed and never run. Anything but the one expected node is refused.
	s, err := parse.One("SELECT NULL::" + name)
	if err == nil {
		if targets := s.Node.GetSelectStmt().GetTargetList(); len(targets) == 1 {
			cast := targets[0].GetResTarget().Val.GetTypeCast()
			if cast.GetArg().GetAConst() != nil && parse.Equal(s.Node, parse.SelectOf(targets[0].GetResTarget().Val)) {
				t, err := bind.Type(env, cast.TypeName)
				return t, withoutPosition(err)
			}
		}
	}
	return types.T{}, pgerr.New(pgerr.SyntaxError, `invalid type name "%s"`, name)
}

func withoutPosition(err error) error {
	if err == nil {
		return nil
	}
	e := pgerr.From(err)
	e.Offset = 0
	return e
}

func splitName(text string) (catalog.QualifiedName, error) {
	parts, ok := parse.SplitNames(text, '.')
	if !ok || len(parts) == 0 {
		return catalog.QualifiedName{}, pgerr.New(pgerr.InvalidName, "invalid name syntax")
	}
	return catalog.Qualify(parts)
}

// Names gives regclass and its kin their text.
type Names struct{ Env Env }

// ObjectName implements types.ObjectNames.
func (n Names) ObjectName(kind, oid catalog.OID) (name string, ok bool) {
	scope := n.Env.Scope()
	switch o := scope.Object(oid); kind {
	case types.Regtype.OID:
		if t, ok := scope.Catalog.Type(oid); ok {
			return typeName(scope, t), true
		}
	case types.Regclass.OID:
		if o != nil && (catalog.NameOf(o).Namespace == catalog.Relations || o.Kind() == catalog.KindType) {
			return Name(scope, o), true
		}
	case types.Regnamespace.OID, types.Regrole.OID:
		if o != nil {
			return parse.Quote(o.Head().Name), true
		}
	case types.Regproc.OID, types.Regprocedure.OID:
		switch f := functionWithOID(scope, oid); {
		case f != nil && kind == types.Regprocedure.OID:
			return Signature(scope, f), true
		case f != nil:
			return functionName(scope, f), true
		}
	}
	return "", false
}

// LookupObject implements types.ObjectNames.
func (n Names) LookupObject(kind catalog.OID, text string) (catalog.OID, error) {
	scope := n.Env.Scope()
	if kind == types.Regtype.OID {
		t, err := ParseType(n.Env, text)
		if err != nil {
			return 0, err
		}
		return t.OID, nil
	}
	text, arguments, hasArguments := text, "", false
	if kind == types.Regprocedure.OID {
		text, arguments, hasArguments = strings.Cut(strings.TrimSuffix(strings.TrimSpace(text), ")"), "(")
	}
	name, err := splitName(text)
	if err != nil {
		return 0, err
	}
	switch kind {
	case types.Regclass.OID:
		if _, err := scope.SchemasFor(name); err != nil {
			return 0, err
		}
		if o, _ := scope.Find(catalog.Relations, name); o != nil {
			return o.Head().OID, nil
		}
		return 0, pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, name)
	case types.Regnamespace.OID:
		if schema := scope.Schema(name.String()); schema != nil {
			return schema.OID, nil
		}
		return 0, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
	case types.Regrole.OID:
		if role := scope.Catalog.Role(name.String()); role != nil {
			return role.OID, nil
		}
		return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
	case types.Regproc.OID, types.Regprocedure.OID:
		return n.lookupFunction(name, arguments, hasArguments)
	}
	return 0, pgerr.Unsupported("looking up an operator or a collation by name")
}

func (n Names) lookupFunction(name catalog.QualifiedName, arguments string, hasArguments bool) (_ catalog.OID, err error) {
	defer pgerr.Catch(&err)
	differs := func(f *catalog.Function) bool {
		given := strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' })
		return hasArguments && !slices.EqualFunc(f.Params, given, func(p catalog.Parameter, name string) bool { return p.Type.Is(must(ParseType(n.Env, name))) })
	}
	found := slices.DeleteFunc(must(n.Env.Scope().Functions(name)), differs)
	if len(found) == 0 && (name.Schema == "" || name.Schema == catalog.SystemSchemaName) {
		for _, b := range builtins().byName[name.Name] {
			if b.converts || !differs(b.Function) {
				return b.OID, nil
			}
		}
	}
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, name)
	case 1:
		return found[0].OID, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, name)
}

func isVisible(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	scope := envOf(r.Call).Scope()
	o := scope.Object(catalog.OID(oid))
	return kernel.If(o != nil && scope.Visible(o), o != nil)
}

// isVisibleOrBuiltin serves types and functions, of which only the users' are objects.
func isVisibleOrBuiltin(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	if catalog.OID(oid) < catalog.FirstUserOID || catalog.OID(oid) >= firstBuiltinOID {
		return kernel.If(true, true)
	}
	return isVisible(r, int64(catalog.UserType(types.T{Def: &types.Def{OID: catalog.OID(oid)}})))
}

// toObject is to_regclass and its kin, which give NULL for a name that names nothing.
func toObject(kind types.T) function.Overload {
	return kernel.F2("text -> "+kind.Name, func(r *kernel.Row, name string) kernel.Maybe[int64] {
		oid, err := Names{envOf(r.Call)}.LookupObject(kind.OID, name)
		if pgerr.Is(err, pgerr.InsufficientPrivilege) {
			check(err)
		}
		return kernel.If(int64(oid), err == nil)
	}, kernel.Stable)
}

func init() {
	define("pg_table_is_visible", "Whether a relation's bare name finds it.", kernel.F2("oid -> bool", isVisible, kernel.Stable))
	for _, kind := range []string{"type", "function", "collation", "operator", "opclass", "opfamily", "conversion", "ts_config", "ts_dict", "ts_parser", "ts_template", "statistics_obj"} {
		define("pg_"+kind+"_is_visible", "Whether an object's bare name finds it.", kernel.F2("oid -> bool", isVisibleOrBuiltin, kernel.Stable))
	}
	for _, kind := range []types.T{types.Regclass, types.Regtype, types.Regnamespace, types.Regrole, types.Regproc, types.Regprocedure} {
		define("to_"+kind.Name, "The object that a name means, or NULL.", toObject(kind))
	}

}
