// Package iceberg reads and writes the metadata of Apache Iceberg tables: the metadata file,
// manifest lists, manifests and position deletes. It reads format versions 1 to 3, and writes 2.
// It turns bytes into structures and back, and knows no catalog or network.
//
// Values are gpgo's own, so dates count from 2000. Errors are *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package iceberg

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Schema is one version of a table's columns.
type Schema struct {
	// Kind is always struct.
	Kind   string  `json:"type"`
	ID     int     `json:"schema-id"`
	Fields []Field `json:"fields"`
}

// Field is a column, or a part of one. Its id never changes, and is never given to another.
type Field struct {
	ID       int32  `json:"id"`
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Type     Type   `json:"type"`
	// InitialDefault is its value in the files that are older than it.
	InitialDefault json.RawMessage `json:"initial-default,omitempty"`
}

// Field returns the column with an id, or nil.
func (s *Schema) Field(id int32) *Field {
	return find(s.Fields, func(f *Field) bool { return f.ID == id })
}

// Type is a primitive such as decimal(9, 2), or a struct, a list or a map.
type Type struct {
	Name string
	// Fields are a struct's, a list's element, or a map's key and value.
	Fields []Field
}

// nestedType is how JSON has a type that is not primitive.
type nestedType struct {
	Name            string  `json:"type"`
	Fields          []Field `json:"fields,omitempty"`
	ElementID       int32   `json:"element-id"`
	Element         Type    `json:"element"`
	ElementRequired bool    `json:"element-required"`
	KeyID           int32   `json:"key-id,omitempty"`
	Key             *Type   `json:"key,omitempty"`
	ValueID         int32   `json:"value-id,omitempty"`
	Value           *Type   `json:"value,omitempty"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Type) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	var n nestedType
	if err := json.Unmarshal(data, &n); err != nil {
		return err
	}
	*t = Type{Name: n.Name, Fields: n.Fields}
	switch {
	case n.Name == "list":
		t.Fields = []Field{{ID: n.ElementID, Name: "element", Type: n.Element}}
	case n.Name == "map" && n.Key != nil && n.Value != nil:
		t.Fields = []Field{{ID: n.KeyID, Name: "key", Type: *n.Key}, {ID: n.ValueID, Name: "value", Type: *n.Value}}
	case n.Name != "struct":
		return fmt.Errorf("type %q is incomplete", n.Name)
	}
	return nil
}

// MarshalJSON writes the types that TypeOf returns.
func (t Type) MarshalJSON() ([]byte, error) {
	if t.Fields == nil {
		return json.Marshal(t.Name)
	}
	return json.Marshal(nestedType{Name: t.Name, ElementID: t.Fields[0].ID, Element: t.Fields[0].Type})
}

// primitives has those without parameters. Of several for one type, the first is written.
var primitives = []struct {
	name string
	t    types.T
}{
	{"boolean", types.Bool}, {"int", types.Int4}, {"long", types.Int8}, {"float", types.Float4}, {"double", types.Float8},
	{"date", types.Date}, {"time", types.Time}, {"timestamp", types.Timestamp}, {"timestamptz", types.Timestamptz},
	{"string", types.Text}, {"uuid", types.UUID}, {"binary", types.Bytea},
	{"timestamp_ns", types.Timestamp}, {"timestamptz_ns", types.Timestamptz}, {"unknown", types.Text},
}

// TypeOf returns the type for a parquet.Output's Stored one. An array's elements get the given id.
func TypeOf(t types.T, elementID int32) Type {
	if t.IsArray() {
		return Type{Name: "list", Fields: []Field{{ID: elementID, Name: "element", Type: TypeOf(t.Element(), 0)}}}
	}
	for _, p := range primitives {
		if p.t.Is(t) {
			return Type{Name: p.name}
		}
	}
	precision, scale, _ := t.Precision()
	return Type{Name: fmt.Sprintf("decimal(%d, %d)", precision, scale)}
}

// Scalar returns gpgo's type for a primitive.
func (t Type) Scalar() (_ types.T, ok bool) {
	for _, p := range primitives {
		if p.name == t.Name {
			return p.t, true
		}
	}
	if precision, scale, ok := t.digits(); ok {
		return parquet.Decimal(precision, scale), true
	}
	return types.Bytea, strings.HasPrefix(t.Name, "fixed[")
}

func (t Type) digits() (precision, scale int, isDecimal bool) {
	_, err := fmt.Sscanf(strings.ReplaceAll(t.Name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	return precision, scale, err == nil && 0 < precision && precision <= 38 && 0 <= scale && scale <= 38
}

// CanBecome reports whether a field may keep its id, and so its stored values, when it gets another type.
func (t Type) CanBecome(wider Type) bool {
	if t.Fields != nil || wider.Fields != nil {
		return t.Name == wider.Name && t.Fields[0].Type.CanBecome(wider.Fields[0].Type)
	}
	precision, scale, isDecimal := t.digits()
	widerPrecision, widerScale, _ := wider.digits()
	return t.Name == wider.Name || t.Name == "int" && wider.Name == "long" || t.Name == "float" && wider.Name == "double" ||
		isDecimal && scale == widerScale && precision <= widerPrecision
}

// MappedField gives an id to a column of the files that have none.
type MappedField struct {
	ID     int32         `json:"field-id"`
	Names  []string      `json:"names"`
	Fields []MappedField `json:"fields"`
}

// Declare returns a field as Parquet files are searched for it. The mapping is that of the field and its siblings.
func (f *Field) Declare(mapping []MappedField) (parquet.Declared, error) {
	d := parquet.Declared{Name: f.Name, ID: f.ID}
	var mapped MappedField
	if at := slices.IndexFunc(mapping, func(m MappedField) bool { return m.ID == f.ID }); at >= 0 {
		mapped = mapping[at]
	}
	d.StoredNames = mapped.Names
	if f.ID == 0 { // which Parquet does not tell from none
		d.StoredNames = append(d.StoredNames, f.Name)
	}
	shapes := map[string]parquet.Shape{"struct": parquet.StructShape, "list": parquet.ListShape, "map": parquet.MapShape, "variant": parquet.VariantShape}
	var known bool
	if d.Shape, known = shapes[f.Type.Name]; !known {
		if d.Scalar, known = f.Type.Scalar(); !known {
			return d, pgerr.Unsupported(`Iceberg's type %s, which column "%s" has,`, f.Type.Name, f.Name)
		}
	} else if len(f.Type.Fields) == 0 && (d.Shape == parquet.ListShape || d.Shape == parquet.MapShape) {
		return d, damaged(fmt.Errorf("type %q is incomplete", f.Type.Name))
	}
	for _, part := range f.Type.Fields {
		if part.HasDefault() {
			return d, pgerr.Unsupported(`a default value within the nested column "%s"`, f.Name)
		}
		declared, err := part.Declare(mapped.Fields)
		if err != nil {
			return d, err
		}
		d.Fields = append(d.Fields, declared)
	}
	return d, nil
}

// HasDefault reports whether the field is not NULL in the files that lack it.
func (f *Field) HasDefault() bool {
	return f.InitialDefault != nil && string(f.InitialDefault) != "null"
}

// Default returns the value of a field that HasDefault.
func (f *Field) Default() (types.Value, error) {
	t, isScalar := f.Type.Scalar()
	if !isScalar {
		return types.Null, pgerr.Unsupported(`a default value for the nested column "%s"`, f.Name)
	}
	text := string(f.InitialDefault)
	_ = json.Unmarshal(f.InitialDefault, &text) // a number or a boolean stays as it is written
	if t.Is(types.Bytea) {
		text = `\x` + text
	}
	return t.Input(nil, []byte(text), types.DefaultFormat())
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return codec.Damaged(err)
}
