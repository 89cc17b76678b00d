package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Output is a column to be written. Survey sees all its values or none, and then Settle fixes how they
// are written. Without a survey, a value that Parquet's type cannot hold is an error.
type Output struct {
	Name string
	// Type is that in which its values must come. It is text if Parquet has no
	// equal of the column's type or, after Settle, of one of its values.
	Type types.T
	// Misfit is one such value, as text.
	Misfit string
	// ID is the column's field id, and ElementID that of an array's elements, unless they are zero.
	ID, ElementID int32

	encoding encoding // of a scalar, or of an array's elements
	// These are the most digits that a numeric has needed so far.
	wholeDigits, scale int
	hasDigits          bool
	// widest leaves room for as many more whole digits as there can be.
	widest bool
}

// NewOutput returns the Output for a column of some type.
func NewOutput(name string, t types.T) *Output {
	o := &Output{Name: name, Type: t}
	encoding, known := encodings[o.Scalar().OID]
	switch {
	case known:
		o.encoding = encoding
	case o.isNumeric():
		precision, scale, declared := o.Scalar().Precision()
		if declared && max(precision, scale, precision-scale) <= maxDecimalDigits {
			o.wholeDigits = max(precision-scale, 0)
			o.scale = max(scale, 0)
			o.hasDigits = true
		}
	default:
		o.useText()
	}
	return o
}

// storedAs has the types that are written just as another is, if every mark and collation is left off that a table format lacks.
var storedAs = map[types.OID]types.T{
	types.Int2.OID: types.Int4, types.Oid.OID: types.Int8,
	types.Text.OID: types.Text, types.Varchar.OID: types.Text, types.Bpchar.OID: types.Text, types.JSON.OID: types.Text, types.JSONB.OID: types.Text,
}

// NewTableOutput is NewOutput for a file of an Iceberg or Hudi table. Those have no intervals, and only one kind of text.
// A numeric without declared digits gets the most that they allow, of which at least scale follow the point.
func NewTableOutput(name string, t types.T, scale int) *Output {
	o := NewOutput(name, t)
	stored, differs := storedAs[o.Scalar().OID]
	switch {
	case differs:
		o.encoding = encodings[stored.OID]
	case o.Scalar().Is(types.Interval):
		o.useText()
	case o.isNumeric() && !o.hasDigits:
		o.scale = scale
		o.widest = true
	}
	return o
}

// Stored returns the type as which a settled output of NewTableOutput is read.
func (o *Output) Stored() types.T {
	t, differs := storedAs[o.Scalar().OID]
	switch {
	case o.isNumeric():
		t = Decimal(o.Decimal())
	case !differs:
		t = o.Scalar().Plain()
	}
	if o.Type.IsArray() {
		return types.T{Def: t.Array, Mod: t.Mod}
	}
	return t
}

func (o *Output) useText() {
	o.Type = types.Text
	o.encoding = textEncoding
}

// Scalar returns Type or, for an array, that of its elements.
func (o *Output) Scalar() types.T {
	if o.Type.IsArray() {
		return o.Type.Element()
	}
	return o.Type
}

func (o *Output) isNumeric() bool { return o.Scalar().Is(types.Numeric) }

// Decimal returns the digits with which a numeric is written.
func (o *Output) Decimal() (precision, scale int) {
	if o.widest {
		return maxDecimalDigits, o.scale
	}
	return max(o.wholeDigits+o.scale, 1), o.scale
}

// RequiresSurvey reports whether even usual values cannot be written without one.
func (o *Output) RequiresSurvey() bool {
	return o.isNumeric() && !o.hasDigits || o.Scalar().Is(types.Interval)
}

// NeedsSurvey reports whether it depends on the values how they are written.
func (o *Output) NeedsSurvey() bool {
	return o.encoding.holds != nil || o.isNumeric() || o.Type.IsArray()
}

// Survey looks at some of the column's values.
func (o *Output) Survey(v *vector.Vector) {
	if v.Kind != vector.Bytes && v.Len() > 0 && !v.HasNulls() { // whatever lies between two words that fit does too
		lo, hi := v.WordRange()
		v = &vector.Vector{Kind: v.Kind, Scale: v.Scale, Words: []int64{lo, hi}}
	}
	var buffer [32]byte
	for i := 0; i < v.Len() && o.Misfit == ""; i++ {
		value := v.Value(i, buffer[:])
		if !value.Null && !o.admit(value) {
			o.Misfit = string(o.Type.Print(nil, value, textFormat))
		}
	}
}

// admit makes room for a value, and reports whether Parquet's type can hold it.
func (o *Output) admit(value types.Value) bool {
	if !o.Type.IsArray() {
		return o.admitScalar(value)
	}
	array := types.DecodeArray(value.Bytes, o.Type.Elem)
	if !isList(array) {
		return false
	}
	for _, element := range array.Elems {
		if !element.Null && !o.admitScalar(element) {
			return false
		}
	}
	return true
}

func isList(a types.Array) bool { return len(a.Dims) == 0 || len(a.Dims) == 1 && a.Dims[0].Lower == 1 }

func (o *Output) admitScalar(value types.Value) bool {
	if !o.isNumeric() {
		return o.encoding.holds == nil || o.encoding.holds(value)
	}
	n := decimal.Decode(value.Bytes)
	o.wholeDigits = max(o.wholeDigits, n.WholeDigits())
	o.scale = max(o.scale, n.Scale())
	return n.IsFinite() && o.wholeDigits+o.scale <= maxDecimalDigits
}

// Settle ends the survey.
func (o *Output) Settle() {
	if o.Misfit != "" {
		o.useText()
	} else if o.isNumeric() {
		o.encoding = decimalEncoding(o.Decimal())
	}
}

// elements describes the column in the schema.
func (o *Output) elements() []pf.SchemaElement {
	scalar := o.encoding.element
	scalar.Name = o.Name
	scalar.FieldID = o.ID
	scalar.RepetitionType = thrift.New(pf.Optional)
	if !o.Type.IsArray() {
		return []pf.SchemaElement{scalar}
	}
	list := pf.SchemaElement{Name: o.Name, FieldID: o.ID, RepetitionType: thrift.New(pf.Optional), NumChildren: thrift.New[int32](1)}
	list.LogicalType.Value = &pf.ListType{}
	list.ConvertedType = thrift.New(deprecated.List)
	entries := pf.SchemaElement{Name: "list", RepetitionType: thrift.New(pf.Repeated), NumChildren: thrift.New[int32](1)}
	scalar.Name = "element"
	scalar.FieldID = o.ElementID
	return []pf.SchemaElement{list, entries, scalar}
}

func (o *Output) errMisfit(t types.T, value types.Value) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `column "%s" has the value %.50s, which Parquet's type cannot hold`, o.Name, t.Print(nil, value, textFormat)).
		Hint("Cast the column to text.")
}

// PrintValues makes dst the text of v's values, for an Output that is text in place of their type t.
func PrintValues(dst, v *vector.Vector, t types.T, format *types.Format) {
	var buffer [32]byte
	dst.Reset(vector.Bytes, v.Len())
	for row := range v.Len() {
		if value := v.Value(row, buffer[:]); value.Null {
			dst.SetNull(row)
		} else {
			dst.SetAppended(row, t.Print(dst.Heap(), value, format))
		}
	}
}
