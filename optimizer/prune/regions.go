package prune

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/partition"
)

// span is the regions from first to last.
type span struct{ first, last partition.Region }

// regions is a set of the regions of an axis, as spans that are in order and apart.
type regions []span

// union returns the regions of some spans, which may be empty, overlap and come in any order.
func union(spans ...span) (merged regions) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range spans {
		switch end := len(merged) - 1; {
		case s.first > s.last:
		case end >= 0 && s.first <= merged[end].last+1:
			merged[end].last = max(merged[end].last, s.last)
		default:
			merged = append(merged, s)
		}
	}
	return merged
}

func (a regions) intersect(b regions) (common regions) {
	for len(a) > 0 && len(b) > 0 {
		s := span{max(a[0].first, b[0].first), min(a[0].last, b[0].last)}
		if s.first <= s.last {
			common = append(common, s)
		}
		if a[0].last < b[0].last {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return common
}

// meets reports whether any region from first to last is in the set.
func (a regions) meets(first, last partition.Region) bool {
	at, _ := slices.BinarySearchFunc(a, first, func(s span, r partition.Region) int { return cmp.Compare(s.last, r) })
	return first <= last && at < len(a) && a[at].first <= last
}
