package system

import (
	"reflect"
	"strconv"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

// when returns text if a condition holds.
func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// row is a row of a system catalog, by column name. A column that it leaves out
// is NULL if it may be, and otherwise zero, false or empty.
type row map[string]any

func (l *lister) add(r row) {
	used := 0
	for i, c := range l.columns {
		given, ok := r[c.Name]
		used += vector.Bit(ok)
		v := valueOf(reflect.ValueOf(given), c.Type)
		if v.Null && c.NotNull {
			v = types.Value{}
			if c.Type.IsArray() {
				v = types.ArrayValue(c.Type.Element())
			}
		}
		l.batch.Columns[i].AppendValue(v)
	}
	l.batch.Rows++
	if used != len(r) {
		panic(pgerr.Internal("a system catalog's row names a column that it lacks: %v", r))
	}
}

// valueOf converts a Go value to one of type t. A nil slice or pointer, and the zero time, are NULL.
func valueOf(v reflect.Value, t types.T) types.Value {
	switch {
	case !v.IsValid(), (v.Kind() == reflect.Slice || v.Kind() == reflect.Pointer || v.Kind() == reflect.Struct) && v.IsZero():
		return types.Null
	case v.Kind() == reflect.Pointer:
		return valueOf(v.Elem(), t)
	case v.Kind() == reflect.Struct:
		return types.IntValue(datetime.FromTime(v.Interface().(time.Time)))
	case v.Type() == reflect.TypeFor[time.Duration]():
		return types.Value{Bytes: datetime.Interval{Micros: time.Duration(v.Int()).Microseconds()}.Append(nil)}
	case v.Kind() == reflect.Slice:
		elements, words := make([]types.Value, v.Len()), make([]int64, v.Len())
		for i := range elements {
			elements[i] = valueOf(v.Index(i), t.Element())
			words[i] = elements[i].Word
		}
		if t.Elem.Array != t.Def {
			return types.VectorValue(words...)
		}
		return types.ArrayValue(t.Element(), elements...)
	case v.Kind() == reflect.String:
		return types.TextValue(v.String())
	case v.Kind() == reflect.Bool:
		return types.BoolValue(v.Bool())
	case t.Is(types.Float8):
		return types.FloatValue(v.Convert(reflect.TypeFor[float64]()).Float())
	case t.Is(types.Numeric):
		return pgerr.Must(t.Parse(nil, strconv.AppendInt(nil, v.Int(), 10), nil))
	case t.Rep == types.RepFloat:
		return types.FloatValue(float64(v.Convert(reflect.TypeFor[float32]()).Interface().(float32)))
	}
	return types.IntValue(v.Convert(reflect.TypeFor[int64]()).Int())
}

// orNull returns nil, for NULL, in place of a zero value.
func orNull[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// pick is a conditional expression, for the cells of rows.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
