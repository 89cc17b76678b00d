package system

import (
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	internalLanguage catalog.OID = 12
	sqlLanguage      catalog.OID = 14
	firstFunctionOID catalog.OID = 1000
)

func init() {
	definitionRows["pg_type"] = (*lister).types
	definitionRows["pg_proc"] = (*lister).functions
	definitionRows["pg_enum"] = func(l *lister) {
		oid := firstDerivedOID
		for _, t := range objects[*catalog.Type](l) {
			for i, label := range t.Labels {
				oid++
				l.add(row{"oid": oid, "enumtypid": t.OID, "enumsortorder": i + 1, "enumlabel": label.Text})
			}
		}
	}
	definitionRows["pg_language"] = func(l *lister) {
		l.add(row{"oid": internalLanguage, "lanname": "internal", "lanowner": catalog.BootstrapRole})
		l.add(row{"oid": sqlLanguage, "lanname": "sql", "lanowner": catalog.BootstrapRole, "lanpltrusted": true})
	}
	definitionRows["pg_collation"] = func(l *lister) {
		for i, name := range []string{"default", "C", "POSIX"} {
			l.add(row{
				"oid": pick(i == 0, defaultCollation, cCollation+catalog.OID(i)-1), "collname": name, "collnamespace": catalog.SystemSchema,
				"collowner": catalog.BootstrapRole, "collprovider": pick(i == 0, 'd', 'c'), "collisdeterministic": true, "collencoding": -1,
			})
		}
	}
}

func byValue(t types.T) bool { return t.Len > 0 && t.Len <= 8 }

func storageOf(t types.T) rune {
	return pick(t.Len != -1, 'p', pick(t.Rep == types.RepDecimal, 'm', 'x'))
}

func collationOf(t types.T) catalog.OID {
	if t = t.Underlying(); t.IsArray() {
		t = t.Element()
	}
	return pick(t.Is(types.Name), cCollation, pick(t.Category == types.CategoryString, defaultCollation, 0))
}

// ioColumns are pg_type's columns for the functions that convert a type, and how those functions' names end.
var ioColumns = map[string]string{"typinput": "in", "typoutput": "out", "typreceive": "recv", "typsend": "send"}

// underscored are the built-in types whose functions PostgreSQL names as date_in, and not as int4in.
var underscored = strings.Fields("bit varbit numeric uuid json jsonb jsonpath date time timetz timestamp timestamptz interval pg_node_tree")

// ioFunction returns the name of one of PostgreSQL's functions for a type, by which drivers choose its codec.
func ioFunction(t types.T, ending string) string {
	switch {
	case t.Class == types.ClassDomain && (ending == "out" || ending == "send"):
		return ioFunction(t.Base, ending)
	case t.Class == types.ClassDomain:
		return "domain_" + ending
	case t.IsArray() && t.Elem.Array == t.Def:
		return "array_" + ending
	case t.Class == types.ClassEnum:
		return "enum_" + ending
	case t.IsRow():
		return "record_" + ending
	case t.Class == types.ClassPseudo && !t.Is(types.Unknown) || slices.Contains(underscored, t.Name):
		return t.Name + "_" + ending
	}
	return t.Name + ending
}

func (l *lister) typeRow(t types.T, h *catalog.Header) row {
	r := row{
		"oid": t.OID, "typname": t.Name, "typnamespace": h.Schema, "typowner": h.Owner, "typlen": t.Len, "typbyval": byValue(t), "typtype": t.Class,
		"typcategory": t.Category, "typispreferred": t.Preferred, "typisdefined": true, "typdelim": ',', "typalign": 'i', "typstorage": storageOf(t),
		"typtypmod": -1, "typcollation": collationOf(t), "typrelid": pick(t.Class == types.ClassComposite, t.OID, 0),
	}
	for column, ending := range ioColumns {
		r[column], _ = builtinFunctionOID(ioFunction(t, ending))
	}
	if t.Elem != nil && t.Class != types.ClassDomain {
		r["typelem"] = t.Elem.OID
	}
	if t.Array != nil {
		r["typarray"] = t.Array.OID
	}
	return r
}

