package modify

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/executor/sorter"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// pick returns the given elements of a list.
func pick[T any, I int | int32](list []T, places []I) []T {
	picked := make([]T, len(places))
	for i, at := range places {
		picked[i] = list[at]
	}
	return picked
}

// where returns the numbers below n that pass a test. It is never nil, which would mean all rows.
func where(n int, test func(int) bool) []int32 {
	rows := []int32{}
	for i := range n {
		if test(i) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// gather returns the given rows of b, lasting as long as b does.
func gather(b *vector.Batch, rows []int32) *vector.Batch {
	if b.Rows == 1 && len(rows) == 1 {
		return b
	}
	out := vector.NewBatch(len(b.Columns))
	out.Gather(b, rows)
	return out
}

// copyOf returns a lasting copy of the given rows of some vectors.
func copyOf(columns []*vector.Vector, rows []int32) *vector.Batch {
	out := vector.NewBatch(len(columns))
	out.Append(&vector.Batch{Columns: columns}, rows)
	return out
}

// project returns the given columns of b.
func project(b *vector.Batch, columns []int) *vector.Batch {
	return &vector.Batch{Rows: b.Rows, Columns: pick(b.Columns, columns)}
}

// beside returns the columns of batches that have the same rows.
func beside(batches ...*vector.Batch) *vector.Batch {
	all := &vector.Batch{Rows: batches[0].Rows}
	for _, b := range batches {
		all.Columns = append(all.Columns, b.Columns...)
	}
	return all
}

func evalAll(exprs []*eval.Expr, b *vector.Batch) (_ *vector.Batch, err error) {
	values := &vector.Batch{Rows: b.Rows, Columns: make([]*vector.Vector, len(exprs))}
	for i, e := range exprs {
		if values.Columns[i], err = e.Eval(b); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// differing returns the rows in which two batches are not identical in the given columns.
func differing(a, b *vector.Batch, columns []int) []int32 {
	var bufA, bufB [16]byte
	return where(a.Rows, func(i int) bool {
		return slices.ContainsFunc(columns, func(c int) bool {
			return !a.Columns[c].Value(i, bufA[:0]).Identical(b.Columns[c].Value(i, bufB[:0]))
		})
	})
}

// describe prints a row of values for a message, cutting each at limit bytes if that is positive.
func describe(f *types.Format, ts []types.T, values []*vector.Vector, row, limit int) string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		text := []byte("null")
		if v := values[i].Value(row, nil); !v.Null {
			text = t.Print(nil, v, f)
		}
		if end := limit; limit > 0 && len(text) > limit {
			for !utf8.RuneStart(text[end]) {
				end--
			}
			text = append(bytes.Clone(text[:end]), "..."...)
		}
		texts[i] = string(text)
	}
	return strings.Join(texts, ", ")
}

// assignment is a compiled logical.Assignment.
type assignment struct {
	where  *eval.Expr
	shared []*eval.Expr
	values []*eval.Expr
}

func compileAssignment(c *eval.Context, a *logical.Assignment) *assignment {
	compiled := &assignment{
		shared: eval.CompileAll(c, a.Shared, a.Reads),
		values: eval.CompileAll(c, a.Values, slices.Concat(a.Reads, a.SharedIDs)),
	}
	if a.Where != nil {
		compiled.where = eval.Compile(c, a.Where, a.Reads)
	}
	return compiled
}

// apply returns the rows that change, and their new values.
func (a *assignment) apply(reads *vector.Batch) (rows []int32, values *vector.Batch, err error) {
	if a.where == nil {
		rows = vector.Sequence(nil, reads.Rows)
	} else if rows, err = a.where.Select(reads); err != nil {
		return nil, nil, err
	}
	if len(rows) == 0 {
		return nil, nil, nil
	}
	changing := gather(reads, rows)
	shared, err := evalAll(a.shared, changing)
	if err != nil {
		return nil, nil, err
	}
	values, err = evalAll(a.values, beside(changing, shared))
	return rows, values, err
}

// orderOf returns the places of a list's elements in rising order, ties as they came.
func orderOf[T int32 | int64](list []T) []int32 {
	if slices.IsSorted(list) {
		return vector.Sequence(nil, len(list))
	}
	key := &vector.Vector{Words: make([]int64, len(list))}
	for i, x := range list {
		key.Words[i] = int64(x)
	}
	order, _ := sorter.Order(context.Background(), []*vector.Vector{key}, nil, make([]logical.SortKey, 1)) // only cancelling fails it
	return order
}
