package catalog

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/types"
)

// arrayOIDOffset leads from a user's type to its array. A relation's row type has the relation's OID.
const arrayOIDOffset OID = 1 << 30

// Type is an enum, a domain, a range, a multirange or a composite type.
type Type struct {
	Header
	Class   types.Class   `json:"class"`
	Labels  []types.Label `json:"labels,omitempty"`
	Columns []Column      `json:"columns,omitempty"` // of a composite type

	Range *Range `json:"range,omitempty"`

	// Base is also the subtype of a range, and the range of a multirange.
	Base    types.T       `json:"base,omitzero"`
	NotNull bool          `json:"not_null,omitempty"`
	Default *Expr         `json:"default,omitempty"`
	Checks  []DomainCheck `json:"checks,omitempty"`

	def types.T
}

// Range is what only a range has. Its multirange is an object too, which goes with it.
type Range struct {
	Multirange     OID    `json:"multirange"`
	MultirangeName string `json:"multirange_name"`
	// CollatesC and Difference are the attributes collation and subtype_diff, which are only kept for dumps.
	CollatesC  bool             `json:"collates_c,omitempty"`
	Difference *SupportFunction `json:"difference,omitempty"`
}

// DomainCheck is a constraint of a domain. It reads the one column of DomainTable.
type DomainCheck struct {
	OID   OID    `json:"oid"`
	Name  string `json:"name"`
	Check *Expr  `json:"check"`
	// NotValid says that values older than the constraint may break it.
	NotValid bool   `json:"not_valid,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// Kind implements Object.
func (*Type) Kind() Kind { return KindType }

// Def returns the type as the rest of the engine knows it.
func (t *Type) Def() types.T { return t.def }

// Define makes Def follow the other fields. Call it before a catalog gets t.
func (t *Type) Define() {
	switch t.Class {
	case types.ClassEnum:
		t.def = types.NewEnum(t.OID, t.OID+arrayOIDOffset, t.Name, t.Labels)
	case types.ClassDomain:
		t.def = types.NewDomain(t.OID, t.OID+arrayOIDOffset, t.Name, t.Base)
	case types.ClassRange:
		t.def = types.NewRange(t.OID, t.OID+arrayOIDOffset, t.Name, t.Base)
		t.def.Multirange = types.NewMultirange(t.Range.Multirange, t.Range.Multirange+arrayOIDOffset, t.Range.MultirangeName, t.def).Def
	case types.ClassMultirange:
		t.def = types.NewMultirange(t.OID, t.OID+arrayOIDOffset, t.Name, t.Base)
	default:
		t.def = RowType(t)
	}
}

// DomainTable returns the table whose one column is the VALUE of a domain's checks.
func (t *Type) DomainTable() *Table {
	return &Table{Header: t.Header, Columns: []Column{{ID: 1, Name: "value", Type: t.Base}}}
}

// RowType returns the type of a relation's rows.
func RowType(o Object) types.T {
	fields := []types.Field{}
	for _, c := range ColumnsOf(o) {
		fields = append(fields, types.Field{Name: c.Name, Type: c.Type})
	}
	return types.NewComposite(o.Head().OID, o.Head().OID+arrayOIDOffset, o.Head().Name, fields)
}

// TypeOf returns the type that o defines, if it is a type, a table or a view.
func TypeOf(o Object) (_ types.T, ok bool) {
	switch o := o.(type) {
	case *Type:
		return o.def, true
	case *Table, *View:
		return RowType(o), true
	}
	return types.T{}, false
}

// Type returns the type with the given OID, built in or not.
func (c *Catalog) Type(oid OID) (types.T, bool) {
	if t, ok := types.ByOID(oid); ok {
		return t, true
	}
	t, ok := TypeOf(c.Object(oid % arrayOIDOffset))
	if ok && oid > arrayOIDOffset {
		t.Def = t.Array
	}
	return t, ok
}

// Type is Catalog.Type, with the row types of the system catalogs.
func (s *Scope) Type(oid OID) (types.T, bool) {
	if t, ok := s.Catalog.Type(oid); ok {
		return t, true
	}
	return s.System.Type(oid)
}

// DefinitionOf returns the object that defines a type or its elements, or nil if that is built in and no relation.
func (s *Scope) DefinitionOf(t types.T) Object {
	if _, builtIn := types.ByOID(t.OID); builtIn {
		return nil
	}
	return s.Object(t.OID % arrayOIDOffset)
}

// typesIn returns the places where o holds a type.
func typesIn(o Object) (places []*types.T) {
	columns := ColumnsOf(o)
	switch o := o.(type) {
	case *Sequence:
		return []*types.T{&o.Type}
	case *Table:
		for _, level := range o.Partitioning.Levels() {
			for _, key := range level.Keys {
				if key.Type != nil {
					places = append(places, key.Type)
				}
			}
		}
	case *Type:
		places = append(places, &o.Base)
	case *Function:
		places = append(places, &o.Returns)
		if o.Aggregate != nil {
			places = append(places, &o.Aggregate.State)
		}
		for _, list := range [][]Parameter{o.Params, o.Outputs} {
			for i := range list {
				places = append(places, &list[i].Type)
			}
		}
	}
	for i := range columns {
		places = append(places, &columns[i].Type)
	}
	return slices.DeleteFunc(places, func(t *types.T) bool { return t.Def == nil })
}

// Relink gives the types within o, which no catalog may have yet, their definitions in c.
func (c *Catalog) Relink(o Object) error {
	for _, place := range typesIn(o) {
		t, ok := c.Type(place.OID)
		if !ok {
			return fmt.Errorf("%s %q has unknown type %d", o.Kind(), o.Head().Name, place.OID)
		}
		var collation *collate.Collation
		if oid := place.CollationOID(); oid != 0 {
			if collation = c.Collation(oid); collation == nil {
				return fmt.Errorf("%s %q has unknown collation %d", o.Kind(), o.Head().Name, oid)
			}
		}
		*place = place.Relinked(t.Def, collation)
	}
	return Define(o)
}

// Define makes what is derived from an object's fields follow them. Call it before a catalog gets o.
func Define(o Object) error {
	switch o := o.(type) {
	case *Type:
		o.Define()
	case *Collation:
		return o.Define()
	case *Database:
		if o.Locale != nil {
			return o.Locale.Define()
		}
	}
	return nil
}

// TypesUsed returns the objects that define the types within o, and their collations.
func TypesUsed(o Object) (oids []OID) {
	for _, place := range typesIn(o) {
		if oid := UserType(*place); oid != 0 {
			oids = append(oids, oid)
		}
		if oid := place.CollationOID(); IsUserCollation(oid) {
			oids = append(oids, oid)
		}
	}
	return oids
}

// UserType returns the object that defines t or its elements, or zero if it is built in.
func UserType(t types.T) OID {
	if t.OID < FirstUserOID {
		return 0
	}
	return t.OID % arrayOIDOffset
}
