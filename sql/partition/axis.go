package partition

import (
	"bytes"
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// Axis is the values of one key, cut at each that a bound names. With the points 10 and 20:
//
//	region   0     1    2         3    4     5
//	values   < 10  10   between   20   > 20  NULL
//
// No bound tells apart two values of one region.
type Axis struct {
	// Type is no domain, and orders text by its collation unless the key is hashed.
	Type   types.T
	Points []types.Value
	// words has the Points of a type whose words are in the order of its values.
	words []int64
}

// Region is a point of an Axis if it is odd, and otherwise the gap between two. NULL is the last.
type Region int

// PointRegion returns the region of one of the Points.
func PointRegion(point int) Region { return Region(2*point + 1) }

// belowAll is the place of MINVALUE. That of MAXVALUE is Null, which no range takes.
const belowAll Region = -1

func newAxis(t types.T, points []types.Value) *Axis {
	a := &Axis{Type: t.Underlying(), Points: points}
	slices.SortFunc(a.Points, a.Compare)
	a.Points = slices.CompactFunc(a.Points, func(x, y types.Value) bool { return a.Compare(x, y) == 0 })
	if a.IsDiscrete() {
		a.words = make([]int64, len(a.Points))
		for i, point := range a.Points {
			a.words[i] = point.Word
		}
	}
	return a
}

// Compare orders two values of the key that are not NULL.
func (a *Axis) Compare(x, y types.Value) int { return a.Type.Compare(x, y) }

// IsDiscrete reports whether the key's values are whole numbers underneath.
func (a *Axis) IsDiscrete() bool { return a.Type.Rep == types.RepInt && a.Type.Key == nil }

// Null returns the region of NULL.
func (a *Axis) Null() Region { return PointRegion(len(a.Points)) }

// RegionOf returns the region that has a value.
func (a *Axis) RegionOf(v types.Value) Region {
	var point int
	var isPoint bool
	switch {
	case v.Null:
		return a.Null()
	case a.words != nil:
		point, isPoint = slices.BinarySearch(a.words, v.Word)
	default:
		point, isPoint = slices.BinarySearchFunc(a.Points, v, a.Compare)
	}
	return regionAt(point, isPoint)
}

// RegionOfKey is RegionOf for the Key of a value.
func (a *Axis) RegionOfKey(key []byte) Region {
	return regionAt(slices.BinarySearchFunc(a.Points, key, func(point types.Value, key []byte) int {
		return bytes.Compare(a.Type.Key(nil, point.Bytes), key)
	}))
}

// regionAt takes the result of a search among the Points.
func regionAt(point int, isPoint bool) Region {
	if isPoint {
		return PointRegion(point)
	}
	return PointRegion(point) - 1
}

// IsEmpty reports whether a region is the gap between two neighbouring values.
func (a *Axis) IsEmpty(r Region) bool {
	next := int(r / 2)
	return r%2 == 0 && next > 0 && next < len(a.words) && a.words[next-1]+1 == a.words[next]
}
