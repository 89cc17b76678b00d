package kernel

import (
	"slices"
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// F1 lifts a function of one parameter.
func F1[A, R any](signature string, fn func(A) R, traits ...Trait) function.Overload {
	var next int
	a, i := reader[A](&next)
	o := lift(Declare(signature, traits...), func(r *Row) R { return fn(a(r, i)) })
	if isWord[A]() && isWord[R]() {
		o.Kernel = wordKernel(o.Result, func(out *vector.Vector, args []*vector.Vector) {
			dst := wordsAs[R](out)
			for i, x := range wordsAs[A](args[0])[:len(dst)] {
				dst[i] = fn(x)
			}
		})
	}
	return o
}

// F2 lifts a function of two parameters.
func F2[A, B, R any](signature string, fn func(A, B) R, traits ...Trait) function.Overload {
	var next int
	a, i := reader[A](&next)
	b, j := reader[B](&next)
	o := lift(Declare(signature, traits...), func(r *Row) R { return fn(a(r, i), b(r, j)) })
	if isWord[A]() && isWord[B]() && isWord[R]() {
		o.Kernel = wordKernel(o.Result, func(out *vector.Vector, args []*vector.Vector) {
			dst := wordsAs[R](out)
			x, y := wordsAs[A](args[0])[:len(dst)], wordsAs[B](args[1])[:len(dst)]
			for i := range dst {
				dst[i] = fn(x[i], y[i])
			}
		})
	}
	return o
}

// F3 lifts a function of three parameters.
func F3[A, B, C, R any](signature string, fn func(A, B, C) R, traits ...Trait) function.Overload {
	var next int
	a, i := reader[A](&next)
	b, j := reader[B](&next)
	c, k := reader[C](&next)
	return lift(Declare(signature, traits...), func(r *Row) R { return fn(a(r, i), b(r, j), c(r, k)) })
}

// F4 lifts a function of four parameters.
func F4[A, B, C, D, R any](signature string, fn func(A, B, C, D) R, traits ...Trait) function.Overload {
	var next int
	a, i := reader[A](&next)
	b, j := reader[B](&next)
	c, k := reader[C](&next)
	d, l := reader[D](&next)
	return lift(Declare(signature, traits...), func(r *Row) R { return fn(a(r, i), b(r, j), c(r, k), d(r, l)) })
}

// F5 lifts a function of five parameters.
func F5[A, B, C, D, E, R any](signature string, fn func(A, B, C, D, E) R, traits ...Trait) function.Overload {
	var next int
	a, i := reader[A](&next)
	b, j := reader[B](&next)
	c, k := reader[C](&next)
	d, l := reader[D](&next)
	e, m := reader[E](&next)
	return lift(Declare(signature, traits...), func(r *Row) R { return fn(a(r, i), b(r, j), c(r, k), d(r, l), e(r, m)) })
}

// lift gives o the loop over its rows. Integer results are checked against the
// range of their SQL type, so an implementation can compute in int64.
func lift[R any](o function.Overload, compute func(*Row) R) function.Overload {
	if start, ok := any(compute).(func(*Row) Set); ok {
		o.Rows = func(c *function.Call) function.RowGenerator {
			return &generator{row: Row{Call: c, arrays: new(types.ArrayBuffer)}, start: start}
		}
		return o
	}
	write := writerOf[R]()
	o.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
		defer pgerr.Catch(&err)
		out.Reset(vector.KindOf(c.Result), c.Rows)
		r := newRow(c, args, out)
		mask := interruptMask(args)
		for ; r.i < c.Rows; r.i++ {
			if r.i&mask == 0 {
				pgerr.CheckInterrupt(c.Ctx)
			}
			r.arrays.Reset()
			write(r, compute(r))
			if err := c.CheckWidth(r.i+1, len(out.Heap())); err != nil {
				return err
			}
		}
		return checkRange(out, o.Result)
	}
	return o
}

// interruptMask has the bits that are clear in the rows before which a loop asks whether to stop.
// Asking costs as much as a cheap function, so it is every eighth row unless a value may be huge.
func interruptMask(args []*vector.Vector) int {
	if slices.ContainsFunc(args, mayHaveHugeValue) {
		return 0
	}
	return 7
}

func mayHaveHugeValue(v *vector.Vector) bool {
	const hugeBytes = 1 << 20
	if len(v.Heap()) < hugeBytes {
		return false
	}
	var refs int64
	for _, ref := range v.Words {
		refs |= ref
	}
	return refs&vector.MaxBytes >= hugeBytes
}

// isWord reports whether a vector's words are values of type T as they stand.
func isWord[T any]() bool {
	switch any(*new(T)).(type) {
	case int64, float64:
		return true
	}
	return false
}

// wordsAs returns a vector's words as a type that isWord accepts.
func wordsAs[T any](v *vector.Vector) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words))
}

// wordKernel is for a function from words to a word, whose loop needs no Row.
func wordKernel(result types.T, loop func(out *vector.Vector, args []*vector.Vector)) function.Kernel {
	return func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
		defer pgerr.Catch(&err)
		out.Reset(vector.KindOf(c.Result), c.Rows)
		loop(out, args)
		return checkRange(out, result)
	}
}

// Words2 is F2 for a function that a routine may also call on single words.
func Words2(signature string, fn func(a, b int64) int64, traits ...Trait) function.Overload {
	o := F2(signature, fn, traits...)
	o.OnWords = fn
	return o
}

func checkRange(out *vector.Vector, t types.T) error {
	if !t.Is(types.Int2) && !t.Is(types.Int4) {
		return nil
	}
	limit := int64(1) << (8*t.Len - 1)
	if lo, hi := out.WordRange(); lo < -limit || hi >= limit {
		return OutOfRange(t)
	}
	return nil
}

// OutOfRange is the error for a number that its type cannot hold.
func OutOfRange(t types.T) *pgerr.Error {
	return pgerr.New(pgerr.NumericValueOutOfRange, "%s out of range", t.SQLName)
}

// Shortcut is a whole-slice loop for the common case. It reports false to leave
// the batch to the general implementation, which also raises any error.
type Shortcut func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool

// Quick returns o with a shortcut, if there is one.
func Quick(shortcut Shortcut, o function.Overload) function.Overload {
	if shortcut == nil {
		return o
	}
	general := o.Kernel
	o.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
		defer pgerr.Catch(&err)
		if c.Rows == 0 || !shortcut(c, out, args) {
			return general(c, out, args)
		}
		return nil
	}
	return o
}

// Part lifts a function that returns a slice of its first argument, or nil. The
// result borrows the argument's heap, so nothing is copied.
func Part(signature string, fn func(r *Row, whole []byte) []byte, traits ...Trait) function.Overload {
	o := Declare(signature, traits...)
	o.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
		defer pgerr.Catch(&err)
		heap := args[0].Heap()
		out.Reset(vector.Bytes, c.Rows)
		out.Borrow(heap)
		mask := interruptMask(args)
		for r := (&Row{Call: c, args: args}); r.i < c.Rows; r.i++ {
			if r.i&mask == 0 {
				pgerr.CheckInterrupt(c.Ctx)
			}
			out.Words[r.i] = 0
			if part := fn(r, r.Bytes(0)); len(part) > 0 {
				offset := uintptr(unsafe.Pointer(&part[0])) - uintptr(unsafe.Pointer(&heap[0]))
				out.Words[r.i] = vector.Ref(int(offset), len(part))
			}
		}
		return nil
	}
	return o
}
