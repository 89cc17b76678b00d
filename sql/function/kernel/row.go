package kernel

import (
	"fmt"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/vector"
)

// Row is a call at one row of its arguments. An implementation may take it as a
// parameter, which stands for no SQL argument, to reach the session, the
// arguments' types or a variadic tail.
type Row struct {
	*function.Call
	args []*vector.Vector
	out  *vector.Vector
	i    int
	// arrays holds the arrays of this row. It is nil in an aggregate, whose state may keep them.
	arrays *types.ArrayBuffer
}

func newRow(c *function.Call, args []*vector.Vector, out *vector.Vector) *Row {
	both := &struct { // in one allocation
		row    Row
		arrays types.ArrayBuffer
	}{row: Row{Call: c, args: args, out: out}}
	both.row.arrays = &both.arrays
	return &both.row
}

// Arrays returns memory for arrays that last as long as the row.
func (r *Row) Arrays() *types.ArrayBuffer { return r.arrays }

// Format returns the session's settings.
func (r *Row) Format() *types.Format { return r.Env.Format() }

// IsNull reports whether argument k is NULL.
func (r *Row) IsNull(k int) bool { return r.args[k].IsNull(r.i) }

// IsConst reports whether argument k is known to be the same in all of the call's rows.
func (r *Row) IsConst(k int) bool { return r.args[k].Const }

// Value returns argument k.
func (r *Row) Value(k int) types.Value { return r.args[k].Value(r.i, nil) }

// AppendMember appends argument k as an element of an array.
func (r *Row) AppendMember(dst []byte, k int) []byte {
	return r.args[k].AppendMember(dst, r.i, r.Args[k].Def)
}

// AppendText appends the text of argument k, which is not NULL.
func (r *Row) AppendText(dst []byte, k int) []byte {
	return r.args[k].AppendText(dst, r.i, r.Args[k], r.Format())
}

// Int returns argument k, of a RepInt type.
func (r *Row) Int(k int) int64 { return r.args[k].Words[r.i] }

// Bool returns argument k, a boolean.
func (r *Row) Bool(k int) bool { return r.Int(k) != 0 }

// Float returns argument k, of a RepFloat type.
func (r *Row) Float(k int) float64 { return r.args[k].Floats()[r.i] }

// Bytes returns argument k, of a RepBytes type.
func (r *Row) Bytes(k int) []byte { return r.args[k].Bytes(r.i) }

// Text is Bytes as a string.
func (r *Row) Text(k int) string { return r.args[k].Text(r.i) }

// Number returns argument k, a numeric.
func (r *Row) Number(k int) decimal.Number { return NumberAt(r.args[k], r.i) }

// Interval returns argument k, an interval.
func (r *Row) Interval(k int) datetime.Interval { return datetime.DecodeInterval(r.Bytes(k)) }

// Array returns argument k, an array. NULL reads as empty.
func (r *Row) Array(k int) types.Array {
	if r.IsNull(k) {
		return types.Array{}
	}
	return r.arrays.Decode(r.Bytes(k), r.Args[k].Elem)
}

// NumberAt returns row i of a vector of numerics or integers.
func NumberAt(v *vector.Vector, i int) decimal.Number {
	if v.Kind != vector.Bytes {
		return decimal.New(v.Words[i], v.Scale)
	}
	return decimal.Decode(v.Bytes(i))
}

// Buf is the result vector's heap. An implementation that takes it as a
// parameter appends its result and returns it, which saves an allocation.
type Buf []byte

// Maybe is a result that may be NULL, as its zero value is.
type Maybe[T any] struct {
	value T
	valid bool
}

// If returns value if valid is set, and otherwise NULL.
func If[T any](value T, valid bool) Maybe[T] { return Maybe[T]{value, valid} }

// Get returns what If was given.
func (m Maybe[T]) Get() (_ T, valid bool) { return m.value, m.valid }

func (Maybe[T]) writer() any {
	write := writerOf[T]()
	return func(r *Row, m Maybe[T]) {
		if m.valid {
			write(r, m.value)
		} else {
			r.out.SetNull(r.i)
		}
	}
}

// reader returns how a parameter of type T is read, and the argument that it
// reads. It advances next past that argument.
func reader[T any](next *int) (read func(*Row, int) T, arg int) {
	var f any
	arg = *next
	*next++
	switch any(*new(T)).(type) {
	case *Row:
		f, *next = func(r *Row, _ int) *Row { return r }, arg
	case Buf:
		f, *next = func(r *Row, _ int) Buf { return r.out.Heap() }, arg
	case int64:
		f = (*Row).Int
	case bool:
		f = (*Row).Bool
	case float64:
		f = (*Row).Float
	case string:
		f = (*Row).Text
	case []byte:
		f = (*Row).Bytes
	case decimal.Number:
		f = (*Row).Number
	case datetime.Interval:
		f = (*Row).Interval
	case datetime.ZonedTime:
		f = func(r *Row, k int) datetime.ZonedTime { return datetime.DecodeZonedTime(r.Bytes(k)) }
	case jsondoc.Doc:
		f = func(r *Row, k int) jsondoc.Doc { return jsondoc.Of(r.Bytes(k)) }
	case types.Array:
		f = (*Row).Array
	case types.Value:
		f = (*Row).Value
	default:
		panic(fmt.Sprintf("kernel: cannot pass a %T", *new(T)))
	}
	return f.(func(*Row, int) T), arg
}

