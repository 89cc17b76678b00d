package builtin

import (
	"math"

	"github.com/gpgo/gpgo/internal/libm"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

const radiansPerDegree = math.Pi / 180

func init() {
	of := func(f func(float64) float64) overload { return kernel.F1(unaryFloat, f) }
	bounded := func(f libm.Unary) overload { return floatFunction(f.Apply, inDomain) }
	register("Trigonometry",
		fn("pi", "The constant π.", "pi()", "3.141592653589793", kernel.F1("-> float8", func(*row) float64 { return math.Pi }, infallible)),
		fn("degrees", "Converts radians to degrees.", "degrees(0.5)", "28.64788975654116", of(func(x float64) float64 { return divFloat(x, radiansPerDegree) })),
		fn("radians", "Converts degrees to radians.", "radians(45.0)", "0.7853981633974483", of(func(x float64) float64 { return mulFloat(x, radiansPerDegree) })),
		fn("sin", "Sine of radians.", "sin(1)", "0.8414709848078965", bounded(libm.Sin)),
		fn("cos", "Cosine of radians.", "cos(1)", "0.5403023058681398", bounded(libm.Cos)),
		fn("tan", "Tangent of radians.", "tan(1)", "1.5574077246549023", bounded(libm.Tan)),
		fn("cot", "Cotangent of radians.", "cot(0.5)", "1.830487721712452", floatFunction(cotangents, inDomain)),
		fn("asin", "Inverse sine, in radians.", "asin(1)", "1.5707963267948966", bounded(libm.Asin)),
		fn("acos", "Inverse cosine, in radians.", "acos(0.5)", "1.0471975511965979", bounded(libm.Acos)),
		fn("atan", "Inverse tangent, in radians.", "atan(1)", "0.7853981633974483", everywhereDefined(libm.Atan)),
		fn("atan2", "Inverse tangent of y/x, in radians.", "atan2(1, 0)", "1.5707963267948966",
			floatFunction2(libm.Atan2, func(_, _, angle float64) float64 { return angle })),
		fn("sind", "Sine of degrees.", "sind(30)", "0.5", of(sinDegrees)),
		fn("cosd", "Cosine of degrees.", "cosd(60)", "0.5", of(cosDegrees)),
		fn("tand", "Tangent of degrees.", "tand(45)", "1", of(func(x float64) float64 { return slopeDegrees(sinDegrees, cosDegrees, x) })),
		fn("cotd", "Cotangent of degrees.", "cotd(45)", "1", of(func(x float64) float64 { return slopeDegrees(cosDegrees, sinDegrees, x) })),
		fn("asind", "Inverse sine, in degrees.", "asind(0.5)", "30", of(asinDegrees)),
		fn("acosd", "Inverse cosine, in degrees.", "acosd(0.5)", "60", of(func(x float64) float64 {
			if x > 0.5 {
				return acos(x) / acos(0.5) * 60
			}
			return 90 - asinDegrees(x)
		})),
		fn("atand", "Inverse tangent, in degrees.", "atand(1)", "45", of(func(x float64) float64 { return toDegrees(libm.Atan.Of(x)) })),
		fn("atan2d", "Inverse tangent of y/x, in degrees.", "atan2d(1, 0)", "90", kernel.F2(binaryFloat, atan2Degrees)),
		fn("sinh", "Hyperbolic sine.", "sinh(1)", "1.1752011936438014", everywhereDefined(libm.Sinh)),
		fn("cosh", "Hyperbolic cosine.", "cosh(0)", "1", everywhereDefined(libm.Cosh)),
		fn("tanh", "Hyperbolic tangent.", "tanh(1)", "0.7615941559557649", everywhereDefined(libm.Tanh)),
		fn("asinh", "Inverse hyperbolic sine.", "asinh(1)", "0.881373587019543", everywhereDefined(libm.Asinh)),
		fn("acosh", "Inverse hyperbolic cosine.", "acosh(1)", "0", bounded(libm.Acosh)),
		fn("atanh", "Inverse hyperbolic tangent.", "atanh(0.5)", "0.5493061443340548", bounded(libm.Atanh)),
	)
}

func cotangents(dst, x []float64) {
	libm.Tan.Apply(dst, x)
	for i, tangent := range dst {
		dst[i] = 1 / tangent
	}
}

func asin(x float64) float64 { return inDomain(x, libm.Asin.Of(x)) }

func acos(x float64) float64 { return inDomain(x, libm.Acos.Of(x)) }

// The functions of degrees are scaled so that they are exact at 30, 45 and 60.

func asinDegrees(x float64) float64 {
	if math.Abs(x) <= 0.5 {
		return asin(x) / asin(0.5) * 30
	}
	return math.Copysign(90-acos(math.Abs(x))/acos(0.5)*60, x)
}

func toDegrees(radians float64) float64 { return radians / (math.Pi / 4) * 45 }

func atan2Degrees(y, x float64) float64 {
	angle := []float64{y}
	libm.Atan2.Apply(angle, angle, []float64{x})
	return toDegrees(angle[0])
}

// firstQuadrant folds an angle into 0 to 90 degrees, and gives the signs of its sine and cosine.
func firstQuadrant(degrees float64) (_, sinSign, cosSign float64) {
	x, sinSign, cosSign := math.Abs(inDomain(degrees, math.Mod(degrees, 360))), math.Copysign(1, degrees), 1.0
	if x > 180 {
		x, sinSign = 360-x, -sinSign
	}
	if x > 90 {
		x, cosSign = 180-x, -1
	}
	return x, sinSign, cosSign
}

func sinTo30(x float64) float64 {
	return libm.Sin.Of(x*radiansPerDegree) / libm.Sin.Of(30*float64(radiansPerDegree)) / 2
}

func cosTo60(x float64) float64 {
	drop := func(x float64) float64 { return 1 - libm.Cos.Of(x*radiansPerDegree) }
	return 1 - drop(x)/drop(60)/2
}

func sinDegrees(degrees float64) float64 {
	x, sign, _ := firstQuadrant(degrees)
	if x <= 30 {
		return sign * sinTo30(x)
	}
	return sign * cosTo60(90-x)
}

func cosDegrees(degrees float64) float64 {
	x, _, sign := firstQuadrant(degrees)
	if x <= 60 {
		return sign * cosTo60(x)
	}
	return sign * sinTo30(90-x)
}

func slopeDegrees(rise, run func(float64) float64, x float64) float64 {
	if slope := rise(x) / run(x) / (rise(45) / run(45)); slope != 0 {
		return slope
	}
	return 0
}
