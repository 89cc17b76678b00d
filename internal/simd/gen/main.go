// Command gen writes package simd's AVX2 kernels. It is a module of its own so
// that the product does not depend on avo.
package main

import (
	"fmt"
	"math/bits"

	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	b.ConstraintExpr("!plainkernels")
	for _, width := range []int{1, 2, 4} {
		keepRange(width)
	}
	for _, width := range []int{1, 2, 4, 8} {
		widen(width)
	}
	compare("less", b.VPCMPGTQ)
	compare("equal", b.VPCMPEQQ)
	rows()
	findTriple()
	findEach()
	appendDigit()
	bounds()
	sumHalves()
	countFour()
	sumFour()
	for _, width := range []int{1, 2, 4} {
		keepMembers(width)
	}
	arithmeticKernels()
	b.Generate()
}

func function(name, signature string) {
	b.TEXT(name+"AVX2", b.NOSPLIT, signature)
	b.Pragma("noescape")
}

func param(name string) reg.Register { return b.Load(b.Param(name), b.GP64()) }

func broadcast(value reg.Register, width int) reg.VecVirtual {
	x, y := b.XMM(), b.YMM()
	b.VMOVQ(value, x)
	map[int]func(...op.Op){1: b.VPBROADCASTB, 2: b.VPBROADCASTW, 4: b.VPBROADCASTD, 8: b.VPBROADCASTQ}[width](x, y)
	return y
}

// repeat runs body until count, lowered by step each time, is zero.
func repeat(count reg.Register, step int, body func()) {
	b.Label("loop")
	body()
	b.SUBQ(op.U8(step), count)
	b.JNZ(op.LabelRef("loop"))
	b.VZEROUPPER()
}

// join builds a mask word from parts of the given number of bits.
func join(partBits int, part func(i int, dst reg.Register)) reg.Register {
	word := b.GP64()
	part(0, word.As32())
	for i := 1; i < 64/partBits; i++ {
		next := b.GP64()
		part(i, next.As32())
		b.SHLQ(op.U8(i*partBits), next)
		b.ORQ(next, word)
	}
	return word
}

func keepRange(width int) {
	function(fmt.Sprint("keepRange", 8*width), "func(mask *uint64, src *byte, words int, lo, span uint64)")
	mask, src, words := param("mask"), param("src"), param("words")
	lo, span := broadcast(param("lo"), width), broadcast(param("span"), width)
	// x is in range if min(x-lo, span) == x-lo, unsigned.
	inRange := func(vector int) reg.VecVirtual {
		x, least := b.YMM(), b.YMM()
		b.VMOVDQU(op.Mem{Base: src, Disp: 32 * vector}, x)
		map[int]func(...op.Op){1: b.VPSUBB, 2: b.VPSUBW, 4: b.VPSUBD}[width](lo, x, x)
		map[int]func(...op.Op){1: b.VPMINUB, 2: b.VPMINUW, 4: b.VPMINUD}[width](span, x, least)
		map[int]func(...op.Op){1: b.VPCMPEQB, 2: b.VPCMPEQW, 4: b.VPCMPEQD}[width](least, x, x)
		return x
	}
	repeat(words, 1, func() {
		var word reg.Register
		switch width {
		case 1:
			word = join(32, func(i int, dst reg.Register) { b.VPMOVMSKB(inRange(i), dst) })
		case 2:
			word = join(32, func(i int, dst reg.Register) {
				low, high := inRange(2*i), inRange(2*i+1)
				b.VPACKSSWB(high, low, low)
				b.VPERMQ(op.U8(0xd8), low, low) // packing interleaves the two halves
				b.VPMOVMSKB(low, dst)
			})
		default:
			word = join(8, func(i int, dst reg.Register) { b.VMOVMSKPS(inRange(i), dst) })
		}
		b.ANDQ(word, op.Mem{Base: mask})
		b.ADDQ(op.U8(8), mask)
		b.ADDQ(op.U32(64*width), src)
	})
	b.RET()
}

