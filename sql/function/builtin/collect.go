package builtin

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// These aggregates keep all of their rows.
func init() {
	const byX = " WITHIN GROUP (ORDER BY x)" + oneToFour
	register("Aggregates",
		fn("string_agg", "Joins the values, with a delimiter before each but the first.", "string_agg(x::text, ',' ORDER BY x DESC)"+oneToFour, "4,3,2,1",
			stringAggregate.Overload("text, text -> text", calledOnNull, infallible), stringAggregate.Overload("bytea, bytea -> bytea", calledOnNull, infallible)),
		fn("array_agg", "The values as an array, which has one more dimension if they are arrays.", "array_agg(x ORDER BY x)"+oneToFour, "{1,2,3,4}",
			arrayAggregate.Overload("anynonarray -> anyarray", calledOnNull, infallible), arrayAggregate.Overload("anyarray -> anyarray", calledOnNull)),
		fn("mode", "The most frequent value, or the first of several.", "mode()"+byX, "1", mode()),
		fn("percentile_disc", "The first value at or past a fraction of the rows, or one for each fraction.", "percentile_disc(0.5)"+byX, "2",
			percentile("float8, anyelement -> anyelement", discrete), percentile("float8[], anyelement -> anyarray", discrete)),
		fn("percentile_cont", "The value at a fraction of the rows, interpolated, or one for each fraction.", "percentile_cont(0.5)"+byX, "2.5",
			percentile("float8, float8 -> float8", continuous), percentile("float8[], float8 -> float8[]", continuous),
			percentile("float8, interval -> interval", continuous), percentile("float8[], interval -> interval[]", continuous),
			percentile("float8, timestamp -> timestamp", continuous), percentile("float8[], timestamp -> timestamp[]", continuous),
			percentile("float8, timestamptz -> timestamptz", continuous), percentile("float8[], timestamptz -> timestamptz[]", continuous)),
	)
}

var stringAggregate = kernel.Fold[kept]{
	Add: func(k *kept, r *row) {
		if r.IsNull(0) {
			return
		}
		if k.seen && !r.IsNull(1) {
			k.Bytes = append(k.Bytes, r.Bytes(1)...)
		}
		k.Bytes, k.seen = append(k.Bytes, r.Bytes(0)...), true
		kernel.CheckSize(int64(len(k.Bytes)))
	},
	Final: (*kept).result, Size: (*kept).size, OrderMatters: true,
}

// members is values in the encoding of an array's.
type members struct {
	encoded []byte
	count   int
}

var arrayAggregate = kernel.Fold[members]{
	Add: func(m *members, r *row) {
		m.encoded, m.count = r.AppendMember(m.encoded, 0), m.count+1
		kernel.CheckSize(int64(len(m.encoded)))
	},
	Final: func(m *members, c *function.Call) value {
		if m.count == 0 {
			return types.Null
		}
		list := append(types.AppendDims(nil, types.Dim{Len: m.count, Lower: 1}), m.encoded...)
		if t := c.Args[0]; t.IsArray() {
			list = types.AppendArray(nil, t.Elem, stack(types.DecodeArray(list, t.Def).Elems, t.Elem))
		}
		return value{Bytes: list}
	},
	Size: func(m *members) int { return cap(m.encoded) }, OrderMatters: true,
}

// stack makes encoded arrays of one shape the items of another.
func stack(arrays []value, elem *types.Def) (stacked array) {
	for i, v := range arrays {
		if v.Null {
			panic(pgerr.New(pgerr.NullValueNotAllowed, "cannot accumulate null arrays"))
		}
		switch a := types.DecodeArray(v.Bytes, elem); {
		case i == 0 && len(a.Elems) == 0:
			panic(subscriptError("cannot accumulate empty arrays"))
		case i == 0:
			stacked = array{Dims: slices.Insert(a.Dims, 0, types.Dim{Len: len(arrays), Lower: 1}), Elems: a.Elems}
		case !slices.Equal(a.Dims, stacked.Dims[1:]):
			panic(subscriptError("cannot accumulate arrays of different dimensionality"))
		default:
			stacked.Elems = append(stacked.Elems, a.Elems...)
		}
	}
	pgerr.Check(types.CheckDims(stacked.Dims))
	return stacked
}
