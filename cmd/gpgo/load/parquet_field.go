package load

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// parquetField is a column of a Parquet file, or a part of one.
type parquetField struct {
	name  string
	shape shape
	// It is not NULL from this definition level on.
	present int
	// leaves counts the columns of scalars within it.
	leaves int
	// parts are a structure's fields, a list's element, or a map's key and value.
	parts []*parquetField
	// A list or a map has an entry from the definition level nonEmpty on, and each starts at the repetition level depth.
	nonEmpty, depth int

	t       types.T
	convert func(parquet.Value) types.Value
}

type shape uint8

const (
	scalar shape = iota
	structure
	list
	mapping
)

// leafValues has the values of one occurrence of a field, for each of its leaves.
type leafValues [][]parquet.Value

func newParquetField(c *parquet.Column, schema []pf.SchemaElement) *parquetField {
	if c.Repeated() { // a list of the oldest kind, without a group around it
		return newRepeated(c.Name(), list, c, newOccurrence(c, schema))
	}
	return newOccurrence(c, schema)
}

// newOccurrence describes a column as if it were not repeated.
func newOccurrence(c *parquet.Column, schema []pf.SchemaElement) *parquetField {
	f := &parquetField{name: c.Name(), shape: structure, present: c.MaxDefinitionLevel()}
	if c.Leaf() {
		f.shape, f.leaves = scalar, 1
		f.t, f.convert = parquetType(c.Type(), schema[c.Index()])
		return f
	}
	if inner, logical := c.Columns(), c.Type().LogicalType(); len(inner) == 1 && inner[0].Repeated() && logical != nil {
		entry := newOccurrence(inner[0], schema)
		switch _, isMap := logical.Value.(*pf.MapType); {
		case isMap && entry.shape == structure && len(entry.parts) == 2:
			return newRepeated(c.Name(), mapping, inner[0], entry.parts...)
		case entry.shape == structure && len(entry.parts) == 1:
			entry = entry.parts[0]
		}
		return newRepeated(c.Name(), list, inner[0], entry)
	}
	for _, inner := range c.Columns() {
		part := newParquetField(inner, schema)
		f.parts, f.leaves = append(f.parts, part), f.leaves+part.leaves
	}
	return f
}

func newRepeated(name string, s shape, entries *parquet.Column, parts ...*parquetField) *parquetField {
	level := entries.MaxDefinitionLevel()
	f := &parquetField{name: name, shape: s, present: level - 1, nonEmpty: level, depth: entries.MaxRepetitionLevel(), parts: parts}
	for _, part := range parts {
		f.leaves += part.leaves
	}
	return f
}

func (f *parquetField) isArray() bool { return f.shape == list && f.parts[0].shape == scalar }

func (f *parquetField) sqlType() string {
	switch {
	case f.shape == scalar:
		return f.t.String()
	case f.isArray():
		return f.parts[0].t.String() + "[]"
	}
	return "jsonb"
}

func (f *parquetField) isNull(values leafValues) bool {
	return values[0][0].DefinitionLevel() < f.present || f.shape == scalar && values[0][0].IsNull()
}

// read prints a whole column's value as its sqlType.
func (f *parquetField) read(dst []byte, values leafValues) field {
	switch {
	case f.isNull(values):
		return field{dst, absent}
	case f.shape == scalar:
		return field{f.t.Print(dst, f.convert(values[0][0]), format), exact}
	case !f.isArray():
		return field{f.appendJSON(dst, values), exact}
	}
	var elements []types.Value
	element := f.parts[0]
	for entry := range f.entries(values) {
		if element.isNull(entry) {
			elements = append(elements, types.Null)
		} else {
			elements = append(elements, element.convert(entry[0][0]))
		}
	}
	return field{element.t.Array.Print(dst, types.ArrayValue(element.t, elements...), format), exact}
}

// entries yields those of a list or a map. Each lasts until the next.
func (f *parquetField) entries(values leafValues) iter.Seq[leafValues] {
	return func(yield func(leafValues) bool) {
		rest, entry := slices.Clone(values), make(leafValues, len(values))
		for len(rest[0]) > 0 && rest[0][0].DefinitionLevel() >= f.nonEmpty {
			for i, leaf := range rest {
				end := 1
				for end < len(leaf) && leaf[end].RepetitionLevel() > f.depth {
					end++
				}
				entry[i], rest[i] = leaf[:end], leaf[end:]
			}
			if !yield(entry) {
				return
			}
		}
	}
}

func (f *parquetField) appendJSON(dst []byte, values leafValues) []byte {
	switch {
	case f.isNull(values):
		return append(dst, "null"...)
	case f.shape == scalar:
		return appendJSONScalar(dst, f.t, f.convert(values[0][0]))
	case f.shape == list:
		dst = append(dst, '[')
		for entry := range f.entries(values) {
			dst = append(f.parts[0].appendJSON(dst, entry), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	}
	dst = append(dst, '{')
	addMember := func(key string, value *parquetField, values leafValues) {
		dst = append(value.appendJSON(append(jsondoc.AppendString(dst, key), ':'), values), ',')
	}
	if f.shape == mapping {
		key, value := f.parts[0], f.parts[1]
		for entry := range f.entries(values) {
			addMember(string(key.read(nil, entry[:key.leaves]).text), value, entry[key.leaves:])
		}
	} else {
		for _, part := range f.parts {
			addMember(part.name, part, values[:part.leaves])
			values = values[part.leaves:]
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}

// appendJSONScalar writes as a string whatever JSON has no value for, such as a date or NaN.
func appendJSONScalar(dst []byte, t types.T, v types.Value) []byte {
	if t.Is(types.Bool) {
		return strconv.AppendBool(dst, v.IsTrue())
	}
	text := t.Print(nil, v, format)
	if (t.Category == types.CategoryNumeric || t.Is(types.JSON)) && jsondoc.Check(text) == nil {
		return append(dst, text...)
	}
	return jsondoc.AppendString(dst, string(text))
}