// keepMembers looks eight rows up in a bitmap at once.
func keepMembers(width int) {
	function(fmt.Sprint("keepMembers", 8*width), "func(mask *uint64, src *byte, words int, bitmap *uint64, offset, last uint64)")
	mask, src, words, bitmap := param("mask"), param("src"), param("words"), param("bitmap")
	offset, last := broadcast(param("offset"), 4), broadcast(param("last"), 4)
	low := b.GP64()
	b.MOVQ(op.U32(31), low)
	lowBits := broadcast(low, 4)
	repeat(words, 1, func() {
		b.ANDQ(join(8, func(i int, dst reg.Register) {
			x, inside, index, found := b.YMM(), b.YMM(), b.YMM(), b.YMM()
			if from := (op.Mem{Base: src, Disp: 8 * width * i}); width == 4 {
				b.VMOVDQU(from, x)
			} else {
				map[int]func(...op.Op){1: b.VPMOVZXBD, 2: b.VPMOVZXWD}[width](from, x)
			}
			b.VPADDD(offset, x, x)
			b.VPMINUD(last, x, inside)
			b.VPCMPEQD(x, inside, inside)
			b.VPSRLD(op.U8(5), x, index)
			b.VPXOR(found, found, found)
			b.VPGATHERDD(inside, op.Mem{Base: bitmap, Index: index, Scale: 4}, found) // leaves the lanes outside zero
			b.VPANDN(lowBits, x, x)
			b.VPSLLVD(x, found, found)
			b.VMOVMSKPS(found, dst)
		}), op.Mem{Base: mask})
		b.ADDQ(op.U8(8), mask)
		b.ADDQ(op.U32(64*width), src)
	})
	b.RET()
}

func widen(width int) {
	function(fmt.Sprint("widen", 8*width), "func(dst *int64, src *byte, n int, base int64)")
	dst, src, n, base := param("dst"), param("src"), param("n"), broadcast(param("base"), 8)
	repeat(n, 16, func() {
		for i := range 4 {
			x, from := b.YMM(), op.Mem{Base: src, Disp: 4 * width * i}
			if width == 8 {
				b.VMOVDQU(from, x)
			} else {
				map[int]func(...op.Op){1: b.VPMOVZXBQ, 2: b.VPMOVZXWQ, 4: b.VPMOVZXDQ}[width](from, x)
			}
			b.VPADDQ(base, x, x)
			b.VMOVDQU(x, op.Mem{Base: dst, Disp: 32 * i})
		}
		b.ADDQ(op.U32(128), dst)
		b.ADDQ(op.U32(16*width), src)
	})
	b.RET()
}

// compare emits a kernel from an instruction that computes second OP first.
func compare(name string, instruction func(...op.Op)) {
	function(name, "func(mask *uint64, a, b *int64, words int)")
	mask, left, right, words := param("mask"), param("a"), param("b"), param("words")
	repeat(words, 1, func() {
		b.MOVQ(join(4, func(i int, dst reg.Register) {
			x := b.YMM()
			b.VMOVDQU(op.Mem{Base: right, Disp: 32 * i}, x)
			instruction(op.Mem{Base: left, Disp: 32 * i}, x, x)
			b.VMOVMSKPD(x, dst)
		}), op.Mem{Base: mask})
		b.ADDQ(op.U8(8), mask)
		b.ADDQ(op.U32(512), left)
		b.ADDQ(op.U32(512), right)
	})
	b.RET()
}

// bounds leaves the least of each of eight lanes in one array, and the greatest in another.
func bounds() {
	function("bounds", "func(src *int64, n int, least, greatest *[8]int64)")
	src, n := param("src"), param("n")
	var least, greatest [2]reg.VecVirtual
	for i := range least {
		least[i], greatest[i] = b.YMM(), b.YMM()
		b.VMOVDQU(op.Mem{Base: src, Disp: 32 * i}, least[i])
		b.VMOVDQU(least[i], greatest[i])
	}
	b.Label("loop")
	for i := range least {
		x, below, above := b.YMM(), b.YMM(), b.YMM()
		b.VMOVDQU(op.Mem{Base: src, Disp: 32 * i}, x)
		b.VPCMPGTQ(x, least[i], below)
		b.VPCMPGTQ(greatest[i], x, above)
		b.VBLENDVPD(below, x, least[i], least[i])
		b.VBLENDVPD(above, x, greatest[i], greatest[i])
	}
	b.ADDQ(op.U8(64), src)
	b.SUBQ(op.U8(8), n)
	b.JNZ(op.LabelRef("loop"))
	store(param("least"), least[:]...)
	store(param("greatest"), greatest[:]...)
	b.VZEROUPPER()
	b.RET()
}

