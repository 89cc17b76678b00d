package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/vector"
)

func parameterList(env Env, params []catalog.Parameter, mode string, defaults bool) (list []string) {
	for _, p := range params {
		text := mode + when(p.Variadic, "VARIADIC ") + when(p.Name != "", parse.Quote(p.Name)+" ") + typeName(env.Scope(), p.Type)
		if defaults && p.Default != nil {
			text += " DEFAULT " + must(ColumnDefault(env, &catalog.Table{}, &catalog.Column{Type: p.Type, Default: p.Default}, false))
		}
		list = append(list, text)
	}
	return list
}

func functionArguments(env Env, f *catalog.Function, defaults bool) string {
	// An INOUT parameter is in both lists, and prints as the two that it amounts to.
	return strings.Join(append(parameterList(env, f.Params, "", defaults), parameterList(env, pick(f.Table, nil, f.Outputs), "OUT ", false)...), ", ")
}

func functionResult(env Env, f *catalog.Function) string {
	if f.Table {
		return "TABLE(" + strings.Join(parameterList(env, f.Outputs, "", false), ", ") + ")"
	}
	return when(f.Set, "SETOF ") + typeName(env.Scope(), f.Returns)
}

func functionDefinition(env Env, f *catalog.Function) string {
	traits := []string{" IMMUTABLE", " STABLE", ""}[f.Volatility] + when(f.Strict, " STRICT")
	return fmt.Sprintf("CREATE OR REPLACE FUNCTION %s(%s)\n RETURNS %s\n LANGUAGE sql\n%s%s\n",
		FullName(env.Scope(), f), functionArguments(env, f, true), functionResult(env, f), when(traits != "", traits+"\n"), functionBody(env, f))
}

func functionBody(env Env, f *catalog.Function) string {
	if f.Bound != nil {
		return must(bind.RespellBody(env, f))
	}
	quote := "$function"
	for strings.Contains(f.Body, quote) {
		quote += "x"
	}
	return "AS " + quote + "$" + f.Body + quote + "$"
}

func getBoundBody(_ *kernel.Row, env Env, f *catalog.Function) maybeText {
	if f.Bound == nil {
		return maybeText{}
	}
	return some(functionBody(env, f))
}

func aboutFunction(describe func(Env, *catalog.Function) string) function.Overload {
	return kernel.F2("oid -> text", func(r *kernel.Row, oid int64) maybeText {
		env := envOf(r.Call)
		if f := functionWithOID(env.Scope(), catalog.OID(oid)); f != nil {
			return some(describe(env, f))
		}
		return maybeText{}
	}, kernel.Stable)
}

func (l *lister) addFunction(f *catalog.Function, language catalog.OID, kind rune) {
	var inputs, all []catalog.OID
	var names []string
	var modes []rune
	defaults := 0
	for i, p := range slices.Concat(f.Params, f.Outputs) {
		all, names = append(all, p.Type.OID), append(names, p.Name)
		if i >= len(f.Params) {
			modes = append(modes, pick(f.Table, 't', 'o'))
			continue
		}
		inputs, modes, defaults = append(inputs, p.Type.OID), append(modes, pick(p.Variadic, 'v', 'i')), defaults+vector.Bit(p.Default != nil)
	}
	l.add(row{
		"oid": f.OID, "proname": f.Name, "pronamespace": f.Schema, "proowner": f.Owner, "prolang": language, "prokind": kind,
		"procost": pick(language == sqlLanguage, 100, 1), "prorows": pick(f.Set, 1000, 0), "proisstrict": f.Strict, "proretset": f.Set,
		"provolatile": "isv"[f.Volatility], "proparallel": 'u', "pronargs": len(inputs), "pronargdefaults": defaults, "prorettype": f.Returns.OID,
		"proargtypes": inputs, "proallargtypes": pick(f.Outputs != nil, all, nil), "proargmodes": pick(f.Outputs != nil, modes, nil),
		"proargnames": pick(strings.Join(names, "") != "", names, nil), "prosrc": f.Body, "proacl": l.acl(f.Grants),
		"prosqlbody": pick[any](f.Bound != nil, nodeTree(f.OID, 0), nil),
	})
}

const (
	internalLanguage catalog.OID = 12
	sqlLanguage      catalog.OID = 14
)

func init() {
	definitionRows["pg_language"] = func(l *lister) {
		l.add(row{"oid": internalLanguage, "lanname": "internal", "lanowner": catalog.BootstrapRole})
		l.add(row{"oid": sqlLanguage, "lanname": "sql", "lanowner": catalog.BootstrapRole, "lanpltrusted": true})
	}
	definitionRows["pg_proc"] = func(l *lister) {
		for _, b := range builtins().all {
			l.addFunction(b.Function, internalLanguage, b.kind)
		}
		for _, f := range objects[*catalog.Function](l) {
			l.addFunction(f, sqlLanguage, 'f')
		}
	}
	define("pg_get_function_arguments", "A function's parameters, with their defaults.", aboutFunction(func(env Env, f *catalog.Function) string { return functionArguments(env, f, true) }))
	define("pg_get_function_identity_arguments", "A function's parameters.", aboutFunction(func(env Env, f *catalog.Function) string { return functionArguments(env, f, false) }))
	define("pg_get_function_result", "A function's RETURNS clause.", aboutFunction(functionResult))
	define("pg_get_function_sqlbody", "A function's RETURN or BEGIN ATOMIC, or NULL if its body is a string.", about("oid -> text", getBoundBody))
	define("pg_get_functiondef", "A function's definition.", aboutFunction(functionDefinition))
}
