package parquet

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	pq "github.com/parquet-go/parquet-go"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// Parquet stores only the scalars of a nested value, in a column for each leaf of
// the schema, and gives each two levels. The definition level counts the optional
// and repeated ancestors that are there, and the repetition level says at which
// depth the value begins a new entry. For an optional list of optional integers:
//
//	row        value  definition  repetition
//	[7, NULL]  7      3           0
//	           -      2           1
//	[]         -      1           0
//	NULL       -      0           0

// field is a column of a file, or a part of one.
type field struct {
	name  string
	shape shape
	// presentLevel is the definition level from which it is not NULL.
	presentLevel int
	// leaves counts the columns of scalars within it.
	leaves int
	// children are a structure's fields, a list's element, or a map's key and value.
	children []*field

	// A list or a map has an entry from the definition level entryLevel on, and
	// each entry starts at the repetition level depth.
	entryLevel, depth int

	// These are a scalar's.
	scalarType types.T
	convert    converter
	// isWordDecimal marks a numeric that is stored as an integer, which is read without convert's allocation.
	isWordDecimal bool
	scale         int
}

type shape uint8

const (
	scalarShape shape = iota
	structShape
	listShape
	mapShape
)

// leafValues has the values of one occurrence of a field, for each of its leaves.
type leafValues [][]pq.Value

func newField(c *pq.Column, leaves []pf.SchemaElement) *field {
	if c.Repeated() { // a list of the oldest kind, without a group around it
		return newRepeated(c.Name(), listShape, c, newOccurrence(c, leaves))
	}
	return newOccurrence(c, leaves)
}

// newOccurrence describes a column as if it were not repeated.
func newOccurrence(c *pq.Column, leaves []pf.SchemaElement) *field {
	if c.Leaf() {
		return newScalar(c, leaves[c.Index()])
	}
	inner := c.Columns()
	if len(inner) == 1 && inner[0].Repeated() && c.Type().LogicalType() != nil {
		return newCollection(c, leaves)
	}
	f := &field{name: c.Name(), shape: structShape, presentLevel: c.MaxDefinitionLevel()}
	for _, column := range inner {
		child := newField(column, leaves)
		f.children = append(f.children, child)
		f.leaves += child.leaves
	}
	return f
}

func newScalar(c *pq.Column, schema pf.SchemaElement) *field {
	f := &field{name: c.Name(), shape: scalarShape, presentLevel: c.MaxDefinitionLevel(), leaves: 1}
	f.scalarType, f.convert = readType(c.Type(), schema)
	declared, isDecimal := logicalType(c.Type(), schema).(*pf.DecimalType)
	if isDecimal && isInteger(c.Type().Kind()) && declared.Scale >= 0 {
		f.isWordDecimal = true
		f.scale = int(declared.Scale)
	}
	return f
}

// newCollection describes a group that is marked as a list or a map, and holds only its repeated entries.
func newCollection(c *pq.Column, leaves []pf.SchemaElement) *field {
	entries := c.Columns()[0]
	entry := newOccurrence(entries, leaves)
	_, isMap := c.Type().LogicalType().Value.(*pf.MapType)
	switch {
	case isMap && entry.shape == structShape && len(entry.children) == 2:
		return newRepeated(c.Name(), mapShape, entries, entry.children...)
	case entry.shape == structShape && len(entry.children) == 1: // the standard wraps each element in a group
		return newRepeated(c.Name(), listShape, entries, entry.children[0])
	}
	return newRepeated(c.Name(), listShape, entries, entry)
}

func newRepeated(name string, s shape, entries *pq.Column, children ...*field) *field {
	f := &field{
		name:         name,
		shape:        s,
		presentLevel: entries.MaxDefinitionLevel() - 1,
		entryLevel:   entries.MaxDefinitionLevel(),
		depth:        entries.MaxRepetitionLevel(),
		children:     children,
	}
	for _, child := range children {
		f.leaves += child.leaves
	}
	return f
}

func (f *field) isArray() bool { return f.shape == listShape && f.children[0].shape == scalarShape }