// sumHalves leaves, for each of four lanes, the sum of the words' low halves, of their high halves as unsigned, and of their signs.
func sumHalves() {
	function("sumHalves", "func(src *int64, n int, sums *[3][4]int64)")
	src, n := param("src"), param("n")
	low, high, signs, zero := b.YMM(), b.YMM(), b.YMM(), b.YMM()
	for _, y := range []reg.VecVirtual{low, high, signs, zero} {
		b.VPXOR(y, y, y)
	}
	b.Label("loop")
	x, part := b.YMM(), b.YMM()
	b.VMOVDQU(op.Mem{Base: src}, x)
	b.VPBLENDD(op.U8(0xaa), zero, x, part)
	b.VPADDQ(part, low, low)
	b.VPSRLQ(op.U8(32), x, part)
	b.VPADDQ(part, high, high)
	b.VPSRLQ(op.U8(63), x, part)
	b.VPADDQ(part, signs, signs)
	b.ADDQ(op.U8(32), src)
	b.SUBQ(op.U8(4), n)
	b.JNZ(op.LabelRef("loop"))
	store(param("sums"), low, high, signs)
	b.VZEROUPPER()
	b.RET()
}

// fourGroups returns, for four groups from the parameter first on, its number in each lane and a total of zero.
func fourGroups(width int) (numbers, totals []reg.VecVirtual) {
	first := param("first")
	for range 4 {
		total := b.YMM()
		b.VPXOR(total, total, total)
		numbers, totals = append(numbers, broadcast(first, width)), append(totals, total)
		b.INCQ(first)
	}
	return numbers, totals
}

func countFour() {
	function("countFour", "func(groups *int32, n int, first uint64, lanes *[4][8]int32)")
	groups, n := param("groups"), param("n")
	numbers, totals := fourGroups(4)
	b.Label("loop")
	ids, matches := b.YMM(), b.YMM()
	b.VMOVDQU(op.Mem{Base: groups}, ids)
	for g, total := range totals {
		b.VPCMPEQD(ids, numbers[g], matches)
		b.VPSUBD(matches, total, total)
	}
	b.ADDQ(op.U8(32), groups)
	b.SUBQ(op.U8(8), n)
	b.JNZ(op.LabelRef("loop"))
	store(param("lanes"), totals...)
	b.VZEROUPPER()
	b.RET()
}

func sumFour() {
	function("sumFour", "func(groups *int32, words *int64, n int, first uint64, lanes *[4][4]int64)")
	groups, words, n := param("groups"), param("words"), param("n")
	numbers, totals := fourGroups(8)
	b.Label("loop")
	ids, x, matches := b.YMM(), b.YMM(), b.YMM()
	b.VPMOVZXDQ(op.Mem{Base: groups}, ids)
	b.VMOVDQU(op.Mem{Base: words}, x)
	for g, total := range totals {
		b.VPCMPEQQ(ids, numbers[g], matches)
		b.VPAND(x, matches, matches)
		b.VPADDQ(matches, total, total)
	}
	b.ADDQ(op.U8(16), groups)
	b.ADDQ(op.U8(32), words)
	b.SUBQ(op.U8(4), n)
	b.JNZ(op.LabelRef("loop"))
	store(param("lanes"), totals...)
	b.VZEROUPPER()
	b.RET()
}

func store(dst reg.Register, vectors ...reg.VecVirtual) {
	for i, y := range vectors {
		b.VMOVDQU(y, op.Mem{Base: dst, Disp: 32 * i})
	}
}