func (l *lister) types() {
	for _, t := range types.Builtins() {
		l.add(l.typeRow(t, &catalog.Header{Schema: catalog.SystemSchema, Owner: catalog.BootstrapRole}))
	}
	for _, o := range objects[catalog.Object](l) {
		t, ok := catalog.TypeOf(o)
		if !ok || o.Head().Database == 0 {
			continue
		}
		r := l.typeRow(t, o.Head())
		if defined, ok := o.(*catalog.Type); ok {
			r["typacl"] = l.acl(defined.Grants)
			if defined.Class == types.ClassDomain {
				r["typnotnull"], r["typbasetype"], r["typtypmod"] = defined.NotNull, defined.Base.OID, defined.Base.Mod
			}
			if defined.Default != nil {
				r["typdefaultbin"], r["typdefault"] = nodeTree(defined.OID, 0), expressionText(l, defined, 0, false)
			}
		}
		l.add(r)
		l.add(l.typeRow(must(types.ArrayOf(t)), o.Head()))
	}
}

// builtin is a row of pg_proc.
type builtin struct {
	name string
	*function.Overload
	doc string
}

// builtins lists the built-in functions in the order of their OIDs, which may change between releases.
var builtins = sync.OnceValue(func() (all []builtin) {
	for _, f := range function.All() {
		if function.IsOperator(f.Name) || function.IsInternal(f.Name) {
			continue
		}
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			for i := range f.Overloads {
				all = append(all, builtin{name, &f.Overloads[i], f.Doc})
			}
		}
	}
	var names []string
	for _, ending := range ioColumns {
		names = append(names, "enum_"+ending, "domain_"+ending)
		for _, t := range types.Builtins() {
			names = append(names, ioFunction(t, ending))
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		all = append(all, builtin{name, &function.Overload{Result: types.Void}, "Named by pg_type; SQL cannot call it."})
	}
	return all
})

var builtinOIDs = sync.OnceValue(func() map[string]catalog.OID {
	oids := map[string]catalog.OID{}
	for i, f := range builtins() {
		oids[f.name] = firstFunctionOID + catalog.OID(i)
	}
	return oids
})

func builtinFunctionOID(name string) (catalog.OID, bool) {
	oid, ok := builtinOIDs()[name]
	return oid, ok
}

func builtinFunction(oid catalog.OID) (builtin, bool) {
	if all := builtins(); oid >= firstFunctionOID && int(oid-firstFunctionOID) < len(all) {
		return all[oid-firstFunctionOID], true
	}
	return builtin{}, false
}

// functionWithOID returns a user's function, or the signature of a built-in one, or nil.
func functionWithOID(scope *catalog.Scope, oid catalog.OID) *catalog.Function {
	b, ok := builtinFunction(oid)
	if !ok {
		return catalog.Get[*catalog.Function](scope.Catalog, oid)
	}
	f := &catalog.Function{
		Header:  catalog.Header{OID: oid, Schema: catalog.SystemSchema, Name: b.name, Owner: catalog.BootstrapRole, Comment: b.doc},
		Returns: resultOf(b.Overload), Set: b.Rows != nil, Strict: !b.CalledOnNull, Volatility: b.Volatility, Body: b.name,
	}
	for i, t := range b.Args {
		f.Params = append(f.Params, catalog.Parameter{Type: t, Variadic: b.Variadic && i == len(b.Args)-1})
	}
	return f
}

func (l *lister) functions() {
	for i, b := range builtins() {
		l.addFunction(functionWithOID(l.scope, firstFunctionOID+catalog.OID(i)), internalLanguage, pick(b.Aggregate != nil, 'a', pick(b.Window != nil, 'w', 'f')))
	}
	for _, f := range objects[*catalog.Function](l) {
		l.addFunction(f, sqlLanguage, 'f')
	}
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
	})
}
