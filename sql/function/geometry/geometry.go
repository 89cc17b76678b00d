// Package geometry registers the functions, operators and casts of points and boxes.
//
// As in PostgreSQL, most comparisons take coordinates within a millionth of each other as equal.
//
// This package is part of the engine's inside and has no stable API.
package geometry

import (
	"math"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

type (
	point = types.XY
	box   = types.Rectangle
)

const (
	topic      = "Points and boxes"
	infallible = kernel.Infallible
	square     = "box '(0,0),(2,2)'"
)

var fn = kernel.Describe

func init() {
	center := kernel.F2("box -> point", func(dst kernel.Buf, b []byte) kernel.Buf { return centerOf(types.DecodeBox(b)).Append(dst) })
	emptyBox := kernel.F2("point -> box", func(dst kernel.Buf, p []byte) kernel.Buf { return append(append(dst, p...), p...) }, infallible)
	function.RegisterCast(function.Explicit, center)
	function.RegisterCast(function.Assignment, emptyBox)
	kernel.Register(topic,
		fn("point", "A point, or the center of a box.", "point(1, 2)", "(1,2)", center,
			kernel.F3("float8, float8 -> point", func(dst kernel.Buf, x, y float64) kernel.Buf { return point{X: x, Y: y}.Append(dst) }, infallible)),
		fn("box", "The box with two corners, or with one.", "box(point(0, 1), point(1, 0))", "(1,1),(0,0)", emptyBox,
			kernel.F3("point, point -> box", func(dst kernel.Buf, p, q []byte) kernel.Buf {
				return types.RectangleOf(types.DecodePoint(p), types.DecodePoint(q)).Append(dst)
			}, infallible)),
		fn("center", "The center of a box.", "center("+square+")", "(1,1)", center),
		fn("@@", "The center of a box.", "@@ "+square, "(1,1)", center),
		fn("area", "The area of a box.", "area("+square+")", "4", measure(area)),
		fn("width", "The width of a box.", "width("+square+")", "2", measure(width)),
		fn("height", "The height of a box.", "height("+square+")", "2", measure(height)),
		fn("bound_box", "The smallest box that holds two others.", "bound_box("+square+", '(3,3),(4,4)')", "(4,4),(0,0)", kernel.F3("box, box -> box", enclose, infallible)),
		fn("#", "What two boxes share, or NULL.", square+" # '(1,1),(4,4)'", "(2,2),(1,1)", kernel.F2("box, box -> box", intersect, infallible)),
		fn("##", "The point of a box that is closest to another.", "point(1, 5) ## "+square, "(1,2)",
			kernel.F3("point, box -> point", func(dst kernel.Buf, p, b []byte) kernel.Buf {
				return closest(types.DecodePoint(p), types.DecodeBox(b)).Append(dst)
			})),
		fn("<->", "Distance, which between boxes is that of their centers.", "point(0, 0) <-> point(3, 4)", "5",
			kernel.F2("point, point -> float8", func(p, q []byte) float64 { return distance(types.DecodePoint(p), types.DecodePoint(q)) }),
			kernel.F2("box, box -> float8", func(a, b []byte) float64 { return distance(centerOf(types.DecodeBox(a)), centerOf(types.DecodeBox(b))) }),
			kernel.F2("point, box -> float8", distanceToBox),
			kernel.F2("box, point -> float8", func(b, p []byte) float64 { return distanceToBox(p, b) })),
		fn("+", "Moves by a point.", square+" + point(1, 0)", "(3,2),(1,0)", transform(add)...),
		fn("-", "Moves back by a point.", "point(3, 3) - point(1, 0)", "(2,3)", transform(subtract)...),
		fn("*", "Scales and rotates, by multiplying complex numbers.", "point(1, 2) * point(0, 1)", "(-2,1)", transform(multiply)...),
		fn("/", "Scales and rotates, by dividing complex numbers.", "point(2, 4) / point(2, 0)", "(1,2)", transform(divide)...),
	)
	function.Register(
		function.Function{Name: "geometric part", Overloads: []function.Overload{
			kernel.F2("point, int4 -> float8", coordinate, infallible), kernel.F2("box, int4 -> point", corner, infallible),
		}},
		function.Function{Name: "geometric assign", Overloads: []function.Overload{
			kernel.F4("point, int4, float8 -> point", setCoordinate), kernel.F4("box, int4, point -> box", setCorner),
		}})
}

func isPart(i int64) bool { return i == 0 || i == 1 }

// coordinate is point[i].
func coordinate(encoded []byte, i int64) kernel.Maybe[float64] {
	p := types.DecodePoint(encoded)
	return kernel.If([...]float64{p.X, p.Y}[i&1], isPart(i))
}

// corner is box[i].
func corner(encoded []byte, i int64) kernel.Maybe[[]byte] {
	b := types.DecodeBox(encoded)
	return kernel.If([...]point{b.High, b.Low}[i&1].Append(nil), isPart(i))
}

func setPart[T any](first, second *T, i int64, value T) {
	if !isPart(i) {
		panic(pgerr.New(pgerr.ArraySubscriptError, "array subscript out of range"))
	}
	*[...]*T{first, second}[i] = value
}

func setCoordinate(dst kernel.Buf, encoded []byte, i int64, value float64) kernel.Buf {
	p := types.DecodePoint(encoded)
	setPart(&p.X, &p.Y, i, value)
	return p.Append(dst)
}

func setCorner(dst kernel.Buf, encoded []byte, i int64, value []byte) kernel.Buf {
	b := types.DecodeBox(encoded)
	setPart(&b.High, &b.Low, i, types.DecodePoint(value))
	return types.RectangleOf(b.High, b.Low).Append(dst)
}

// finite returns the result of some operands, unless it has overflowed.
func finite(result float64, operands ...float64) float64 {
	if !math.IsInf(result, 0) {
		return result
	}
	for _, operand := range operands {
		if math.IsInf(operand, 0) {
			return result
		}
	}
	panic(pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: overflow"))
}

func plus(a, b float64) float64 { return finite(a+b, a, b) }

func times(a, b float64) float64 {
	product := float64(a * b) // rounded, and never fused with an addition
	if product == 0 && a != 0 && b != 0 {
		panic(pgerr.New(pgerr.NumericValueOutOfRange, "value out of range: underflow"))
	}
	return finite(product, a, b)
}

func add(p, q point) point      { return point{X: plus(p.X, q.X), Y: plus(p.Y, q.Y)} }
func subtract(p, q point) point { return point{X: plus(p.X, -q.X), Y: plus(p.Y, -q.Y)} }

func multiply(p, q point) point {
	return point{X: plus(times(p.X, q.X), -times(p.Y, q.Y)), Y: plus(times(p.X, q.Y), times(p.Y, q.X))}
}

func divide(p, q point) point {
	norm := plus(times(q.X, q.X), times(q.Y, q.Y))
	if norm == 0 {
		panic(decimal.DivisionByZero())
	}
	scaled := multiply(p, point{X: q.X, Y: -q.Y})
	return point{X: finite(scaled.X/norm, scaled.X), Y: finite(scaled.Y/norm, scaled.Y)}
}

// transform applies an operation to a point, or to the corners of a box.
func transform(apply func(p, q point) point) []function.Overload {
	return []function.Overload{
		kernel.F3("point, point -> point", func(dst kernel.Buf, p, q []byte) kernel.Buf {
			return apply(types.DecodePoint(p), types.DecodePoint(q)).Append(dst)
		}),
		kernel.F3("box, point -> box", func(dst kernel.Buf, encoded, by []byte) kernel.Buf {
			b, q := types.DecodeBox(encoded), types.DecodePoint(by)
			return types.RectangleOf(apply(b.High, q), apply(b.Low, q)).Append(dst)
		}),
	}
}

func measure(of func(box) float64) function.Overload {
	return kernel.F1("box -> float8", func(b []byte) float64 { return of(types.DecodeBox(b)) })
}

func width(b box) float64  { return plus(b.High.X, -b.Low.X) }
func height(b box) float64 { return plus(b.High.Y, -b.Low.Y) }
func area(b box) float64   { return times(width(b), height(b)) }

func centerOf(b box) point {
	sum := add(b.High, b.Low)
	return point{X: sum.X / 2, Y: sum.Y / 2}
}

func distance(p, q point) float64 {
	d := subtract(p, q)
	return finite(math.Hypot(d.X, d.Y), d.X, d.Y)
}

func closest(p point, b box) point {
	return point{X: min(max(p.X, b.Low.X), b.High.X), Y: min(max(p.Y, b.Low.Y), b.High.Y)}
}

func distanceToBox(encodedPoint, encodedBox []byte) float64 {
	p := types.DecodePoint(encodedPoint)
	return distance(p, closest(p, types.DecodeBox(encodedBox)))
}

func enclose(dst kernel.Buf, first, second []byte) kernel.Buf {
	a, b := types.DecodeBox(first), types.DecodeBox(second)
	return box{High: types.RectangleOf(a.High, b.High).High, Low: types.RectangleOf(a.Low, b.Low).Low}.Append(dst)
}

func intersect(first, second []byte) kernel.Maybe[[]byte] {
	a, b := types.DecodeBox(first), types.DecodeBox(second)
	shared := box{High: types.RectangleOf(a.High, b.High).Low, Low: types.RectangleOf(a.Low, b.Low).High}
	return kernel.If(shared.Append(nil), overlaps(a, b))
}
