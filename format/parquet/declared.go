package parquet

import (
	"slices"
	"strings"

	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/types"
)

// Declared is a column, or a part of one, as a table's own schema has it. Each of the table's
// files may have it under another name, in a narrower type, with other fields, or not at all.
type Declared struct {
	Name string
	// ID finds it in a file that has ids, unless it is zero. Otherwise one of StoredNames does.
	ID          int32
	StoredNames []string

	Shape Shape
	// Scalar is the type of a ScalarShape.
	Scalar types.T
	// Fields are a structure's, a list's element, or a map's key and value.
	Fields []Declared
}

// Type returns that of a column: a list of scalars is an array, and anything more deeply nested is jsonb.
func (d *Declared) Type() types.T {
	switch {
	case d.Shape == ScalarShape:
		return d.Scalar
	case d.Shape == ListShape && d.Fields[0].Shape == ScalarShape:
		return types.T{Def: d.Fields[0].Scalar.Array, Mod: d.Fields[0].Scalar.Mod}
	}
	return types.JSONB
}

// Decimal returns the type numeric(precision, scale).
func Decimal(precision, scale int) types.T { return numericType(int32(precision), int32(scale)) }

// HasIDs reports whether the file's columns have ids.
func (f *File) HasIDs() bool {
	return slices.ContainsFunc(f.Columns, func(c Column) bool { return c.field.id != 0 })
}

// Find returns the file's column for a declared one, to be read as that is, and reports whether it has one.
func (f *File) Find(d *Declared) (_ Column, found bool, err error) {
	defer catch(&err)
	at := d.placeAmong(sliceutil.Map(f.Columns, func(c Column) *field { return c.field }))
	if at < 0 {
		return Column{}, false, nil
	}
	conformed := d.conform(f.Columns[at].field)
	return Column{Name: d.Name, Type: conformed.sqlType(), Nested: conformed.isNested(), field: conformed}, true, nil
}

func (d *Declared) placeAmong(stored []*field) int {
	if d.ID != 0 && slices.ContainsFunc(stored, func(f *field) bool { return f.id != 0 }) {
		return slices.IndexFunc(stored, func(f *field) bool { return f.id == d.ID })
	}
	if at := slices.IndexFunc(stored, func(f *field) bool { return slices.Contains(d.StoredNames, f.name) }); at >= 0 || d.ID != 0 {
		return at
	}
	return slices.IndexFunc(stored, func(f *field) bool {
		return slices.ContainsFunc(d.StoredNames, func(name string) bool { return strings.EqualFold(name, f.name) })
	})
}

// conform returns a copy of a stored field that reads as the declared one.
func (d *Declared) conform(stored *field) *field {
	f := *stored
	f.name = d.Name
	if d.Shape == VariantShape && f.shape == StructShape && f.child("metadata") != nil {
		f.shape = VariantShape
	}
	if f.shape != d.Shape {
		malformed("column %q is not stored as the table's schema says", d.Name)
	}
	switch d.Shape {
	case ScalarShape:
		f.leaf.scalar = conformScalar(&f.leaf, d.Scalar)
	case ListShape, MapShape:
		f.children = nil
		for i, child := range stored.children {
			f.children = append(f.children, d.Fields[i].conform(child))
		}
	case StructShape:
		f.children = slices.Clone(stored.children)
		f.dropped = slices.Repeat([]bool{true}, len(f.children))
		for i := range d.Fields {
			if at := d.Fields[i].placeAmong(stored.children); at >= 0 {
				f.children[at] = d.Fields[i].conform(stored.children[at])
				f.dropped[at] = false
			} else {
				f.absent = append(f.absent, d.Fields[i].Name)
			}
		}
	case VariantShape:
	}
	return &f
}

// conformScalar gives a leaf the declared type where its stored values mean just that, whatever the writer has marked them as.
func conformScalar(l *leaf, t types.T) scalar {
	s := l.scalar
	isBytes := l.physical == pf.ByteArray || l.physical == pf.FixedLenByteArray
	isInstant := func(t types.T) bool { return t.Is(types.Timestamp) || t.Is(types.Timestamptz) }
	switch {
	case t.Is(types.Text) && isBytes && (s.t.Is(types.Bytea) || s.t.Is(types.JSON)):
		return textScalar(l.physical)
	case t.Is(types.Bytea) && isBytes:
		return physicalScalar(l.physical)
	case t.Is(types.UUID) && l.width == 16, t.Is(types.Float8) && s.t.Is(types.Float4), isInstant(t) && isInstant(s.t):
		s.t = t
	case t.Is(types.Numeric) && s.t.Is(types.Numeric):
		storedPrecision, storedScale, isLimited := s.t.Precision()
		if precision, scale, _ := t.Precision(); isLimited && scale == storedScale && precision >= storedPrecision {
			s.t = t
		}
	}
	return s
}
