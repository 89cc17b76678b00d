package types

import (
	"cmp"
	"encoding/binary"
	"math"
	"regexp"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// A point is held as its binary form, which is x and y. A box is its upper right corner and then its lower left.
var (
	Point = define(600, 1017, Def{Name: "point", Category: CategoryGeometric, Len: 16, Rep: RepBytes, Codec: pointCodec, Incomparable: true})
	Box   = define(603, 1020, Def{Name: "box", Category: CategoryGeometric, Len: 32, Rep: RepBytes, Codec: boxCodec, Incomparable: true, Delimiter: ';'})
)

// CoordinateTolerance is how far apart two coordinates may be and still count as equal.
// An index widens a box by it, so it is part of the data format.
const CoordinateTolerance = 1e-6

// XY is a decoded point.
type XY struct{ X, Y float64 }

// DecodePoint decodes the point that encoded starts with.
func DecodePoint(encoded []byte) XY {
	return XY{math.Float64frombits(binary.BigEndian.Uint64(encoded)), math.Float64frombits(binary.BigEndian.Uint64(encoded[8:]))}
}

// Append appends the point's encoding.
func (p XY) Append(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint64(dst, math.Float64bits(p.X))
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(p.Y))
}

// Rectangle is a decoded box.
type Rectangle struct{ High, Low XY }

// RectangleOf returns the box with two opposite corners.
func RectangleOf(a, b XY) Rectangle {
	order := func(high, low *float64) {
		if cmp.Less(FloatKey(FloatValue(*high).Word), FloatKey(FloatValue(*low).Word)) {
			*high, *low = *low, *high
		}
	}
	order(&a.X, &b.X)
	order(&a.Y, &b.Y)
	return Rectangle{a, b}
}

// DecodeBox decodes a box.
func DecodeBox(encoded []byte) Rectangle {
	return Rectangle{DecodePoint(encoded), DecodePoint(encoded[16:])}
}

// Append appends the box's encoding.
func (r Rectangle) Append(dst []byte) []byte { return r.Low.Append(r.High.Append(dst)) }

const (
	barePoint = `\s*[^\s(),]+\s*,\s*[^\s(),]+\s*`
	anyPoint  = `(?:` + barePoint + `|\s*\(` + barePoint + `\)\s*)`
	twoPoints = anyPoint + `,?` + anyPoint
)

var (
	pointSyntax = regexp.MustCompile(`^` + anyPoint + `$`)
	boxSyntax   = regexp.MustCompile(`^(?:` + twoPoints + `|\s*\(` + twoPoints + `\)\s*)$`)
	coordinate  = regexp.MustCompile(`[^\s(),]+`)
)

// parsePoints reads the given number of points from a text of the given syntax.
func parsePoints(name string, syntax *regexp.Regexp, count int, text []byte) ([]XY, error) {
	written := coordinate.FindAll(text, 2*count+1)
	if len(written) != 2*count || !syntax.Match(text) {
		return nil, invalidSyntax(name, text)
	}
	points := make([]XY, count)
	for i, number := range written {
		v, err := parseFloat(number, "double precision", 64)
		switch {
		case pgerr.Is(err, pgerr.InvalidTextRepresentation):
			return nil, invalidSyntax(name, text)
		case err != nil:
			return nil, err
		case i%2 == 0:
			points[i/2].X = v.Float()
		default:
			points[i/2].Y = v.Float()
		}
	}
	return points, nil
}

func printPoint(dst []byte, v Value, f *Format) []byte {
	p := DecodePoint(v.Bytes)
	dst = appendFloat(append(dst, '('), p.X, 64, f.ExtraFloatDigits)
	dst = appendFloat(append(dst, ','), p.Y, 64, f.ExtraFloatDigits)
	return append(dst, ')')
}

var pointCodec = Codec{
	Parse: func(buf, text []byte, _ *Format) (Value, error) {
		points, err := parsePoints("point", pointSyntax, 1, text)
		if err != nil {
			return Null, err
		}
		return Value{Bytes: points[0].Append(buf)}, nil
	},
	Print:  printPoint,
	Decode: func(_, wire []byte, _ *Format) (Value, error) { return Value{Bytes: wire}, checkLength(wire, 16) },
	Encode: appendBytes,
}

var boxCodec = Codec{
	Parse: func(buf, text []byte, _ *Format) (Value, error) {
		corners, err := parsePoints("box", boxSyntax, 2, text)
		if err != nil {
			return Null, err
		}
		return Value{Bytes: RectangleOf(corners[0], corners[1]).Append(buf)}, nil
	},
	Print: func(dst []byte, v Value, f *Format) []byte {
		return printPoint(append(printPoint(dst, v, f), ','), Value{Bytes: v.Bytes[16:]}, f)
	},
	Decode: func(buf, wire []byte, _ *Format) (Value, error) {
		if err := checkLength(wire, 32); err != nil {
			return Null, err
		}
		corners := DecodeBox(wire)
		return Value{Bytes: RectangleOf(corners.High, corners.Low).Append(buf)}, nil
	},
	Encode: appendBytes,
}
