package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

var modeKeywords = map[catalog.Mode]string{catalog.ModeOut: "OUT ", catalog.ModeInOut: "INOUT ", catalog.ModeVariadic: "VARIADIC "}

// parameterList prints either the columns of RETURNS TABLE, or all the other parameters.
func parameterList(env Env, f *catalog.Function, ofTable, defaults bool) string {
	var list []string
	for _, p := range f.Declared() {
		if (p.Mode == catalog.ModeTable) != ofTable {
			continue
		}
		text := when(f.Procedure && p.Mode == catalog.ModeIn, "IN ") + modeKeywords[p.Mode] + when(p.Name != "", parse.Quote(p.Name)+" ") + typeName(env.Scope(), p.Type)
		if defaults && p.Default != nil {
			text += " DEFAULT " + parameterDefault(env, p.Parameter)
		}
		list = append(list, text)
	}
	return strings.Join(list, ", ")
}

func parameterDefault(env bind.Env, p catalog.Parameter) string {
	return pgerr.Must(ColumnDefault(env, &catalog.Table{}, &catalog.Column{Type: p.Type, Default: p.Default}, false))
}

// parameterDefaults is pg_get_expr of pg_proc.proargdefaults.
func parameterDefaults(env bind.Env, f *catalog.Function) string {
	var list []string
	for _, p := range f.Params {
		if p.Default != nil {
			list = append(list, parameterDefault(env, p))
		}
	}
	return strings.Join(list, ", ")
}

func getArgumentDefault(r *kernel.Row, oid, position int64) maybeText {
	env := envOf(r.Call)
	if f := functionWithOID(env.Scope(), catalog.OID(oid)); f != nil {
		if all := f.Declared(); position >= 1 && position <= int64(len(all)) && all[position-1].Default != nil {
			return some(parameterDefault(env, all[position-1].Parameter))
		}
	}
	return maybeText{}
}

func functionArguments(env Env, f *catalog.Function, defaults bool) string {
	return parameterList(env, f, false, defaults)
}

func functionResult(env Env, f *catalog.Function) string {
	if f.Table {
		return "TABLE(" + parameterList(env, f, true, false) + ")"
	}
	return when(f.Set, "SETOF ") + typeName(env.Scope(), f.Returns)
}

func getFunctionResult(r *kernel.Row, oid int64) maybeText {
	env := envOf(r.Call)
	if f := functionWithOID(env.Scope(), catalog.OID(oid)); f != nil && !f.Procedure {
		return some(functionResult(env, f))
	}
	return maybeText{}
}

func functionDefinition(env Env, f *catalog.Function) string {
	var text strings.Builder
	fmt.Fprintf(&text, "CREATE OR REPLACE %s %s(%s)\n", strings.ToUpper(f.Noun()), FullName(env.Scope(), f), functionArguments(env, f, true))
	text.WriteString(when(!f.Procedure, " RETURNS "+functionResult(env, f)+"\n"))
	fmt.Fprintf(&text, " LANGUAGE %s\n", f.Language)
	traits := []string{" IMMUTABLE", " STABLE", ""}[f.Volatility] +
		when(f.Hints.Parallel != "", " PARALLEL "+strings.ToUpper(f.Hints.Parallel)) +
		when(f.Strict, " STRICT") +
		when(f.Definer, " SECURITY DEFINER") +
		when(f.Hints.Leakproof, " LEAKPROOF") +
		when(f.Hints.Cost != 0 && f.Hints.Cost != 100, fmt.Sprintf(" COST %g", f.Hints.Cost)) +
		when(f.Hints.Rows != 0 && f.Hints.Rows != 1000, fmt.Sprintf(" ROWS %g", f.Hints.Rows)) +
		when(f.OnAllSegments, " EXECUTE ON ALL SEGMENTS")
	text.WriteString(when(traits != "", traits+"\n"))
	for _, setting := range f.Settings {
		fmt.Fprintf(&text, " SET %s TO %s\n", parse.Quote(setting.Name), settingLiterals(setting))
	}
	return text.String() + functionBody(env, f) + "\n"
}

// settingLiterals returns a setting's value as SET takes it.
func settingLiterals(setting catalog.Setting) string {
	items := []string{setting.Value}
	if d, err := settings.Lookup(setting.Name); err == nil && d.QuotedList && setting.Value != "" {
		items, _ = parse.SplitNames(setting.Value, ',')
	}
	for i, item := range items {
		items[i] = parse.QuoteLiteral(item)
	}
	return strings.Join(items, ", ")
}

