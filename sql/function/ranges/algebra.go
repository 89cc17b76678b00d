package ranges

import (
	"sort"

	"github.com/gpgo/gpgo/sql/types"
)

// set is a multirange's ranges. A range is a set of one, or of none if it is empty.
type set = []types.Range

// algebra computes with the sets of one range type.
type algebra struct{ *types.Def }

func first(s set) types.Bound { return s[0].Lower }
func last(s set) types.Bound  { return s[len(s)-1].Upper }

// from returns the ranges that do not end before a bound.
func (t algebra) from(s set, b types.Bound) set {
	return s[sort.Search(len(s), func(i int) bool { return t.CompareBounds(s[i].Upper, b) >= 0 }):]
}

func (t algebra) overlaps(a, b set) bool {
	if len(a) < len(b) { // the longer is searched by halves
		a, b = b, a
	}
	for _, r := range b {
		a = t.from(a, r.Lower)
		if len(a) > 0 && t.CompareBounds(first(a), r.Upper) <= 0 {
			return true
		}
	}
	return false
}

func (t algebra) contains(a, b set) bool {
	for _, r := range b {
		a = t.from(a, r.Upper)
		if len(a) == 0 || t.CompareBounds(first(a), r.Lower) > 0 {
			return false
		}
	}
	return true
}

func (t algebra) containedBy(a, b set) bool { return t.contains(b, a) }

func (t algebra) before(a, b set) bool {
	return len(a) > 0 && len(b) > 0 && t.CompareBounds(last(a), first(b)) < 0
}

func (t algebra) after(a, b set) bool { return t.before(b, a) }

func (t algebra) endsNoLater(a, b set) bool {
	return len(a) > 0 && len(b) > 0 && t.CompareBounds(last(a), last(b)) <= 0
}

func (t algebra) startsNoEarlier(a, b set) bool {
	return len(a) > 0 && len(b) > 0 && t.CompareBounds(first(a), first(b)) >= 0
}

func (t algebra) adjacent(a, b set) bool {
	return len(a) > 0 && len(b) > 0 && (t.Adjoins(last(a), first(b)) || t.Adjoins(last(b), first(a)))
}

func (t algebra) union(a, b set) set { return t.MergeRanges(append(a, b...)) }

func (t algebra) intersection(a, b set) (shared set) {
	for len(a) > 0 && len(b) > 0 {
		r := a[0]
		if t.CompareBounds(r.Lower, b[0].Lower) < 0 {
			r.Lower = b[0].Lower
		}
		if t.CompareBounds(r.Upper, b[0].Upper) > 0 {
			r.Upper = b[0].Upper
			b = b[1:]
		} else {
			a = a[1:]
		}
		if t.CompareBounds(r.Lower, r.Upper) <= 0 {
			shared = append(shared, r)
		}
	}
	return shared
}

func (t algebra) difference(a, b set) set { return t.intersection(a, complement(b)) }

func complement(s set) (gaps set) {
	start := types.Bound{Value: types.Null}
	for _, r := range s {
		if !r.Lower.Null {
			gaps = append(gaps, types.Range{Lower: start, Upper: r.Lower.Opposite()})
		}
		if r.Upper.Null {
			return gaps
		}
		start = r.Upper.Opposite()
	}
	return append(gaps, types.Range{Lower: start, Upper: types.Bound{Value: types.Null, IsUpper: true}})
}

// span returns the one range from the start of a set to its end.
func span(s set) set {
	if len(s) == 0 {
		return nil
	}
	return set{{Lower: first(s), Upper: last(s)}}
}