func (f *field) isNested() bool { return f.shape != scalarShape && !f.isArray() }

func (f *field) sqlType() types.T {
	switch {
	case f.shape == scalarShape:
		return f.scalarType
	case f.isArray():
		element := f.children[0].scalarType
		return types.T{Def: element.Array, Mod: element.Mod}
	}
	return types.JSON
}

func (f *field) isNull(values leafValues) bool {
	first := &values[0][0]
	return first.DefinitionLevel() < f.presentLevel || f.shape == scalarShape && first.IsNull()
}

// array returns an occurrence of a list of scalars.
func (f *field) array(values leafValues) types.Value {
	element := f.children[0]
	var elements []types.Value
	for entry := range f.entries(values) {
		if element.isNull(entry) {
			elements = append(elements, types.Null)
		} else {
			elements = append(elements, element.convert(entry[0][0]))
		}
	}
	return types.ArrayValue(element.scalarType, elements...)
}

// entries yields those of a list or a map. Each lasts until the next.
func (f *field) entries(values leafValues) iter.Seq[leafValues] {
	return func(yield func(leafValues) bool) {
		rest := slices.Clone(values)
		entry := make(leafValues, len(values))
		for len(rest[0]) > 0 && rest[0][0].DefinitionLevel() >= f.entryLevel {
			for i, leaf := range rest {
				end := 1
				for end < len(leaf) && leaf[end].RepetitionLevel() > f.depth {
					end++
				}
				entry[i] = leaf[:end]
				rest[i] = leaf[end:]
			}
			if !yield(entry) {
				return
			}
		}
	}
}

func (f *field) appendJSON(dst []byte, values leafValues) []byte {
	switch {
	case f.isNull(values):
		return append(dst, "null"...)
	case f.shape == scalarShape:
		return appendJSONScalar(dst, f.scalarType, f.convert(values[0][0]))
	case f.shape == listShape:
		dst = append(dst, '[')
		for entry := range f.entries(values) {
			dst = f.children[0].appendJSON(dst, entry)
			dst = append(dst, ',')
		}
		return closeJSON(dst, ']')
	case f.shape == mapShape:
		key, value := f.children[0], f.children[1]
		dst = append(dst, '{')
		for entry := range f.entries(values) {
			dst = value.appendMember(dst, key.text(entry[:key.leaves]), entry[key.leaves:])
		}
		return closeJSON(dst, '}')
	}
	dst = append(dst, '{')
	for _, child := range f.children {
		dst = child.appendMember(dst, child.name, values[:child.leaves])
		values = values[child.leaves:]
	}
	return closeJSON(dst, '}')
}

// text prints an occurrence, and NULL as nothing.
func (f *field) text(values leafValues) string {
	switch {
	case f.isNull(values):
		return ""
	case f.isNested():
		return string(f.appendJSON(nil, values))
	case f.isArray():
		return string(f.sqlType().Print(nil, f.array(values), textFormat))
	}
	return string(f.scalarType.Print(nil, f.convert(values[0][0]), textFormat))
}

// appendMember appends an occurrence as a member of an object, and a comma.
func (f *field) appendMember(dst []byte, key string, values leafValues) []byte {
	dst = jsondoc.AppendString(dst, key)
	dst = append(dst, ':')
	dst = f.appendJSON(dst, values)
	return append(dst, ',')
}

// closeJSON ends an array or an object, in place of its last comma.
func closeJSON(dst []byte, bracket byte) []byte {
	return append(bytes.TrimSuffix(dst, []byte(",")), bracket)
}

// appendJSONScalar writes as a string whatever JSON has no value for, such as a date or NaN.
func appendJSONScalar(dst []byte, t types.T, v types.Value) []byte {
	if t.Is(types.Bool) {
		return strconv.AppendBool(dst, v.IsTrue())
	}
	text := t.Print(nil, v, textFormat)
	mayBeJSON := t.Category == types.CategoryNumeric || t.Is(types.JSON)
	if mayBeJSON && jsondoc.Check(text) == nil {
		return append(dst, text...)
	}
	return jsondoc.AppendString(dst, string(text))
}
