package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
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

// Signature returns a function's name with its parameters' types.
func Signature(scope *catalog.Scope, f *catalog.Function) string {
	names := make([]string, len(f.Params))
	for i, p := range f.Params {
		names[i] = typeName(scope, p.Type)
	}
	return Name(scope, f) + "(" + strings.Join(names, ",") + ")"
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
		if f, ok := o.(*catalog.Function); ok && kind == types.Regproc.OID {
			return Name(scope, f), true
		} else if ok {
			return Signature(scope, f), true
		}
		f, ok := builtinFunction(oid)
		return f.name, ok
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
	found := must(n.Env.Scope().Functions(name))
	if hasArguments {
		given := strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' })
		found = slices.DeleteFunc(found, func(f *catalog.Function) bool {
			return !slices.EqualFunc(f.Params, given, func(p catalog.Parameter, name string) bool { return p.Type.Is(must(ParseType(n.Env, name))) })
		})
	}
	if oid, ok := builtinFunctionOID(name.Name); ok && len(found) == 0 {
		return oid, nil
	}
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, `function "%s" does not exist`, name)
	case 1:
		return found[0].OID, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, `more than one function named "%s"`, name)
}
