package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	definitionRows["pg_type"] = (*lister).types

	definitionRows["pg_enum"] = func(l *lister) {
		oid := firstDerivedOID
		for _, t := range objects[*catalog.Type](l) {
			for i, label := range t.Labels {
				oid++
				l.add(row{"oid": oid, "enumtypid": t.OID, "enumsortorder": i + 1, "enumlabel": label.Text})
			}
		}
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

// alignmentOf returns the alignment that PostgreSQL gives a type of fixed length.
func alignmentOf(t types.T) rune {
	switch {
	case t.Len == 1 || t.Underlying().Is(types.UUID) || t.Underlying().Is(types.Name):
		return 'c'
	case t.Len == 2:
		return 's'
	}
	return pick(t.Len >= 8, 'd', 'i')
}

func storageOf(t types.T) rune {
	return pick(t.Len != -1, 'p', pick(t.Rep == types.RepDecimal, 'm', 'x'))
}

// IsCollatable reports whether a type holds text.
func IsCollatable(t types.T) bool { return collationOf(t) != 0 }

func collationOf(t types.T) catalog.OID {
	t = t.Underlying()
	if t.IsArray() {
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
		"typcategory": t.Category, "typispreferred": t.Preferred, "typisdefined": true, "typdelim": ',', "typalign": alignmentOf(t), "typstorage": storageOf(t),
		"typtypmod": -1, "typcollation": collationOf(t), "typrelid": pick(t.Class == types.ClassComposite, t.OID, 0),
	}
	for column, ending := range ioColumns {
		r[column] = builtins().byName[ioFunction(t, ending)][0].OID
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
