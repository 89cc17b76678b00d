package distribution

import (
	"math"
	"testing"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

type literal struct {
	t    types.T
	text string
}

const null = "NULL"

func groupOf(t *testing.T, key ...literal) Group {
	t.Helper()
	var keyTypes []types.T
	var columns []*vector.Vector
	for _, l := range key {
		value := types.Null
		if l.text != null {
			var err error
			if value, err = l.t.Parse(nil, []byte(l.text), types.DefaultFormat()); err != nil {
				t.Fatal(err)
			}
		}
		v := vector.New(l.t)
		v.AppendValue(value)
		keyTypes, columns = append(keyTypes, l.t), append(columns, v)
	}
	return NewPlacer(keyTypes).Groups(columns)[0]
}

// The groups are part of the data format: if one changes, stored rows are lost to
// lookups. The keys of a row are equal values, which must land together.
func TestGroupsArePinned(t *testing.T) {
	for _, c := range []struct {
		want Group
		keys [][]literal
	}{
		{0, [][]literal{{{types.Int4, null}}, {{types.Text, null}}, {{types.Numeric, null}}}},
		{40503, [][]literal{{{types.Int2, "1"}}, {{types.Int8, "1"}}, {{types.Numeric, "1.00"}}, {{types.Numeric, "1.000000000000000000000000"}}}},
		{55192, [][]literal{{{types.Int4, "-42"}}, {{types.Numeric, "-42.0"}}}},
		{27874, [][]literal{{{types.Numeric, "2.5"}}, {{types.Numeric, "2.50000000000000000000000"}}}},
		{3260, [][]literal{{{types.Numeric, "NaN"}}}},
		{0, [][]literal{{{types.Float8, "0"}}, {{types.Float8, "-0"}}, {{types.Float4, "-0"}}}},
		{49242, [][]literal{{{types.Float8, "NaN"}}, {{types.Float4, "-NaN"}}}},
		{61790, [][]literal{{{types.Float8, "1.5"}}, {{types.Float4, "1.5"}}}},
		{40266, [][]literal{{{types.Text, "gpgo"}}, {{types.Varchar, "gpgo"}}, {{types.Bpchar, "gpgo  "}}}},
		{19195, [][]literal{{{types.Date, "2024-02-29"}}, {{types.Timestamp, "2024-02-29 00:00"}}}},
		{49242, [][]literal{{{types.Date, "infinity"}}, {{types.Timestamp, "infinity"}}}},
		{35415, [][]literal{{{types.Interval, "1 month"}}, {{types.Interval, "30 days"}}, {{types.Interval, "720 hours"}}}},
		{21364, [][]literal{{{types.Int4, "7"}, {types.Text, "a"}}, {{types.Int8, "7"}, {types.Varchar, "a"}}}},
		{25384, [][]literal{{{types.Int4, "7"}, {types.Text, null}}}},
	} {
		for _, key := range c.keys {
			if got := groupOf(t, key...); got != c.want {
				t.Errorf("%v is in group %d, want %d", key, got, c.want)
			}
		}
	}
}

func TestConsecutiveKeysSpreadEvenly(t *testing.T) {
	for _, first := range []int64{-5000, 1, 1 << 40} {
		keys := &vector.Vector{}
		for i := range int64(10_000) {
			keys.Words = append(keys.Words, first+i)
		}
		groups := NewPlacer([]types.T{types.Int8}).Groups([]*vector.Vector{keys})
		for segments := 2; segments <= 16; segments++ {
			counts := make([]float64, segments)
			for _, group := range groups {
				counts[group.Segment(segments)]++
			}
			for segment, count := range counts {
				if share := count * float64(segments) / float64(len(groups)); math.Abs(share-1) > 0.03 {
					t.Errorf("keys from %d: segment %d of %d has %.3f of its share", first, segment, segments, share)
				}
			}
		}
	}
}

func TestSegmentRangesTileTheGroups(t *testing.T) {
	for segments := 1; segments <= 64; segments++ {
		for group := range Groups {
			g := Group(group)
			if !SegmentRange(g.Segment(segments), segments).Covers(Range{g, g}) {
				t.Fatalf("group %d is outside the range of its segment of %d", group, segments)
			}
		}
		for segment := 1; segment < segments; segment++ {
			if SegmentRange(segment-1, segments).Overlaps(SegmentRange(segment, segments)) {
				t.Fatalf("segments %d and %d of %d overlap", segment-1, segment, segments)
			}
		}
	}
}