// rows stores eight positions for each byte of the mask, and keeps as many as it has bits.
func rows() {
	positions := b.GLOBL("bitPositions", b.RODATA|b.NOPTR)
	for pattern := range 256 {
		var packed uint64
		for rest, i := uint8(pattern), 0; rest != 0; rest, i = rest&(rest-1), i+1 {
			packed |= uint64(bits.TrailingZeros8(rest)) << (8 * i)
		}
		b.DATA(8*pattern, op.U64(packed))
	}
	function("rows", "func(dst *int32, mask *uint64, words int, base int32) int")
	dst, mask, words, base := param("dst"), param("mask"), param("words"), broadcast(param("base"), 4)
	table, n, eight := b.GP64(), b.GP64(), b.GP64()
	b.LEAQ(positions, table)
	b.XORQ(n, n)
	b.MOVQ(op.U32(8), eight)
	step := broadcast(eight, 4)
	repeat(words, 1, func() {
		for i := range 8 {
			pattern, x := b.GP64(), b.YMM()
			b.MOVBQZX(op.Mem{Base: mask, Disp: i}, pattern)
			b.VPMOVZXBD(op.Mem{Base: table, Index: pattern, Scale: 8}, x)
			b.VPADDD(base, x, x)
			b.VMOVDQU(x, op.Mem{Base: dst, Index: n, Scale: 4})
			b.POPCNTQ(pattern, pattern)
			b.ADDQ(pattern, n)
			b.VPADDD(step, base, base)
		}
		b.ADDQ(op.U8(8), mask)
	})
	b.Store(n, b.ReturnIndex(0))
	b.RET()
}

// findTriple returns the first place, in some blocks of 32, where three texts all have their own byte, or -1.
func findTriple() {
	function("findTriple", "func(a, b, c *byte, blocks int, x, y, z uint64) int")
	texts := []reg.Register{param("a"), param("b"), param("c")}
	wanted := []reg.VecVirtual{broadcast(param("x"), 1), broadcast(param("y"), 1), broadcast(param("z"), 1)}
	at, found := b.GP64(), b.GP64()
	b.XORQ(at, at)
	repeat(param("blocks"), 1, func() {
		all, one := b.YMM(), b.YMM()
		b.VPCMPEQB(op.Mem{Base: texts[0], Index: at, Scale: 1}, wanted[0], all)
		for i := 1; i < len(texts); i++ {
			b.VPCMPEQB(op.Mem{Base: texts[i], Index: at, Scale: 1}, wanted[i], one)
			b.VPAND(one, all, all)
		}
		b.VPMOVMSKB(all, found.As32())
		b.TESTL(found.As32(), found.As32())
		b.JNZ(op.LabelRef("found"))
		b.ADDQ(op.U8(32), at)
	})
	b.MOVQ(op.I32(-1), at)
	b.Store(at, b.ReturnIndex(0))
	b.RET()

	b.Label("found")
	b.VZEROUPPER()
	b.BSFL(found.As32(), found.As32())
	b.ADDQ(found, at)
	b.Store(at, b.ReturnIndex(0))
	b.RET()
}

// findEach leaves, for each of n wanted bytes, a bit for every byte of a block of 64 that equals it.
func findEach() {
	function("findEach", "func(block, wanted *byte, n int, found *uint64)")
	block, wanted, found := param("block"), param("wanted"), param("found")
	halves := []reg.VecVirtual{b.YMM(), b.YMM()}
	for i, half := range halves {
		b.VMOVDQU(op.Mem{Base: block, Disp: 32 * i}, half)
	}
	repeat(param("n"), 1, func() {
		x := b.YMM()
		b.VPBROADCASTB(op.Mem{Base: wanted}, x)
		b.MOVQ(join(32, func(i int, dst reg.Register) {
			equal := b.YMM()
			b.VPCMPEQB(halves[i], x, equal)
			b.VPMOVMSKB(equal, dst)
		}), op.Mem{Base: found})
		b.INCQ(wanted)
		b.ADDQ(op.U8(8), found)
	})
	b.RET()
}

// appendDigit takes the low halves of eight words at a time.
func appendDigit() {
	function("appendDigit", "func(numbers *int32, words *int64, n int, radix, origin uint64)")
	numbers, words := param("numbers"), param("words")
	radix, origin := broadcast(param("radix"), 4), broadcast(param("origin"), 4)
	repeat(param("n"), 8, func() {
		digits, x := b.YMM(), b.YMM()
		b.VMOVDQU(op.Mem{Base: words}, digits)
		b.VSHUFPS(op.U8(0x88), op.Mem{Base: words, Disp: 32}, digits, digits)
		b.VPERMQ(op.U8(0xd8), digits, digits) // shuffling interleaves the two halves
		b.VPSUBD(origin, digits, digits)
		b.VPMULLD(op.Mem{Base: numbers}, radix, x)
		b.VPADDD(digits, x, x)
		b.VMOVDQU(x, op.Mem{Base: numbers})
		b.ADDQ(op.U8(64), words)
		b.ADDQ(op.U8(32), numbers)
	})
	b.RET()
}
