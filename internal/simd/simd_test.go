package simd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

var lengths = []int{0, 1, 15, 16, 63, 64, 65, 200, 2048}

func draw[T any](n int, one func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = one()
	}
	return s
}

func requireEqual[T comparable](t *testing.T, kernel string, got, want []T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s differs from its twin:\n got %v\nwant %v", kernel, got, want)
	}
}

func testLanes[T Lane](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	lane := func() T { return T(random.Uint64()) }
	for _, n := range lengths {
		src, lo, span := draw(n, lane), lane(), lane()
		got := draw(MaskWords(n), random.Uint64)
		want := slices.Clone(got)
		KeepRange(got, src, lo, span)
		keepRangePlain(want, src, lo, span)
		requireEqual(t, "KeepRange", got, want)

		wide, wantWide := make([]int64, n), make([]int64, n)
		Widen(wide, src, -7)
		widenPlain(wantWide, src, -7)
		requireEqual(t, "Widen", wide, wantWide)
	}
}

func TestLaneKernelsMatchTwins(t *testing.T) {
	t.Run("8", testLanes[uint8])
	t.Run("16", testLanes[uint16])
	t.Run("32", testLanes[uint32])
	t.Run("64", testLanes[uint64])
}

func TestWordKernelsMatchTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func() int64 { return (random.Int64N(5) - 2) << 61 }
	for _, n := range lengths {
		a, b := draw(n, word), draw(n, word)
		got, want := make([]uint64, MaskWords(n)), make([]uint64, MaskWords(n))
		Equal(got, a, b)
		equalPlain(want, a, b)
		requireEqual(t, "Equal", got, want)
		Less(got, a, b)
		lessPlain(want, a, b)
		requireEqual(t, "Less", got, want)
		requireEqual(t, "Rows", Rows(nil, got, 9), rowsPlain(make([]int32, n), got, 9))

		pair := func(x, y int64) []int64 { return []int64{x, y} }
		a = draw(n, func() int64 { return int64(random.Uint64()) })
		requireEqual(t, "Bounds", pair(Bounds(a)), pair(boundsPlain(a)))
		requireEqual(t, "Sum", pair(Sum(a)), pair(sumPlain(a)))
	}
}

func TestGroupKernelsMatchTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, n := range lengths {
		for count := 1; count <= FewGroups; count++ {
			groups, words := draw(n, func() int32 { return random.Int32N(int32(count)) }), draw(n, random.Int64)
			var wantRows, wantSums [FewGroups]int64
			countByGroupPlain(&wantRows, groups)
			sumByGroupPlain(&wantSums, groups, words)
			rows, sums := CountByGroup(groups, count), SumByGroup(groups, count, words)
			requireEqual(t, "CountByGroup", rows[:], wantRows[:])
			requireEqual(t, "SumByGroup", sums[:], wantSums[:])
		}
	}
}

func TestIndexMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	letter := func() byte { return "ab\xff"[random.IntN(3)] }
	for range 3000 {
		text, needle := draw(random.IntN(200), letter), draw(1+random.IntN(6), letter)
		requireEqual(t, "Index", []int{Index(text, needle)}, []int{bytes.Index(text, needle)})
	}
}

func testMembers[T uint8 | uint16 | uint32](t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, n := range lengths {
		src, bitmap := draw(n, func() T { return T(random.IntN(400)) }), draw(1+random.IntN(4), random.Uint64)
		got, offset := draw(MaskWords(n), random.Uint64), uint32(random.IntN(100)-50)
		want := slices.Clone(got)
		KeepMembers(got, src, bitmap, offset)
		keepMembersPlain(want, src, bitmap, offset)
		requireEqual(t, "KeepMembers", got, want)
	}
}

func TestKeepMembersMatchesItsTwin(t *testing.T) {
	t.Run("8", testMembers[uint8])
	t.Run("16", testMembers[uint16])
	t.Run("32", testMembers[uint32])
}

func TestArithmeticKernelsMatchTwins(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, n := range lengths {
		for _, shift := range []int{0, 20, 40} {
			word := func() int64 { return int64(random.Uint64()) >> (shift + random.IntN(20)) }
			a, b, p, q := draw(n, word), draw(n, word), word(), word()
			got, want := make([]int64, n), make([]int64, n)
			pair := func(x, y int64) []int64 { return []int64{x, y} }
			requireEqual(t, "Affine", pair(Affine(got, a, p, q), 0), pair(affinePlain(want, a, p, q), 0))
			requireEqual(t, "Affine", got, want)
			requireEqual(t, "Linear", pair(Linear(got, a, b, p, q)), pair(linearPlain(want, a, b, p, q)))
			requireEqual(t, "Linear", got, want)
			requireEqual(t, "Product", pair(Product(got, a, b)), pair(productPlain(want, a, b)))
			requireEqual(t, "Product", got, want)
		}
	}
}

func TestFindEachMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	const wanted = "a\x00\xff,"
	for range 100 {
		block := (*[Block]byte)(draw(Block, func() byte { return "ab\x00\xff,"[random.IntN(5)] }))
		got, want := make([]uint64, len(wanted)), make([]uint64, len(wanted))
		FindEach(block, wanted, got)
		findEachPlain(block, wanted, want)
		requireEqual(t, "FindEach", got, want)
	}
}

func TestAppendDigitMatchesItsTwin(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for _, n := range lengths {
		got, words := draw(n, random.Int32), draw(n, random.Int64)
		want := slices.Clone(got)
		AppendDigit(got, words, 77, -5)
		appendDigitPlain(want, words, 77, -5)
		requireEqual(t, "AppendDigit", got, want)
	}
}
