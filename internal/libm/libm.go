// Package libm calls the C library's mathematics, a slice at a time.
//
// Package math is often wrong in the last bit, which shows, since floats print in
// full. PostgreSQL calls the C library, so this gives its digits on the same system.
//
// This package is part of the engine's inside and has no stable API.
package libm

/*
#cgo LDFLAGS: -lm
#cgo noescape apply
#cgo nocallback apply
#cgo noescape apply2
#cgo nocallback apply2
#include <math.h>
#include <stddef.h>

typedef double (*unary)(double);
typedef double (*binary)(double, double);

// Naming a function from Go would redeclare it.
#define ADDRESS(type, f) static type f##_address(void) { return f; }
ADDRESS(unary, exp) ADDRESS(unary, log) ADDRESS(unary, log10) ADDRESS(unary, cbrt) ADDRESS(unary, erf) ADDRESS(unary, erfc)
ADDRESS(unary, sin) ADDRESS(unary, cos) ADDRESS(unary, tan) ADDRESS(unary, asin) ADDRESS(unary, acos) ADDRESS(unary, atan)
ADDRESS(unary, sinh) ADDRESS(unary, cosh) ADDRESS(unary, tanh) ADDRESS(unary, asinh) ADDRESS(unary, acosh) ADDRESS(unary, atanh)
ADDRESS(binary, pow) ADDRESS(binary, atan2)

static void apply(unary f, double *dst, const double *x, size_t n) {
	for (size_t i = 0; i < n; i++) dst[i] = f(x[i]);
}

static void apply2(binary f, double *dst, const double *x, const double *y, size_t n) {
	for (size_t i = 0; i < n; i++) dst[i] = f(x[i], y[i]);
}
*/
import "C"

import "unsafe"

// Unary is a function of one float.
type Unary struct{ c C.unary }

// Binary is a function of two floats.
type Binary struct{ c C.binary }

// The functions, by their names in C.
var (
	Exp   = Unary{C.exp_address()}
	Log   = Unary{C.log_address()}
	Log10 = Unary{C.log10_address()}
	Cbrt  = Unary{C.cbrt_address()}
	Erf   = Unary{C.erf_address()}
	Erfc  = Unary{C.erfc_address()}
	Sin   = Unary{C.sin_address()}
	Cos   = Unary{C.cos_address()}
	Tan   = Unary{C.tan_address()}
	Asin  = Unary{C.asin_address()}
	Acos  = Unary{C.acos_address()}
	Atan  = Unary{C.atan_address()}
	Sinh  = Unary{C.sinh_address()}
	Cosh  = Unary{C.cosh_address()}
	Tanh  = Unary{C.tanh_address()}
	Asinh = Unary{C.asinh_address()}
	Acosh = Unary{C.acosh_address()}
	Atanh = Unary{C.atanh_address()}

	Pow   = Binary{C.pow_address()}
	Atan2 = Binary{C.atan2_address()}
)

func first(s []float64) *C.double { return (*C.double)(unsafe.SliceData(s)) }

// Apply sets dst[i] to f(x[i]).
func (f Unary) Apply(dst, x []float64) {
	C.apply(f.c, first(dst), first(x[:len(dst)]), C.size_t(len(dst)))
}

// Of returns f(x).
func (f Unary) Of(x float64) float64 {
	values := []float64{x}
	f.Apply(values, values)
	return values[0]
}

// Apply sets dst[i] to f(x[i], y[i]).
func (f Binary) Apply(dst, x, y []float64) {
	C.apply2(f.c, first(dst), first(x[:len(dst)]), first(y[:len(dst)]), C.size_t(len(dst)))
}
