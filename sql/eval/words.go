package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// WordFunc computes an expression for one row without the cost of vectors. It reports false at a NULL
// or a result out of range, and leaves that row to the expression's Expr. It fails as a kernel's function does, by panicking.
type WordFunc func() (word int64, ok bool)

// CompileWords returns the WordFunc of an expression over the one row of the given vectors, or nil.
// It takes integers and the like under arithmetic, comparisons and logic, which is most of what a routine's loops compute.
func CompileWords(e logical.Expr, input []logical.ColumnID, row []*vector.Vector) WordFunc {
	if e.Type().Rep != types.RepInt {
		return nil
	}
	var args []WordFunc
	for _, operand := range e.Operands() {
		arg := CompileWords(operand, input, row)
		if arg == nil {
			return nil
		}
		args = append(args, arg)
	}
	switch e := e.(type) {
	case *logical.Const:
		return func() (int64, bool) { return e.Value.Word, !e.Value.Null }
	case *logical.Column:
		if at := slices.Index(input, e.ID); at >= 0 {
			v := row[at]
			return func() (int64, bool) { return v.Words[0], !v.IsNull(0) }
		}
	case *logical.Cast:
		if e.Fn == nil {
			return args[0]
		}
	case *logical.Call:
		if e.Fn.OnWords != nil {
			return callOnWords(e.Fn.OnWords, args[0], args[1], e.T)
		}
	case *logical.Compare:
		return compareWords(e.Op, args[0], args[1])
	case *logical.And:
		return junctionOfWords(args, 0)
	case *logical.Or:
		return junctionOfWords(args, 1)
	}
	return nil
}

func callOnWords(fn func(a, b int64) int64, left, right WordFunc, result types.T) WordFunc {
	most := int64(math.MaxInt64)
	if result.Is(types.Int2) || result.Is(types.Int4) {
		most = 1<<(8*result.Len-1) - 1
	}
	return func() (int64, bool) {
		a, ok := left()
		if !ok {
			return 0, false
		}
		b, ok := right()
		if !ok {
			return 0, false
		}
		word := fn(a, b)
		return word, -most-1 <= word && word <= most
	}
}

func compareWords(op function.Comparison, left, right WordFunc) WordFunc {
	var outcome [3]int64 // for a left side that is less, equal and greater
	for i := range outcome {
		outcome[i] = types.BoolValue(op.Holds(i - 1)).Word
	}
	return func() (int64, bool) {
		a, aOK := left()
		b, bOK := right()
		return outcome[cmp.Compare(a, b)+1], aOK && bOK
	}
}

// junctionOfWords stops at the first operand that decides the result.
func junctionOfWords(args []WordFunc, decisive int64) WordFunc {
	return func() (int64, bool) {
		for _, arg := range args {
			if word, ok := arg(); !ok || word == decisive {
				return word, ok
			}
		}
		return 1 - decisive, true
	}
}
