package parquet

import (
	pq "github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// Output is a column to be written. If it NeedsSurvey, Survey must see all its
// values, and then Settle fixes how they are written.
type Output struct {
	Name string
	// Type is that in which its values must come. It is text if Parquet has no
	// equal of the column's type or, after Settle, of one of its values.
	Type types.T
	// Misfit is the first such value, as text.
	Misfit string

	encoding encoding // of a scalar, or of an array's elements
	// These are the most digits that a numeric has needed so far.
	wholeDigits, scale int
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
		}
	default:
		o.useText()
	}
	return o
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
func (o *Output) Decimal() (precision, scale int) { return max(o.wholeDigits+o.scale, 1), o.scale }

// NeedsSurvey reports whether it depends on the values how they are written.
func (o *Output) NeedsSurvey() bool {
	return o.encoding.holds != nil || o.isNumeric() || o.Type.IsArray()
}

// Survey looks at some of the column's values.
func (o *Output) Survey(v *vector.Vector) {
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
	isList := len(array.Dims) == 0 || len(array.Dims) == 1 && array.Dims[0].Lower == 1
	if !isList {
		return false
	}
	for _, element := range array.Elems {
		if !element.Null && !o.admitScalar(element) {
			return false
		}
	}
	return true
}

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

func (o *Output) node() pq.Node {
	if o.Type.IsArray() {
		return pq.Optional(pq.List(pq.Optional(o.encoding.node)))
	}
	return pq.Optional(o.encoding.node)
}

// appendValue appends a value of the column at an index, with the levels that field.go explains.
func (o *Output) appendValue(row pq.Row, index int, value types.Value) pq.Row {
	const nullLevel, presentLevel, nullElementLevel, elementLevel = 0, 1, 2, 3
	switch {
	case value.Null:
		return append(row, pq.NullValue().Level(0, nullLevel, index))
	case !o.Type.IsArray():
		return append(row, o.encoding.write(value).Level(0, presentLevel, index))
	}
	elements := types.DecodeArray(value.Bytes, o.Type.Elem).Elems
	if len(elements) == 0 {
		return append(row, pq.NullValue().Level(0, presentLevel, index))
	}
	for i, element := range elements {
		repetition := min(i, 1)
		if element.Null {
			row = append(row, pq.NullValue().Level(repetition, nullElementLevel, index))
		} else {
			row = append(row, o.encoding.write(element).Level(repetition, elementLevel, index))
		}
	}
	return row
}
