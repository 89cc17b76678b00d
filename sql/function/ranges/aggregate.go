package ranges

import (
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	const rows = "(r) FROM (VALUES (int4range(1, 5)), (int4range(3, 9))) t(r)"
	kernel.Register("Aggregates",
		fn("range_agg", "The union of ranges or multiranges.", "range_agg"+rows, "{[1,9)}",
			kernel.ForTypes(both, "T -> anymultirange", fold((*accumulated).unite))...),
		fn("range_intersect_agg", "What all ranges or multiranges share.", "range_intersect_agg"+rows, "[3,5)",
			kernel.ForTypes(both, "T -> T", fold((*accumulated).intersect))...),
	)
}

// accumulated is encoded ranges, which may overlap.
type accumulated struct {
	encoded []byte
	seen    bool
	// merged is the length of encoded when its ranges were last merged.
	merged int
}

func (a *accumulated) set(t types.T) set { return t.MergeRanges(t.Ranges(nil, a.encoded)) }

func (a *accumulated) unite(t types.T, encoded []byte) {
	const slack = 1024
	a.encoded = append(a.encoded, encoded...)
	if len(a.encoded) > 2*a.merged+slack {
		a.encoded = t.AppendRanges(nil, a.set(t))
		a.merged = len(a.encoded)
	}
}

func (a *accumulated) intersect(t types.T, encoded []byte) {
	s := t.Ranges(nil, encoded)
	if a.seen {
		s = algebra{t.Def}.intersection(t.Ranges(nil, a.encoded), s)
	}
	a.encoded = t.AppendRanges(nil, s)
}

func fold(step func(*accumulated, types.T, []byte)) func(signature string) function.Overload {
	// A saved state is empty if it has seen no rows, and otherwise a byte and then its ranges.
	f := kernel.Fold[accumulated]{
		Add: func(a *accumulated, r *kernel.Row) {
			step(a, r.Result, r.Bytes(0))
			a.seen = true
		},
		Final: func(a *accumulated, c *function.Call) types.Value {
			return types.Value{Bytes: appendSet(nil, c.Result, a.set(c.Result)), Null: !a.seen}
		},
		Save: func(dst []byte, a *accumulated) []byte {
			if !a.seen {
				return dst
			}
			return append(append(dst, 1), a.encoded...)
		},
		Merge: func(a *accumulated, saved []byte, c *function.Call) {
			if len(saved) > 0 {
				step(a, c.Result, saved[1:])
				a.seen = true
			}
		},
		Size:              func(a *accumulated) int { return cap(a.encoded) },
		IgnoresDuplicates: true,
	}
	return func(signature string) function.Overload { return f.Overload(signature) }
}
