package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/bind/syntax"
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
	if b, ok := builtins().byOID[f.OID]; ok && b.extension != "" {
		return quoted(scope.MemberName(b.extension, f.Name))
	} else if ok {
		return parse.Quote(f.Name)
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
	o := scope.DefinitionOf(t)
	switch {
	case t.Extension != "":
		element, isArray := strings.CutSuffix(t.String(), "[]")
		return quoted(scope.MemberName(t.Extension, element)) + when(isArray, "[]")
	case t.Is(types.Any):
		return parse.Quote(t.Name)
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
		if t, ok := scope.Type(oid); ok {
			return typeName(scope, t), true
		}
	case types.Regclass.OID:
		if relationKind(o) != 0 {
			return Name(scope, o), true
		}
	case types.Regnamespace.OID, types.Regrole.OID:
		if o != nil && o.Kind() == pick(kind == types.Regrole.OID, catalog.KindRole, catalog.KindSchema) {
			return parse.Quote(o.Head().Name), true
		}
	case types.Regcollation.OID:
		if c := scope.Catalog.Collation(oid); c != nil {
			return bind.CollationName(scope, c), true
		}
	case types.Regoper.OID, types.Regoperator.OID:
		return operatorName(scope, oid, kind == types.Regoperator.OID)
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
	if kind == types.Regprocedure.OID || kind == types.Regoperator.OID {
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
		// A composite type has a row in pg_class too.
		for _, namespace := range []catalog.Namespace{catalog.Relations, catalog.Types} {
			if o, _ := scope.Find(namespace, name); relationKind(o) != 0 {
				return o.Head().OID, nil
			}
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
	case types.Regcollation.OID:
		c, err := bind.Collation(n.Env, syntax.NameNodes(name.Schema, name.Name), -1)
		if err != nil {
			return 0, err
		}
		return catalog.OID(c.OID), nil
	case types.Regoper.OID, types.Regoperator.OID:
		return n.lookupOperator(name, arguments, hasArguments)
	}
	return 0, pgerr.Unsupported("looking up an object of this kind by name")
}

func (n Names) lookupFunction(name catalog.QualifiedName, arguments string, hasArguments bool) (_ catalog.OID, err error) {
	defer pgerr.Catch(&err)
	differs := func(f *catalog.Function) bool {
		given := strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' })
		return hasArguments && !slices.EqualFunc(f.Params, given, func(p catalog.Parameter, name string) bool { return p.Type.Is(pgerr.Must(ParseType(n.Env, name))) })
	}
	found := slices.DeleteFunc(pgerr.Must(n.Env.Scope().Functions(name)), differs)
	if len(found) == 0 && (name.Schema == "" || name.Schema == catalog.SystemSchemaName || function.ExtensionOverloads(name.Name) != nil) {
		for _, b := range builtins().byName[name.Name] {
			if !differs(b.Function) && schemaOfMember(n.Env.Scope(), b.extension) != 0 {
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

func isTableVisible(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	scope := envOf(r.Call).Scope()
	o := scope.Object(catalog.OID(oid))
	return kernel.If(o != nil && scope.Visible(o), relationKind(o) != 0)
}

func isTypeVisible(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	scope := envOf(r.Call).Scope()
	t, exists := scope.Type(catalog.OID(oid))
	if !exists {
		return kernel.Maybe[bool]{}
	}
	o := scope.DefinitionOf(t)
	return kernel.If(o == nil && isMemberVisible(scope, t.Extension) || o != nil && scope.Visible(o), true)
}

func isFunctionVisible(r *kernel.Row, oid int64) kernel.Maybe[bool] {
	scope := envOf(r.Call).Scope()
	f := functionWithOID(scope, catalog.OID(oid))
	if b, ok := builtins().byOID[catalog.OID(oid)]; ok {
		return kernel.If(isMemberVisible(scope, b.extension), true)
	}
	return kernel.If(f != nil && scope.Visible(f), f != nil)
}

// visibleIf serves the kinds of object that are all in pg_catalog, which is always searched.
func visibleIf(exists func(catalog.OID) bool) function.Overload {
	return kernel.F1("oid -> bool", func(oid int64) kernel.Maybe[bool] { return kernel.If(true, exists(catalog.OID(oid))) }, kernel.Stable)
}

func typeModifier(r *kernel.Row, name string) kernel.Maybe[int64] {
	t, err := ParseType(envOf(r.Call), name)
	return kernel.If(int64(t.Mod), err == nil)
}

// toObject is to_regclass and its kin, which give NULL for a name that names nothing.
func toObject(kind types.T) function.Overload {
	return kernel.F2("text -> "+kind.Name, func(r *kernel.Row, name string) kernel.Maybe[int64] {
		oid, err := Names{envOf(r.Call)}.LookupObject(kind.OID, name)
		if pgerr.Is(err, pgerr.InsufficientPrivilege) {
			pgerr.Check(err)
		}
		return kernel.If(int64(oid), err == nil)
	}, kernel.Stable)
}

func init() {
	const visible = "Whether an object's bare name finds it."
	define("pg_table_is_visible", "Whether a relation's bare name finds it.", kernel.F2("oid -> bool", isTableVisible, kernel.Stable))
	define("pg_type_is_visible", visible, kernel.F2("oid -> bool", isTypeVisible, kernel.Stable))
	define("pg_function_is_visible", visible, kernel.F2("oid -> bool", isFunctionVisible, kernel.Stable))
	define("pg_opclass_is_visible", visible, visibleIf(func(oid catalog.OID) bool {
		return oid >= firstOperatorClassOID && int(oid-firstOperatorClassOID) < len(operatorClasses())
	}))
	for _, kind := range []string{"opfamily", "conversion"} {
		define("pg_"+kind+"_is_visible", visible, visibleIf(func(catalog.OID) bool { return false }))
	}
	define("to_regtypemod", "The modifier in a type's name, or NULL if it names no type.", kernel.F2("text -> int4", typeModifier, kernel.Stable))
	for _, kind := range []types.T{types.Regclass, types.Regtype, types.Regnamespace, types.Regrole, types.Regproc, types.Regprocedure, types.Regcollation, types.Regoper, types.Regoperator} {
		define("to_"+kind.Name, "The object that a name means, or NULL.", toObject(kind))
	}
}
