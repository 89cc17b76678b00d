//go:build !plainkernels

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

//go:generate go -C gen run . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg simd

var accelerated = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT

// keepRangeVector returns how many of the mask's words it has done.
func keepRangeVector(mask []uint64, src unsafe.Pointer, words int, width uintptr, lo, span uint64) int {
	switch width {
	case 1:
		keepRange8AVX2(&mask[0], (*byte)(src), words, lo, span)
	case 2:
		keepRange16AVX2(&mask[0], (*byte)(src), words, lo, span)
	case 4:
		keepRange32AVX2(&mask[0], (*byte)(src), words, lo, span)
	default:
		return 0
	}
	return words
}

func keepMembersVector(mask *uint64, src unsafe.Pointer, words int, width uintptr, bitmap []uint64, offset uint32) {
	last := uint64(64*len(bitmap) - 1)
	switch width {
	case 1:
		keepMembers8AVX2(mask, (*byte)(src), words, &bitmap[0], uint64(offset), last)
	case 2:
		keepMembers16AVX2(mask, (*byte)(src), words, &bitmap[0], uint64(offset), last)
	default:
		keepMembers32AVX2(mask, (*byte)(src), words, &bitmap[0], uint64(offset), last)
	}
}

func widenVector(dst *int64, src unsafe.Pointer, n int, width uintptr, base int64) {
	switch width {
	case 1:
		widen8AVX2(dst, (*byte)(src), n, base)
	case 2:
		widen16AVX2(dst, (*byte)(src), n, base)
	case 4:
		widen32AVX2(dst, (*byte)(src), n, base)
	default:
		widen64AVX2(dst, (*byte)(src), n, base)
	}
}
