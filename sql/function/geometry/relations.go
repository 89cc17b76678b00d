package geometry

import (
	"math"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func equal(a, b float64) bool  { return a == b || math.Abs(a-b) <= types.CoordinateTolerance }
func less(a, b float64) bool   { return a+types.CoordinateTolerance < b }
func atMost(a, b float64) bool { return a <= b+types.CoordinateTolerance }

func init() {
	const far, origin = " '(3,3),(4,4)'", "point(0, 0)"
	left := func(a, b box) bool { return less(a.High.X, b.Low.X) }
	below := func(a, b box) bool { return less(a.High.Y, b.Low.Y) }
	horizontal := onPoints(func(a, b box) bool { return equal(a.Low.Y, b.Low.Y) })
	vertical := onPoints(func(a, b box) bool { return equal(a.Low.X, b.Low.X) })
	notAbove := func(a, b box) bool { return atMost(a.High.Y, b.Low.Y) }
	kernel.Register(topic,
		fn("<<", "Is wholly left of.", square+" << box"+far, "t", onPoints(left), onBoxes(left)),
		fn(">>", "Is wholly right of.", square+" >> box"+far, "f", onPoints(swapped(left)), onBoxes(swapped(left))),
		fn("<<|", "Is wholly below.", square+" <<| box"+far, "t", onPoints(below), onBoxes(below)),
		fn("|>>", "Is wholly above.", square+" |>> box"+far, "f", onPoints(swapped(below)), onBoxes(swapped(below))),
		fn("<^", "Is below, which for boxes allows touching.", square+" <^ box"+far, "t", onPoints(below), onBoxes(notAbove)),
		fn(">^", "Is above, which for boxes allows touching.", square+" >^ box"+far, "f", onPoints(swapped(below)), onBoxes(swapped(notAbove))),
		fn("&<", "Does not reach to the right of.", square+" &<"+far, "t", onBoxes(func(a, b box) bool { return atMost(a.High.X, b.High.X) })),
		fn("&>", "Does not reach to the left of.", square+" &>"+far, "f", onBoxes(func(a, b box) bool { return atMost(b.Low.X, a.Low.X) })),
		fn("&<|", "Does not reach above.", square+" &<|"+far, "t", onBoxes(func(a, b box) bool { return atMost(a.High.Y, b.High.Y) })),
		fn("|&>", "Does not reach below.", square+" |&>"+far, "f", onBoxes(func(a, b box) bool { return atMost(b.Low.Y, a.Low.Y) })),
		fn("&& ?#", "Whether two boxes share a point.", square+" &&"+far, "f", onBoxes(overlaps)),
		fn("@>", "Contains.", square+" @> "+origin, "t", onBoxes(contains), relation("box, point -> bool", holdsPoint)),
		fn("<@", "Lies within.", origin+" <@ "+square, "t", onBoxes(swapped(contains)), relation("point, box -> bool", swapped(holdsPoint))),
		fn("~=", "Is the same as.", origin+" ~= '(0,0.0000001)'", "t", onPoints(same), onBoxes(same)),
		fn("<>", "Whether two points differ.", origin+" <> '(0,1)'", "t", onPoints(func(a, b box) bool { return !same(a, b) })),
		fn("?-", "Whether two points are level.", origin+" ?- '(1,0)'", "t", horizontal),
		fn("?|", "Whether one point is straight above the other.", origin+" ?| '(1,0)'", "f", vertical),
		fn("ishorizontal", "Whether two points are level.", "ishorizontal("+origin+", '(1,0)')", "t", horizontal),
		fn("isvertical", "Whether one point is straight above the other.", "isvertical("+origin+", '(1,0)')", "f", vertical),
		fn("=", "Has the same area.", square+" = '(0,0),(1,4)'", "t", byArea(equal)),
		fn("<", "Has a smaller area.", square+" <"+far, "f", byArea(less)),
		fn("<=", "Has no larger an area.", square+" <="+far, "f", byArea(atMost)),
		fn(">", "Has a larger area.", square+" >"+far, "t", byArea(swapped(less))),
		fn(">=", "Has no smaller an area.", square+" >="+far, "t", byArea(swapped(atMost))),
	)
}

// relation lifts a test of two boxes, to which a point is a box of no size.
func relation(signature string, holds func(a, b box) bool) function.Overload {
	extent := func(encoded []byte) box {
		return box{High: types.DecodePoint(encoded), Low: types.DecodePoint(encoded[len(encoded)-int(types.Point.Len):])}
	}
	return kernel.F2(signature, func(a, b []byte) bool { return holds(extent(a), extent(b)) }, infallible)
}

func onPoints(holds func(a, b box) bool) function.Overload {
	return relation("point, point -> bool", holds)
}
func onBoxes(holds func(a, b box) bool) function.Overload { return relation("box, box -> bool", holds) }

func swapped[T any](holds func(a, b T) bool) func(a, b T) bool {
	return func(a, b T) bool { return holds(b, a) }
}

func byArea(holds func(a, b float64) bool) function.Overload {
	return kernel.F2("box, box -> bool", func(a, b []byte) bool { return holds(area(types.DecodeBox(a)), area(types.DecodeBox(b))) })
}

func nowhereAbove(p, q point) bool { return atMost(p.X, q.X) && atMost(p.Y, q.Y) }

func overlaps(a, b box) bool { return nowhereAbove(a.Low, b.High) && nowhereAbove(b.Low, a.High) }
func contains(a, b box) bool { return nowhereAbove(a.Low, b.Low) && nowhereAbove(b.High, a.High) }

// holdsPoint alone is exact.
func holdsPoint(b, p box) bool { return closest(p.Low, b) == p.Low }

func same(a, b box) bool {
	alike := func(x, y float64) bool { return equal(x, y) || math.IsNaN(x) && math.IsNaN(y) }
	return alike(a.Low.X, b.Low.X) && alike(a.Low.Y, b.Low.Y) && alike(a.High.X, b.High.X) && alike(a.High.Y, b.High.Y)
}
