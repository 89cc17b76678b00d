package parquet

import (
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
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
type levels struct{ definition, repetition int32 }

// node is an element of the schema, with the greatest levels that it can have.
type node struct {
	*pf.SchemaElement
	levels
	children []*node
	// leaf is its place among the columns of scalars, if it is one.
	leaf int
}

func (n *node) isRepeated() bool { return n.RepetitionType.V == pf.Repeated }

// schemaReader makes a tree of a footer's list of elements.
type schemaReader struct {
	rest   []pf.SchemaElement
	leaves int
}

const maxNesting = 100

func (r *schemaReader) node(parent levels, depth int) *node {
	if depth > maxNesting {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "its columns nest more than %d deep", maxNesting))
	}
	if len(r.rest) == 0 {
		malformed("its schema is incomplete")
	}
	n := &node{SchemaElement: &r.rest[0], levels: parent, leaf: r.leaves}
	r.rest = r.rest[1:]
	if types.CheckUTF8([]byte(n.Name)) != nil {
		malformed("the name of a column is not text")
	}
	if depth > 0 && n.RepetitionType.V != pf.Required {
		n.definition++
	}
	if depth > 0 && n.isRepeated() {
		n.repetition++
	}
	for range n.NumChildren.V {
		n.children = append(n.children, r.node(n.levels, depth+1))
	}
	if depth > 0 && n.children == nil {
		if !n.Type.Valid {
			malformed("column %q has neither a type nor fields", n.Name)
		}
		r.leaves++
	}
	return n
}

// field is a column of a file, or a part of one.
type field struct {
	name  string
	id    int32
	shape Shape
	// presentLevel is the definition level from which it is not NULL.
	presentLevel int32
	// leaves counts the columns of scalars within it.
	leaves int
	// children are a structure's fields, a list's element, or a map's key and value.
	children []*field
	// dropped marks the children that a table no longer has, and absent names those that it has since got.
	dropped []bool
	absent  []string

	// A list or a map has an entry from the definition level entry.definition on, and
	// each starts at the repetition level entry.repetition.
	entry levels
	leaf  leaf
}

// leaf is a column of scalars.
type leaf struct {
	scalar
	levels
	index    int
	physical pf.Type
	// width is the bytes of a plain value, unless it is a boolean or a byte array.
	width int
}

// Shape is what a column, or a part of one, is made of.
type Shape uint8

// The shapes.
const (
	ScalarShape Shape = iota
	StructShape
	ListShape
	MapShape
	VariantShape
)

func newField(n *node) *field {
	f := newOccurrence(n)
	if n.isRepeated() { // a list of the oldest kind, without a group around it
		f = newRepeated(n.Name, ListShape, n, f)
	}
	f.id = n.FieldID
	return f
}

// newOccurrence describes a node as if it were not repeated.
func newOccurrence(n *node) *field {
	f := &field{name: n.Name, presentLevel: n.definition}
	if n.children == nil {
		f.leaves = 1
		f.leaf = newLeaf(n)
		return f
	}
	mark := logicalType(n.SchemaElement)
	if len(n.children) == 1 && n.children[0].isRepeated() && mark != nil {
		return newCollection(n)
	}
	f.shape = StructShape
	for _, child := range n.children {
		f.add(newField(child))
	}
	// Not every writer marks a variant.
	_, isMarked := mark.(*pf.VariantType)
	isBytes := func(name string) bool { return f.child(name) != nil && f.child(name).sqlType().Is(types.Bytea) }
	isShredded := len(f.children) == 3 && f.child("typed_value") != nil
	if isBytes("metadata") && (isMarked || isBytes("value") && isShredded) {
		f.shape = VariantShape
	}
	return f
}

var plainWidths = map[pf.Type]int{pf.Boolean: 0, pf.ByteArray: 0, pf.Int32: 4, pf.Float: 4, pf.Int64: 8, pf.Double: 8, pf.Int96: 12}

func newLeaf(n *node) leaf {
	l := leaf{scalar: scalarOf(n.SchemaElement), levels: n.levels, index: n.leaf, physical: n.Type.V}
	var known bool
	if l.width, known = plainWidths[l.physical]; !known {
		l.width = int(n.TypeLength.V)
		if l.physical != pf.FixedLenByteArray || l.width < 1 || l.width > maxPage {
			malformed("column %q has no valid type", n.Name)
		}
	}
	return l
}

// newCollection describes a group that is marked as a list or a map, and holds only its repeated entries.
func newCollection(n *node) *field {
	entries := n.children[0]
	entry := newOccurrence(entries)
	_, isMap := logicalType(n.SchemaElement).(*pf.MapType)
	// The standard wraps each element in a group. Under these names, older writers meant a structure of one field.
	isWrapper := entries.Name != "array" && entries.Name != n.Name+"_tuple"
	switch {
	case isMap && entry.shape == StructShape && len(entry.children) == 2:
		return newRepeated(n.Name, MapShape, entries, entry.children...)
	case entry.shape == StructShape && len(entry.children) == 1 && isWrapper:
		return newRepeated(n.Name, ListShape, entries, entry.children[0])
	}
	return newRepeated(n.Name, ListShape, entries, entry)
}

func newRepeated(name string, s Shape, entries *node, children ...*field) *field {
	f := &field{name: name, shape: s, presentLevel: entries.definition - 1, entry: entries.levels}
	for _, child := range children {
		f.add(child)
	}
	return f
}

func (f *field) add(child *field) {
	f.children = append(f.children, child)
	f.leaves += child.leaves
}

func (f *field) child(name string) *field {
	for _, child := range f.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

// appendLeaves appends the field's columns of scalars, in order.
func (f *field) appendLeaves(leaves []*leaf) []*leaf {
	if f.shape == ScalarShape {
		return append(leaves, &f.leaf)
	}
	for _, child := range f.children {
		leaves = child.appendLeaves(leaves)
	}
	return leaves
}

func (f *field) isArray() bool { return f.shape == ListShape && f.children[0].shape == ScalarShape }

func (f *field) isNested() bool { return f.shape != ScalarShape && !f.isArray() }

func (f *field) sqlType() types.T {
	switch {
	case f.shape == ScalarShape:
		return f.leaf.t
	case f.isArray():
		element := f.children[0].leaf.t
		return types.T{Def: element.Array, Mod: element.Mod}
	}
	return types.JSON
}
