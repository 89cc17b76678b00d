package hashtable

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyShape draws the values of one key column.
type keyShape struct {
	t    types.T
	draw func(*rand.Rand) types.Value
}

func orNull(draw func(*rand.Rand) types.Value) func(*rand.Rand) types.Value {
	return func(r *rand.Rand) types.Value {
		if r.IntN(10) == 0 {
			return types.Null
		}
		return draw(r)
	}
}

var (
	dense  = keyShape{types.Int8, orNull(func(r *rand.Rand) types.Value { return types.IntValue(r.Int64N(300) - 100) })}
	sparse = keyShape{types.Int8, orNull(func(r *rand.Rand) types.Value { return types.IntValue((r.Int64N(300) - 100) << 54) })}
	text   = keyShape{types.Text, orNull(func(r *rand.Rand) types.Value { return types.TextValue(fmt.Sprint("key", r.IntN(40))) })}
	many   = keyShape{types.Int8, orNull(func(r *rand.Rand) types.Value { return types.IntValue(r.Int64N(20_000)) })}
	shapes = map[string][]keyShape{"dense": {dense}, "sparse": {sparse}, "text": {text}, "compound": {dense, text}, "nearly unique part": {text, many}}
)

// drawKeys returns key columns, and a string for each row that is equal exactly when the keys are.
func drawKeys(r *rand.Rand, shape []keyShape, rows int) (columns []*vector.Vector, names []string, hasNull []bool) {
	names, hasNull = make([]string, rows), make([]bool, rows)
	for _, s := range shape {
		v, value := vector.New(s.t), s.draw(r)
		for i := range rows {
			if i%3 == 0 { // runs, as sorted input has
				value = s.draw(r)
			}
			v.AppendValue(value)
			names[i], hasNull[i] = names[i]+fmt.Sprint(value), hasNull[i] || value.Null
		}
		columns = append(columns, v)
	}
	return columns, names, hasNull
}

func TestIndexFindsExactlyTheEqualRows(t *testing.T) {
	for name, shape := range shapes {
		for _, nullsMatch := range []bool{false, true} {
			r := rand.New(rand.NewPCG(1, 1))
			inner, innerNames, _ := drawKeys(r, shape, 3000)
			outer, outerNames, outerNull := drawKeys(r, shape, 500)
			var want, got [][2]int32
			for i, key := range outerNames {
				for j := range innerNames {
					if key == innerNames[j] && (nullsMatch || !outerNull[i]) {
						want = append(want, [2]int32{int32(i), int32(j)})
					}
				}
			}
			var probe Probe
			probe.Start(NewIndex(inner, slices.Repeat([]bool{nullsMatch}, len(shape)), BytesPerRow), outer)
			for rows, inners, ok := probe.Next(); ok; rows, inners, ok = probe.Next() {
				for i := range rows {
					got = append(got, [2]int32{rows[i], inners[i]})
				}
			}
			slices.SortFunc(got, func(a, b [2]int32) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
			if !slices.Equal(got, want) {
				t.Errorf("%s keys, nullsMatch %v: got %d pairs, want %d, or others", name, nullsMatch, len(got), len(want))
			}
		}
	}
}

func TestGroupsAgreeWithAMap(t *testing.T) {
	for name, shape := range shapes {
		r := rand.New(rand.NewPCG(2, 2))
		var keyTypes []types.T
		for _, s := range shape {
			keyTypes = append(keyTypes, s.t)
		}
		groups, model := NewGroups(keyTypes), map[string]int32{}
		for batch := range 8 {
			groups.Frozen = batch > 5
			columns, names, _ := drawKeys(r, shape, 1+r.IntN(vector.BatchRows))
			for i, id := range groups.Find(columns) {
				want, seen := model[names[i]]
				if !seen && groups.Frozen {
					want = Absent
				} else if !seen {
					model[names[i]], want = id, id
				}
				if id != want {
					t.Fatalf("%s keys: %s is in group %d, want %d", name, names[i], id, want)
				}
			}
			if groups.Len() != len(model) {
				t.Fatalf("%s keys: %d groups, want %d", name, groups.Len(), len(model))
			}
		}
	}
}

// Keys that drift, jump and come back take the table through each of its shortcuts and between them.
func TestIntegerGroupsKeepTheirNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 40 {
		g, want := NewGroups([]types.T{types.Int8}), map[int64]int32{}
		for batch, least := 0, int64(0); batch < 12; batch++ {
			v, span := &vector.Vector{Words: make([]int64, 500)}, int64(1)<<random.IntN(12)
			least += []int64{0, 0, 0, 300, -2000, 1 << 21, 1 << 40}[random.IntN(4+batch/3)]
			for i := range v.Words {
				v.Words[i] = least + random.Int64N(span)
			}
			if random.IntN(2) == 0 {
				slices.Sort(v.Words)
			}
			for i, id := range g.Find([]*vector.Vector{v}) {
				if known, ok := want[v.Words[i]]; ok && known != id || g.Values()[0].Words[id] != v.Words[i] {
					t.Fatalf("key %d is in group %d, and was in %d", v.Words[i], id, known)
				}
				want[v.Words[i]] = id
			}
		}
	}
}