func writerOf[T any]() func(*Row, T) {
	var f any
	switch zero := any(*new(T)).(type) {
	case int64:
		f = func(r *Row, n int64) { r.out.Words[r.i] = n }
	case int:
		f = func(r *Row, n int) { r.out.Words[r.i] = int64(n) }
	case bool:
		f = func(r *Row, b bool) { r.out.Words[r.i] = int64(vector.Bit(b)) }
	case float64:
		f = func(r *Row, x float64) { r.out.Floats()[r.i] = x }
	case Buf:
		f = (*Row).setAppended
	case string:
		f = func(r *Row, s string) { r.setAppended(append(r.out.Heap(), s...)) }
	case []byte:
		f = func(r *Row, b []byte) { r.setAppended(append(r.out.Heap(), b...)) }
	case decimal.Number:
		f = func(r *Row, n decimal.Number) { SetNumber(r.out, r.i, n) }
	case datetime.Interval:
		f = func(r *Row, v datetime.Interval) { r.setAppended(v.Append(r.out.Heap())) }
	case datetime.ZonedTime:
		f = func(r *Row, t datetime.ZonedTime) { r.setAppended(t.Append(r.out.Heap())) }
	case jsondoc.Doc:
		f = (*Row).setDoc
	case types.Array:
		f = func(r *Row, a types.Array) { r.setAppended(types.AppendArray(r.out.Heap(), r.Result.Elem, a)) }
	case types.Value:
		f = (*Row).setValue
	case interface{ writer() any }:
		f = zero.writer()
	default:
		panic(fmt.Sprintf("kernel: cannot return a %T", zero))
	}
	return f.(func(*Row, T))
}

// CheckSize fails if a value cannot be that long.
func CheckSize(bytes int64) {
	if bytes > vector.MaxBytes {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "requested length too large"))
	}
}

func (r *Row) setAppended(grown Buf) {
	if len(grown) > vector.MaxBytes {
		CheckSize(int64(len(grown) - len(r.out.Heap())))
		panic(pgerr.New(pgerr.OutOfMemory, "out of memory").Detail("The results of one function for one batch of rows exceed 1 GB."))
	}
	r.out.SetAppended(r.i, grown)
}

// setDoc makes a missing document NULL, and one of type jsonb canonical.
func (r *Row) setDoc(d jsondoc.Doc) {
	switch {
	case d == "":
		r.out.SetNull(r.i)
	case r.Result.Is(types.JSONB):
		r.setAppended(d.AppendCanonical(r.out.Heap()))
	default:
		r.setAppended(append(r.out.Heap(), d...))
	}
}

func (r *Row) setValue(v types.Value) {
	switch {
	case v.Null:
		r.out.SetNull(r.i)
	case r.out.Kind == vector.Word:
		r.out.Words[r.i] = v.Word
	case r.out.Kind == vector.Scaled:
		SetNumber(r.out, r.i, decimal.Decode(v.Bytes))
	default:
		r.setAppended(append(r.out.Heap(), v.Bytes...))
	}
}

// SetNumber sets row i of a numeric vector that is filled in order. The vector
// stays scaled while its rows allow.
func SetNumber(out *vector.Vector, i int, n decimal.Number) {
	if out.Kind == vector.Scaled {
		if coef, ok := n.Coefficient(); ok && (n.Scale() == out.Scale || i == 0) {
			out.Words[i], out.Scale = coef, n.Scale()
			return
		}
		rows := out.Len()
		out.Words = out.Words[:i]
		out.Flatten()
		out.Words = out.Words[:rows]
	}
	out.SetAppended(i, n.Append(out.Heap()))
}

// Memo returns compile(key). The call remembers the last one, and some hundreds of short ones, as a join with a table of patterns has.
func Memo[T any](c *function.Call, key string, compile func(key string) T) T {
	const mostKeys, longestKey = 256, 256
	type memo struct {
		key     string
		value   T
		earlier map[string]T
	}
	m, ok := c.State.(*memo)
	if ok && m.key == key {
		return m.value
	}
	if !ok {
		m = new(memo)
	} else if value, found := m.earlier[key]; found {
		return value
	}
	key = string([]byte(key)) // the argument lasts only for its batch
	value := compile(key)
	if ok && len(m.key) <= longestKey {
		if len(m.earlier) == mostKeys {
			for arbitrary := range m.earlier {
				delete(m.earlier, arbitrary)
				break
			}
		}
		lazymap.Set(&m.earlier, m.key, m.value)
	}
	m.key, m.value, c.State = key, value, m
	return value
}
