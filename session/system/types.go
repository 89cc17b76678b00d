package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	definitionRows["pg_type"] = (*lister).types

	definitionRows["pg_enum"] = func(l *lister) {
		oid := firstDerivedOID
		for _, t := range objects[*catalog.Type](l) {
			for i, order := range sortOrders(t.Labels) {
				oid++
				l.add(row{"oid": oid, "enumtypid": t.OID, "enumsortorder": order, "enumlabel": t.Labels[i].Text})
			}
		}
	}
}

// sortOrders returns pg_enum.enumsortorder. A label that was added in between has a
// fraction, so that the others keep theirs, until the fractions get too fine.
func sortOrders(labels []types.Label) []float32 {
	orders := make([]float32, len(labels))
	for i, label := range labels {
		orders[i] = float32(float64(label.Word)/types.LabelGap + 1)
	}
	if len(slices.Compact(slices.Clone(orders))) < len(orders) {
		for i := range orders {
			orders[i] = float32(i + 1)
		}
	}
	return orders
}

// lengthOf is pg_type.typlen.
func lengthOf(t types.T) int16 {
	switch {
	case t.Is(types.Internal), t.Is(types.DDLCommand):
		return 8
	case t.Class == types.ClassPseudo && t.Len == -1 && !t.IsRow() && !strings.HasSuffix(t.Name, "range") && !t.Is(types.AnyArray) && !t.Is(types.AnyCompatibleArray):
		return 4 // a placeholder, of which there are no values
	}
	return t.Len
}

func byValue(t types.T) bool { return slices.Contains([]int16{1, 2, 4, 8}, lengthOf(t)) }

// alignmentOf returns the alignment that PostgreSQL gives a type.
func alignmentOf(t types.T) rune {
	t = t.Underlying()
	switch length := lengthOf(t); {
	case isTrueArray(t):
		return pick(alignmentOf(t.Element()) == 'd', 'd', 'i')
	case t.Category == types.CategoryRange:
		return pick(alignmentOf(t.Subtype) == 'd', 'd', 'i')
	case t.Is(types.Macaddr8):
		return 'i'
	case length == 1 || length == -2 || t.Is(types.UUID) || t.Is(types.Name):
		return 'c'
	case length == 2 || t.Is(types.Tid):
		return 's'
	case length >= 8 || t.IsRow() || t.Class == types.ClassPseudo && length == -1:
		return 'd'
	}
	return 'i'
}

func storageOf(t types.T) rune {
	if base := t.Underlying(); lengthOf(t) != -1 || base.IsArray() && !isTrueArray(base) || base.Is(types.TSQuery) {
		return 'p'
	}
	return pick(t.Rep == types.RepDecimal || t.Category == types.CategoryNetwork, 'm', 'x')
}

// dimensionsOf returns the dimensions that a column or a domain is declared with. gpgo keeps only whether there are any.
func dimensionsOf(t types.T) int { return vector.Bit(t.Class != types.ClassDomain && isTrueArray(t)) }

func (l *lister) typeRow(t types.T, h *catalog.Header) row {
	r := row{
		"oid": t.OID, "typname": t.Name, "typnamespace": h.Schema, "typowner": h.Owner, "typlen": lengthOf(t), "typbyval": byValue(t), "typtype": t.Class,
		"typcategory": t.Category, "typispreferred": t.Preferred, "typisdefined": true, "typdelim": t.Delimiter, "typalign": alignmentOf(t), "typstorage": storageOf(t),
		"typtypmod": -1, "typcollation": collationOf(t), "typrelid": pick(t.Class == types.ClassComposite, t.OID, 0),
	}
	for column, f := range typeFunctions(t) {
		r[column] = f.oid()
	}
	switch {
	case t.Is(types.Name):
		r["typelem"] = types.Char.OID
	case t.Is(types.Point), t.Is(types.Box):
		r["typelem"] = pick(t.Is(types.Box), types.Point, types.Float8).OID
	case t.Def == types.Record.Array:
		r["typtype"], r["typcategory"] = types.ClassPseudo, types.CategoryPseudo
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
	for _, t := range l.builtinTypes() {
		l.add(l.typeRow(t, &catalog.Header{Schema: schemaOfMember(l.scope, t.Extension), Owner: catalog.BootstrapRole}))
	}
	for _, o := range objects[catalog.Object](l) {
		t, ok := catalog.TypeOf(o)
		if !ok {
			continue
		}
		r := l.typeRow(t, o.Head())
		if defined, ok := o.(*catalog.Type); ok {
			r["typacl"] = l.acl(defined.Grants)
			if defined.Class == types.ClassDomain {
				r["typnotnull"], r["typbasetype"], r["typtypmod"] = defined.NotNull, defined.Base.OID, defined.Base.Mod
				r["typndims"] = dimensionsOf(defined.Base)
			}
			if defined.Default != nil {
				r["typdefaultbin"], r["typdefault"] = nodeTree(defined.OID, 0), expressionText(l, defined, 0, false)
			}
		}
		l.add(r)
		l.add(l.typeRow(pgerr.Must(types.ArrayOf(t)), o.Head()))
	}
}