func TestGroupsSurviveAKeyThatStopsAscending(t *testing.T) {
	groups := NewGroups([]types.T{types.Int8})
	find := func(words ...int64) []int32 { return slices.Clone(groups.Find([]*vector.Vector{{Words: words}})) }
	got := slices.Concat(find(-3, -3, 1<<40), find(1<<40, 1<<41), find(-3, 7, 1<<41))
	if want := []int32{0, 0, 1, 1, 2, 0, 3, 2}; !slices.Equal(got, want) {
		t.Errorf("got groups %v, want %v", got, want)
	}
}

func TestFilterKeepsEveryMemberAndFewOthers(t *testing.T) {
	for _, stride := range []int64{1, 1 << 40} {
		members, all := vector.New(types.Int8), vector.New(types.Int8)
		for i := range int64(2000) {
			if all.AppendValue(types.IntValue(i * stride)); i%2 == 0 {
				members.AppendValue(types.IntValue(i * stride))
			}
		}
		kept := (&Tester{Filter: NewFilter([]*vector.Vector{members})}).Keep(vector.Sequence(nil, all.Len()), all)
		others := len(slices.DeleteFunc(slices.Clone(kept), func(row int32) bool { return row%2 == 0 }))
		if len(kept)-others != members.Len() || others > 30 && !weakened {
			t.Errorf("stride %d: kept %d of %d members and %d others", stride, len(kept)-others, members.Len(), others)
		}
	}
}

func wordKeys(n int, word func(i int64) int64) *vector.Vector {
	v := &vector.Vector{Words: make([]int64, n)}
	for i := range v.Words {
		v.Words[i] = word(int64(i))
	}
	return v
}

func TestIndexIsSizedToItsRows(t *testing.T) {
	for _, rows := range []int{1, 1000, 1025, 70_001} {
		for _, stride := range []int64{1, 7, 1 << 33} {
			keys := wordKeys(rows, func(i int64) int64 { return i * stride })
			ix := NewIndex([]*vector.Vector{keys}, []bool{false}, BytesPerRow)
			if found := countMatches(ix, keys); ix.Buckets() != rows || found != rows {
				t.Errorf("%d rows with stride %d have %d buckets, in which %d are found", rows, stride, ix.Buckets(), found)
			}
		}
	}
}

// The rows of one table share the bits that chose their segment and their spill
// file. Its chains must be as short as if they did not.
func TestChainsAreShortWithinASegmentAndASpillFile(t *testing.T) {
	if weakened {
		return
	}
	const segments, files = 8, 32
	for _, stride := range []int64{1, 1 << 20, 1_000_003} {
		all := wordKeys(1<<21, func(i int64) int64 { return i * stride })
		groups := distribution.NewPlacer([]types.T{types.Int8}).Groups([]*vector.Vector{all})
		spillHashes := (&Hasher{Seed: 1}).Hash([]*vector.Vector{all}, 0, all.Len())
		for name, belongs := range map[string]func(int) bool{
			"segment":    func(i int) bool { return groups[i].Segment(segments) == 3 },
			"spill file": func(i int) bool { return Bucket(spillHashes[i], files) == 5 },
			"both":       func(i int) bool { return groups[i].Segment(segments) == 3 && Bucket(spillHashes[i], files) == 5 },
		} {
			keys := &vector.Vector{}
			for i, word := range all.Words {
				if belongs(i) {
					keys.Words = append(keys.Words, word)
				}
			}
			ix := &Index{keys: []*vector.Vector{keys}}
			ix.buildHashed(keys.Len())
			steps, longest := 0, 0
			for _, slot := range ix.slots {
				length := 0
				for link := int32(slot); link != 0; link = ix.next[link-1] {
					length++
					steps += length
				}
				longest = max(longest, length)
			}
			// A random hash at one row a bucket finds a row in 1.5 steps.
			if mean := float64(steps) / float64(keys.Len()); mean > 1.6 || longest > 12 {
				t.Errorf("stride %d, %s: a hit takes %.2f steps, and the longest chain has %d rows", stride, name, mean, longest)
			}
		}
	}
}

// A table is frozen when memory is short, so it must do without a new shortcut.
func TestFrozenGroupsDoNotGrow(t *testing.T) {
	keys := vector.New(types.Int8)
	for i := range vector.BatchRows {
		keys.AppendValue(types.IntValue(int64(vector.BatchRows-i) * 50))
	}
	groups := NewGroups([]types.T{types.Int8})
	want := slices.Clone(groups.Find([]*vector.Vector{keys}))
	size := groups.Size()
	groups.Frozen = true
	for range 100 {
		if !slices.Equal(groups.Find([]*vector.Vector{keys}), want) || groups.Size() != size {
			t.Fatalf("the groups changed, or grew from %d to %d bytes", size, groups.Size())
		}
	}
}
