package types

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// New completes a definition, and gives it an array type unless arrayOID is zero.
func New(def Def, arrayOID OID) T {
	def.SQLName = cmp.Or(def.SQLName, def.Name)
	def.Class = cmp.Or(def.Class, ClassBase)
	def.Delimiter = cmp.Or(def.Delimiter, ',')
	if arrayOID != 0 {
		def.Array = newArray(arrayOID, &def)
	}
	return T{&def, NoMod}
}

// NewDomain returns a domain over base. Its constraints are the binder's to check.
func NewDomain(oid, arrayOID OID, name string, base T) T {
	def := *base.Def
	def.OID, def.Name, def.SQLName, def.Class, def.Base = oid, name, name, ClassDomain, base
	def.Preferred, def.Modifier, def.Array = false, nil, nil
	def.Extension, def.declared = "", nil
	return New(def, arrayOID)
}

// Label is a value of an enum. Its Word is what tables store and what orders
// the labels, so it never changes: leave gaps for labels added later.
type Label struct {
	Word int64  `json:"word"`
	Text string `json:"text"`
}

// LabelGap is the room between an enum's words, which each label added in between halves.
const LabelGap = 1 << 32

// NewEnum returns an enum whose labels are in rising order.
func NewEnum(oid, arrayOID OID, name string, labels []Label) T {
	words := make(map[string]int64, len(labels))
	for _, l := range labels {
		words[l.Text] = l.Word
	}
	parse := func(_, text []byte, _ *Format) (Value, error) {
		word, ok := words[string(text)]
		if !ok {
			return Null, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, name, text)
		}
		return IntValue(word), nil
	}
	show := func(dst []byte, v Value, _ *Format) []byte {
		if i, ok := slices.BinarySearchFunc(labels, v.Word, func(l Label, word int64) int { return cmp.Compare(l.Word, word) }); ok {
			dst = append(dst, labels[i].Text...)
		}
		return dst
	}
	encode := func(dst []byte, v Value, f *Format) []byte { return f.AppendClientText(dst, show(nil, v, f)) }
	return New(Def{
		OID: oid, Name: name, Class: ClassEnum, Category: CategoryEnum, Len: 4, Labels: labels,
		Codec: Codec{Parse: parse, Print: show, Decode: decodeText(parse), Encode: encode},
	}, arrayOID)
}

const recordOID, recordArrayOID OID = 2249, 2287

// NewComposite returns a named row type.
func NewComposite(oid, arrayOID OID, name string, fields []Field) T {
	def := rowOf(fields)
	def.OID, def.Name, def.Class, def.Category = oid, name, ClassComposite, CategoryComposite
	return New(def, arrayOID)
}

// RecordOf returns the type of an anonymous row with the given fields.
func RecordOf(fields []Field) T {
	def := rowOf(fields)
	def.OID, def.Name, def.Class, def.Category = recordOID, "record", ClassPseudo, CategoryPseudo
	return New(def, recordArrayOID)
}

// IsRow reports whether t is a composite type or a record.
func (t T) IsRow() bool { return t.Category == CategoryComposite || t.OID == recordOID }

// IsArray reports whether t's values are arrays.
func (t T) IsArray() bool { return t.Elem != nil }

// Element returns the type of an array's elements.
func (t T) Element() T {
	t = t.Underlying()
	return T{t.Elem, t.Mod}
}

// ArrayOf returns the type of an array of t.
func ArrayOf(t T) (T, error) {
	if t.Array == nil {
		return T{}, pgerr.New(pgerr.UndefinedObject, "could not find array type for data type %s", t.Plain())
	}
	return T{t.Array, t.Mod}, nil
}

// Same is Is, except that anonymous records must also agree on their fields' types.
func (t T) Same(u T) bool {
	switch {
	case !t.Is(u):
		return false
	case t.OID == recordArrayOID:
		return t.Element().Same(u.Element())
	case t.OID == recordOID:
		return slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Type.Same(b.Type) })
	}
	return true
}

// Identical reports whether nothing tells t from u. Two records need only have the same fields.
func (t T) Identical(u T) bool {
	if t == u || t.OID != recordOID || u.OID != recordOID || t.Fields == nil || u.Fields == nil {
		return t == u
	}
	return slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Identical(b.Type) })
}
