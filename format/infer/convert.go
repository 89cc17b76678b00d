package infer

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// Normalizer writes the fields of a decided column as its type reads them. It belongs to one goroutine.
type Normalizer struct {
	table  *Table
	column *Column
	// evidence goes on from the column's, with the fields that this goroutine sees.
	evidence evidence
	shape    Shape
	refs     []int64
}

// NewNormalizer returns the Normalizer of one of the table's columns.
func (t *Table) NewNormalizer(c *Column) *Normalizer {
	return &Normalizer{table: t, column: c, evidence: c.evidence}
}

// Normalize returns the references of a column's fields, which last until the next call. It appends to the rows' Data.
// A field that has no such spelling becomes NULL, and is given to reject.
// If it contradicts what the table's first rows showed, its error is ErrRevise.
func (r *Normalizer) Normalize(rows *field.Rows, column int, reject func(row int, err error)) []int64 {
	c, fields := r.column, &rows.Columns[column]
	if c.Type.Underlying().Category == types.CategoryString || fields.Kinds == nil && fields.Kind == field.Exact {
		return fields.Refs
	}
	r.shape.Measure(rows, column)
	if !r.table.Complete {
		before := r.evidence
		r.evidence.observe(rows, column, &r.shape)
		if !r.holds() {
			r.evidence = before
			r.findContradiction(rows, column, reject)
		}
	}
	isPlain := r.shape.fit != 0 && r.shape.kind != field.JSONString && c.reading == 0 || r.shape.fit&c.reading != 0
	if isPlain {
		return fields.Refs
	}
	r.refs = append(r.refs[:0], fields.Refs...)
	for row, ref := range r.refs {
		if ref < 0 {
			continue
		}
		var err error
		if r.refs[row], err = r.normalizeOne(&rows.Data, ref, fields.KindAt(row)); err != nil {
			r.refs[row] = field.Null
			reject(row, err)
		}
	}
	return r.refs
}

// holds reports whether the evidence still leads to the column's reading.
func (r *Normalizer) holds() bool {
	reading, err := r.evidence.decide(r.column.Name, r.table)
	return err == nil && reading == r.column.reading
}

// findContradiction rejects the first of some fields after which the reading does not hold.
func (r *Normalizer) findContradiction(rows *field.Rows, column int, reject func(row int, err error)) {
	fields := &rows.Columns[column]
	for row, ref := range fields.Refs {
		if ref < 0 {
			continue
		}
		text := bytes.TrimSpace(rows.Data.Text(ref))
		r.evidence.observeOne(text, fields.KindAt(row), rows.Lines[row])
		if !r.holds() {
			reject(row, pgerr.New(pgerr.InvalidTextRepresentation, "%.40q %w", text, ErrRevise))
			return
		}
	}
}

// shortDate is a date whose order its type would guess.
var shortDate = regexp.MustCompile(`^\d\d?[-/.]\d`)

func (r *Normalizer) normalizeOne(data *field.Data, ref int64, kind field.Kind) (_ int64, err error) {
	c, t := r.column, r.column.Type.Underlying()
	if kind == field.JSONString && (t.Is(types.JSON) || t.Is(types.JSONB)) && c.Declared {
		return data.Added(jsondoc.AppendString(*data, string(data.Text(ref)))), nil
	}
	text := bytes.TrimSpace(data.Text(ref))
	if len(text) == 0 {
		return field.Null, nil
	}
	if c.reading&allowedFor(kind, c.Declared) != 0 {
		if grown, fits := c.reading.first().convert(*data, text); fits {
			return data.Added(grown), nil
		}
	}
	switch {
	case c.reading&asMoment != 0 && shortDate.Match(text) && r.table.DateOrder == "":
		return 0, pgerr.New(pgerr.InvalidDatetimeFormat, "%s is not a date in the column's order with a year of four digits; for one of two, give %s or %s",
			text, r.table.Spell("date-order", "dmy"), r.table.Spell("date-order", "mdy"))
	case c.reading&asMoment != 0 && shortDate.Match(text):
		ordered := (asDayFirstTimestamp | asMonthFirstTimestamp) &^ ruledOutByDateOrder[r.table.DateOrder]
		if grown, fits := ordered.first().convert(*data, withCentury(text)); fits && c.Declared {
			return data.Added(grown), nil
		}
		return 0, pgerr.New(pgerr.InvalidDatetimeFormat, "%s is not a date in the column's order", text)
	case kind == field.JSONValue && t.IsArray() && jsondoc.Of(text).Kind() == jsondoc.Array:
		defer pgerr.Catch(&err)
		return data.Added(appendArray(*data, jsondoc.Of(text))), nil
	}
	return data.Add(text), nil
}

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// appendArray writes a JSON array as an SQL one.
func appendArray(dst []byte, array jsondoc.Doc) []byte {
	dst = append(dst, '{')
	for element := range array.Elements() {
		switch element.Kind() {
		case jsondoc.Null:
			dst = append(dst, "NULL,"...)
		case jsondoc.Array:
			dst = append(appendArray(dst, element), ',')
		default:
			dst = fmt.Appendf(dst, `"%s",`, elementEscaper.Replace(element.Text()))
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}
