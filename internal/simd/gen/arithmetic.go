package main

import (
	b "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// multiply builds the low half of a product of words from products of their halves, which are all that AVX2 has.
func multiply(x, y reg.VecVirtual) reg.VecVirtual {
	low, cross, other := b.YMM(), b.YMM(), b.YMM()
	b.VPSRLQ(op.U8(32), x, cross)
	b.VPSRLQ(op.U8(32), y, other)
	b.VPMULUDQ(y, cross, cross)
	b.VPMULUDQ(x, other, other)
	b.VPMULUDQ(x, y, low)
	b.VPADDQ(other, cross, cross)
	b.VPSLLQ(op.U8(32), cross, cross)
	return add(low, cross)
}

func add(x, y reg.VecVirtual) reg.VecVirtual {
	b.VPADDQ(y, x, x)
	return x
}

// arithmetic emits a kernel that computes dst from some operands and the constants p and q, and gathers each operand's magnitudes in four lanes.
func arithmetic(name string, operands int, compute func(x []reg.VecVirtual, p, q reg.VecVirtual) reg.VecVirtual) {
	function(name, "func(dst, a, b *int64, n int, p, q int64, magnitudes *[2][4]int64)")
	dst, sources := param("dst"), []reg.Register{param("a"), param("b")}[:operands]
	p, q, n := broadcast(param("p"), 8), broadcast(param("q"), 8), param("n")
	zero, magnitudes := b.YMM(), []reg.VecVirtual{b.YMM(), b.YMM()}
	for _, y := range append(magnitudes, zero) {
		b.VPXOR(y, y, y)
	}
	at := b.GP64()
	b.XORQ(at, at)
	b.Label("loop")
	var loaded []reg.VecVirtual
	for i, src := range sources {
		x, magnitude := b.YMM(), b.YMM()
		b.VMOVDQU(op.Mem{Base: src, Index: at, Scale: 8}, x)
		b.VPCMPGTQ(x, zero, magnitude)
		b.VPXOR(x, magnitude, magnitude)
		b.VPOR(magnitude, magnitudes[i], magnitudes[i])
		loaded = append(loaded, x)
	}
	b.VMOVDQU(compute(loaded, p, q), op.Mem{Base: dst, Index: at, Scale: 8})
	b.ADDQ(op.U8(4), at)
	b.CMPQ(at, n)
	b.JNE(op.LabelRef("loop"))
	store(param("magnitudes"), magnitudes...)
	b.VZEROUPPER()
	b.RET()
}

func arithmeticKernels() {
	type y = reg.VecVirtual
	arithmetic("affine", 1, func(x []y, p, q y) y { return add(multiply(x[0], p), q) })
	arithmetic("linear", 2, func(x []y, p, q y) y { return add(multiply(x[0], p), multiply(x[1], q)) })
	arithmetic("product", 2, func(x []y, _, _ y) y { return multiply(x[0], x[1]) })
}
