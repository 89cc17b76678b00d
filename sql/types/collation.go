package types

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/collate"
)

// A type of text has a variant for each collation: the same type, which says how it is ordered.
// So a collation goes wherever a type does, through subqueries, views, arrays and fields.
//
// A deterministic collation leaves Key as it is, and with it equality, hashing, placement, bounds and
// indexes. Only where order matters does the binder ask for the variant that is InOrder. A
// nondeterministic collation changes equality, so its variant always has its key.

// Collating is the collation of a column or an expression. The zero Collating is the database's default.
type Collating struct {
	Collation *collate.Collation
	// Explicit is set where a COLLATE clause of the same expression chose it.
	Explicit bool
	// Rival is another implicit collation that Collation has met, which leaves the expression with none.
	Rival *collate.Collation
	// Ordered makes Key follow a deterministic collation.
	Ordered bool
}

// IsCollatable reports whether a type holds text.
func (t T) IsCollatable() bool {
	if t.Elem != nil {
		return t.Elem.Category == CategoryString
	}
	return t.Category == CategoryString
}

// keyCollation returns the OID of the collation that Key follows, or zero.
func (c Collating) keyCollation() uint32 {
	if c.Ordered || !c.Collation.IsDeterministic() {
		return c.Collation.OID
	}
	return 0
}

// KeyCollation returns the OID of the collation that the type's Key follows, or zero.
func (t T) KeyCollation() OID { return OID(t.Collating.keyCollation()) }

// CollationOID returns that of the type's collation, or zero for the default.
func (t T) CollationOID() OID {
	if t.Collating.Collation == nil {
		return 0
	}
	return OID(t.Collating.Collation.OID)
}

// Declared returns the type as its name gives it: with the default collation, or a domain's own.
func (t T) Declared() T {
	if t.declared != nil {
		t.Def = t.declared
	}
	return t
}

type variantKey struct {
	declared  *Def
	collating Collating
}

// variants keeps those of built-in types and collations, so that they can be compared by address.
var variants sync.Map

// Collated returns the variant of a type that has the given collation. Any type but text's stays as it is.
func (t T) Collated(c Collating) T {
	if t.Collating == c || !t.IsCollatable() && !t.Is(Unknown) {
		return t
	}
	t = t.Declared()
	if t.Collating == c {
		return t
	}
	if t.Elem != nil && t.Class != ClassDomain {
		return T{T{t.Elem, NoMod}.Collated(c).Array, t.Mod}
	}
	_, isBuiltin := byOID[t.OID]
	if !isBuiltin || c.Collation == nil || c.Rival != nil || !collate.IsBuiltin(c.Collation.OID) {
		return T{t.variant(c), t.Mod}
	}
	key := variantKey{t.Def, c}
	def, ok := variants.Load(key)
	if !ok {
		def, _ = variants.LoadOrStore(key, t.variant(c))
	}
	return T{def.(*Def), t.Mod}
}

func (d *Def) variant(c Collating) *Def {
	v := *d
	v.declared, v.Collating = d, c
	switch {
	case d.Class == ClassDomain:
		v.Base = d.Base.Collated(c)
		v.Key, v.Elem = v.Base.Key, v.Base.Elem
	case c.keyCollation() != 0:
		v.Key = func(dst, value []byte) []byte {
			if d.Key != nil {
				value = d.Key(nil, value)
			}
			return c.Collation.AppendKey(dst, value)
		}
	}
	if d.Array != nil {
		v.Array = newArray(d.Array.OID, &v)
		v.Array.declared = d.Array
	}
	return &v
}

// Implicit returns the type that a column has if an expression of type t fills it.
func (t T) Implicit() T {
	c := t.Collating
	if c.Collation == collate.Default {
		c.Collation = nil
	}
	c.Explicit = false
	return t.Collated(c)
}

// Collation returns the collation of a type of text, given the database's.
func (t T) Collation(database *collate.Collation) *collate.Collation {
	switch c := t.Collating.Collation; {
	case c != nil && c != collate.Default:
		return c
	case c == nil && t.IsName():
		return collate.C
	}
	return database
}

// IsName reports whether a type holds names, whose collation is C unless they are given another.
func (t T) IsName() bool {
	t = t.Underlying()
	return t.Is(Name) || t.Elem != nil && t.Elem.OID == Name.OID
}

// InOrder returns the variant of a type whose Key orders as its collations do, given the
// database's. It reports false, and returns t, if t's own Key does so.
func (t T) InOrder(database *collate.Collation) (_ T, differs bool) {
	if t.IsCollatable() {
		c := t.Collation(database)
		if !c.IsLinguistic() || t.KeyCollation() != 0 {
			return t, false
		}
		return t.Collated(Collating{Collation: c, Ordered: true}), true
	}
	base := t.Underlying()
	if base.Elem != nil {
		if element, differs := base.Element().InOrder(database); differs {
			return T{element.Array, t.Mod}, true
		}
		return t, false
	}
	var fields []Field
	for i, field := range base.Fields {
		if ordered, differs := field.Type.InOrder(database); differs {
			if fields == nil {
				fields = slices.Clone(base.Fields)
			}
			fields[i].Type = ordered
		}
	}
	if fields == nil {
		return t, false
	}
	row := *base.Def
	row.Fields, row.Key = fields, rowOf(fields).Key
	return New(row, base.Array.OID), true
}