func functionBody(env Env, f *catalog.Function) string {
	if f.Bound != nil {
		return pgerr.Must(bind.DeparseBody(env, f))
	}
	quote := "$" + f.Noun()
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
	var modes []catalog.Mode
	var variadic catalog.OID
	defaults := 0
	for _, p := range f.Declared() {
		all = append(all, p.Type.OID)
		names = append(names, p.Name)
		modes = append(modes, p.Mode)
		defaults += vector.Bit(p.Default != nil)
		if p.Mode.IsInput() {
			inputs = append(inputs, p.Type.OID)
		}
		if p.Variadic {
			element, isArray := function.VariadicElement(p.Type)
			variadic = pick(isArray, element, p.Type).OID
		}
	}
	if !slices.ContainsFunc(modes, func(m catalog.Mode) bool { return m != catalog.ModeIn }) {
		all, modes = nil, nil
	}
	parallel := rune(cmp.Or(f.Hints.Parallel, "unsafe")[0])
	if f.Schema == catalog.SystemSchema {
		parallel = pick(f.Volatility == function.Volatile, 'r', 's')
	}
	var config []string
	for _, setting := range f.Settings {
		config = append(config, setting.Name+"="+setting.Value)
	}
	l.add(row{
		"prosecdef": f.Definer, "proconfig": config,
		"oid": f.OID, "proname": f.Name, "pronamespace": f.Schema, "proowner": f.Owner, "prolang": language, "prokind": kind,
		"procost": cmp.Or(f.Hints.Cost, pick(language == internalLanguage, 1.0, 100)), "prorows": cmp.Or(f.Hints.Rows, pick(f.Set, 1000.0, 0)),
		"proleakproof": f.Hints.Leakproof, "proisstrict": f.Strict, "proretset": f.Set,
		"provolatile": "isv"[f.Volatility], "proparallel": parallel, "pronargs": len(inputs), "pronargdefaults": defaults, "prorettype": f.Returns.OID,
		"proargtypes": inputs, "proallargtypes": all, "proargmodes": modes, "provariadic": variadic,
		"proargdefaults": orNull(when(defaults > 0, nodeTree(f.OID, 1))),
		"prosqlbody":     orNull(when(f.Bound != nil, nodeTree(f.OID, 0))),
		"proargnames":    pick(strings.Join(names, "") != "", names, nil), "prosrc": f.Body, "proacl": l.acl(f.Grants),
	})
}

func (l *lister) addAggregate(oid catalog.OID, a *catalog.Aggregate) {
	oidOf := func(support *catalog.SupportFunction) catalog.OID {
		switch {
		case support == nil:
			return 0
		case support.OID != 0:
			return support.OID
		}
		return builtins().byName[support.Builtin][0].OID // a regproc shows only its name
	}
	r := row{
		"aggfnoid": oid, "aggkind": 'n', "aggfinalmodify": 'r', "aggmfinalmodify": 'r', "aggtranstype": a.State.OID, "aggfinalextra": a.FinalExtra,
		"aggtransfn": oidOf(a.Transition), "aggcombinefn": oidOf(a.Combine), "aggfinalfn": oidOf(a.Final),
	}
	if a.Initial != nil {
		r["agginitval"] = *a.Initial
	}
	l.add(r)
}

const (
	internalLanguage catalog.OID = 12
	sqlLanguage      catalog.OID = 14
	plpgsqlLanguage  catalog.OID = 13000
)

func init() {
	definitionRows["pg_language"] = func(l *lister) {
		l.add(row{"oid": internalLanguage, "lanname": "internal", "lanowner": catalog.BootstrapRole})
		l.add(row{"oid": sqlLanguage, "lanname": "sql", "lanowner": catalog.BootstrapRole, "lanpltrusted": true})
		l.add(row{"oid": plpgsqlLanguage, "lanname": "plpgsql", "lanowner": catalog.BootstrapRole, "lanispl": true, "lanpltrusted": true})
	}
	definitionRows["pg_aggregate"] = func(l *lister) {
		for _, f := range objects[*catalog.Function](l) {
			if f.Aggregate != nil {
				l.addAggregate(f.OID, f.Aggregate)
			}
		}
		for _, b := range builtins().all {
			if b.aggregate == nil || schemaOfMember(l.scope, b.extension) == 0 {
				continue
			}
			// The steps of an aggregate are no functions in gpgo, so their columns are zero.
			r := row{"aggfnoid": b.OID, "aggkind": 'n', "aggfinalmodify": 'r', "aggmfinalmodify": 'r', "aggtranstype": types.Internal.OID}
			if b.aggregate.WithinGroup {
				r["aggkind"], r["aggnumdirectargs"] = 'o', len(b.Params)-1
			}
			l.add(r)
		}
	}
	definitionRows["pg_proc"] = func(l *lister) {
		for _, b := range builtins().all {
			f := *b.Function
			if f.Schema = schemaOfMember(l.scope, b.extension); f.Schema != 0 {
				l.addFunction(&f, internalLanguage, b.kind)
			}
		}
		for _, f := range objects[*catalog.Function](l) {
			if f.Aggregate != nil {
				l.addFunction(f, internalLanguage, 'a')
				continue
			}
			l.addFunction(f, pick(f.Language == catalog.LanguageSQL, sqlLanguage, plpgsqlLanguage), pick(f.Procedure, 'p', 'f'))
		}
	}
	define("pg_get_function_arguments", "A function's parameters, with their defaults.", aboutFunction(func(env Env, f *catalog.Function) string { return functionArguments(env, f, true) }))
	define("pg_get_function_identity_arguments", "A function's parameters.", aboutFunction(func(env Env, f *catalog.Function) string { return functionArguments(env, f, false) }))
	define("pg_get_function_arg_default", "The default of the parameter at a position.", kernel.F3("oid, int4 -> text", getArgumentDefault, kernel.Stable))
	define("pg_get_function_result", "A function's RETURNS clause.", kernel.F2("oid -> text", getFunctionResult, kernel.Stable))
	define("pg_get_function_sqlbody", "A function's RETURN or BEGIN ATOMIC, or NULL if its body is a string.", about("oid -> text", getBoundBody))
	define("pg_get_functiondef", "A function's definition.", aboutFunction(functionDefinition))
}
