package builtin

import (
	"math"

	"github.com/gpgo/gpgo/internal/libm"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// floatFunction computes a whole slice at once. Only the results that are zero or not
// finite can stand for an error, so only those go through explain, which may raise one.
func floatFunction(apply func(dst, x []float64), explain func(x, result float64) float64, traits ...kernel.Trait) overload {
	return floatKernel(unaryFloat, traits, func(dst []float64, args []*vector.Vector) {
		x := args[0].Floats()
		apply(dst, x)
		for i, result := range dst {
			if result == 0 || !isFinite(result) {
				dst[i] = explain(x[i], result)
			}
		}
	})
}

// floatFunction2 is floatFunction for two arguments.
func floatFunction2(f libm.Binary, explain func(x, y, result float64) float64) overload {
	return floatKernel(binaryFloat, nil, func(dst []float64, args []*vector.Vector) {
		x, y := args[0].Floats(), args[1].Floats()
		f.Apply(dst, x, y)
		for i, result := range dst {
			if result == 0 || !isFinite(result) {
				dst[i] = explain(x[i], y[i], result)
			}
		}
	})
}

func floatKernel(signature string, traits []kernel.Trait, compute func(dst []float64, args []*vector.Vector)) overload {
	o := kernel.Declare(signature, traits...)
	o.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) (err error) {
		defer pgerr.Catch(&err)
		out.Reset(vector.Word, c.Rows)
		compute(out.Floats(), args)
		return nil
	}
	return o
}

// everywhereDefined is floatFunction for one that no argument makes fail.
func everywhereDefined(f libm.Unary) overload {
	return floatFunction(f.Apply, func(_, result float64) float64 { return result }, infallible)
}

// inDomain refuses a NaN that the argument does not explain.
func inDomain(x, result float64) float64 {
	if math.IsNaN(result) && !math.IsNaN(x) {
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "input is out of range"))
	}
	return result
}

var squareRoot = floatFunction(func(dst, x []float64) {
	for i := range dst {
		dst[i] = math.Sqrt(x[i])
	}
}, func(x, result float64) float64 {
	if x < 0 {
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "cannot take square root of a negative number"))
	}
	return result
})

var exponential = floatFunction(libm.Exp.Apply, func(x, result float64) float64 { return checkFloat(result, !isFinite(x), !isFinite(x)) })

var floatPower = floatFunction2(libm.Pow, func(x, y, result float64) float64 {
	switch {
	case x == 0 && y < 0:
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "zero raised to a negative power is undefined"))
	case x < 0 && math.Floor(y) != y && !math.IsNaN(y):
		panic(pgerr.New(pgerr.InvalidArgumentForPowerFunction, "a negative number raised to a non-integer power yields a complex result"))
	}
	special := !isFinite(x) || !isFinite(y)
	return checkFloat(result, special, special || x == 0)
})

func logarithm(log libm.Unary) overload {
	return floatFunction(log.Apply, func(x, result float64) float64 {
		switch {
		case x == 0:
			panic(pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of zero"))
		case x < 0:
			panic(pgerr.New(pgerr.InvalidArgumentForLogarithm, "cannot take logarithm of a negative number"))
		}
		return result
	})
}
