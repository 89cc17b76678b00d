// Package field holds rows of text that have been cut into fields, and turns fields into
// values a column at a time. Every format of text ends here, so all read a value alike.
//
// A field is a reference into some Data, as vector.Ref makes them. A negative one is NULL.
//
// This package is part of the engine's inside and has no stable API.
package field

import "github.com/gpgo/gpgo/sql/vector"

// Null is the reference of a field that is absent.
const Null = -1

// Data is the bytes that references point into.
type Data []byte

// Text returns the field that a reference stands for.
func (d Data) Text(ref int64) []byte {
	offset, length := vector.Span(ref)
	return d[offset : offset+length : offset+length]
}

// Add appends a field, and returns its reference.
func (d *Data) Add(text []byte) int64 { return d.Added(append(*d, text...)) }

// Added is Add for a field that has been appended to a copy of d.
func (d *Data) Added(grown []byte) int64 {
	ref := vector.Ref(len(*d), len(grown)-len(*d))
	*d = grown
	return ref
}

// Kind says who wrote a field, and so what it may mean.
type Kind uint8

// The kinds of field.
const (
	// Written is by a person or a spreadsheet.
	Written Kind = iota
	// JSONString is without its quotes and escapes.
	JSONString
	// JSONValue is any other JSON but null.
	JSONValue
	// Exact is as its type prints it.
	Exact
)

// Column is the fields of one column.
type Column struct {
	Refs []int64
	// Kind is that of all fields, unless Kinds has one for each.
	Kind  Kind
	Kinds []Kind
}

// KindAt returns the kind of a row's field.
func (c *Column) KindAt(row int) Kind {
	if c.Kinds != nil {
		return c.Kinds[row]
	}
	return c.Kind
}

// Rows is some rows of a file. Their reader may append to Data.
type Rows struct {
	Data Data
	// Names has the header or the key of each column.
	Names   []string
	Columns []Column
	// Lines has the line on which each row starts.
	Lines []int64
	// Broken are the rows that could not be split into the columns. They are not among the others.
	Broken []BrokenRow
}

// BrokenRow is a row with too few or too many fields, or one that is no JSON.
type BrokenRow struct {
	Line int64
	// Refs are its fields, or all its text. Err names the line.
	Refs []int64
	Err  error
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.Lines) }
