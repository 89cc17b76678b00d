package builtin

import (
	"math/rand/v2"
	"slices"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("Arrays",
		fn("trim_array", "Removes the last n elements.", "trim_array(ARRAY[1, 2, 3], 2)", "{1}",
			kernel.F2("anyarray, int4 -> anyarray", func(a array, n int64) array {
				items := splitItems(a)
				if n < 0 || int(n) > len(items) {
					panic(pgerr.New(pgerr.ArraySubscriptError, "number of elements to trim must be between 0 and %d", len(items)))
				}
				return joinItems(a, 1, items[:len(items)-int(n)])
			})),
		fn("array_reverse", "Reverses the first dimension.", "array_reverse(ARRAY[1, 2, 3])", "{3,2,1}",
			kernel.F1("anyarray -> anyarray", func(a array) array { return reorder(a, slices.Reverse) })),
		fn("array_sort", "Sorts the first dimension.", "array_sort(ARRAY[2, NULL, 1], true)", "{NULL,2,1}",
			ordering(kernel.F2("anyarray, descending bool = false -> anyarray", sortArray)),
			ordering(kernel.F2("anyarray, descending bool, nulls_first bool -> anyarray", sortArray))),
		fn("array_shuffle", "Shuffles the first dimension.", "array_shuffle(ARRAY[1, 2]) @> ARRAY[1, 2]", "t",
			kernel.F1("anyarray -> anyarray", func(a array) array { return reorder(a, shuffle) }, seedable)),
		fn("array_sample", "Some items of the first dimension, chosen at random.", "array_sample(ARRAY[7, 7, 7], 2)", "{7,7}",
			kernel.F2("anyarray, int4 -> anyarray", func(a array, n int64) array {
				items := splitItems(a)
				if shuffle(items); n < 0 || int(n) > len(items) {
					panic(invalidParameter("sample size must be between 0 and %d", len(items)))
				}
				return joinItems(a, 1, items[:n])
			}, seedable)),
	)
}

// splitItems cuts an array along its first dimension.
func splitItems(a array) [][]value {
	if len(a.Elems) == 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(a.Elems, len(a.Elems)/a.Dims[0].Len))
}

func joinItems(a array, lower int, items [][]value) array {
	if len(items) == 0 {
		return array{}
	}
	a.Dims[0] = types.Dim{Len: len(items), Lower: lower}
	return array{Dims: a.Dims, Elems: slices.Concat(items...)}
}

func reorder(a array, arrange func([][]value)) array {
	items := splitItems(a)
	if arrange(items); len(items) == 0 {
		return a
	}
	return joinItems(a, a.Dims[0].Lower, items)
}

func shuffle(items [][]value) {
	rand.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func sortArray(r *row, a array) array {
	descending, nullsFirst := r.Bool(1), r.Bool(len(r.Args)-1)
	return reorder(a, func(items [][]value) {
		slices.SortStableFunc(items, func(x, y []value) int {
			order := slices.CompareFunc(x, y, func(a, b value) int { return compareElements(r, a, b) })
			if byNull := len(a.Dims) == 1 && (x[0].Null || y[0].Null); byNull && nullsFirst || !byNull && descending {
				return -order
			}
			return order
		})
	})
}
