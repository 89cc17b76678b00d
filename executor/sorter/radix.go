package sorter

import (
	"math/bits"

	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// maxDigitBits keeps a pass's buckets within the first cache, and their pages within the TLB.
	maxDigitBits   = 11
	insertionLimit = 24
)

// radixSorter sorts words by the highest bits that differ, and then each large bucket likewise.
type radixSorter struct {
	spare []uint64
	// ends has the buckets of each pass that is under way.
	ends []int32
}

// sort returns scratch space of the same length.
func (s *radixSorter) sort(words []uint64) []uint64 {
	s.spare = vector.Resize(s.spare, len(words))
	if len(words) <= insertionLimit {
		insertInto(words, words)
	} else {
		s.pass(words, s.spare)
	}
	return s.spare
}

// survey returns the extremes of some words, and whether they are in order already.
func survey(words []uint64) (least, greatest uint64, ordered bool) {
	least, greatest = words[0], words[0]
	var shortfall uint64
	for _, word := range words {
		least = min(least, word)
		greatest = max(greatest, word)
		shortfall |= greatest - word // zero while each word is the greatest so far
	}
	return least, greatest, shortfall == 0
}

func (s *radixSorter) pass(words, spare []uint64) {
	least, greatest, ordered := survey(words)
	if ordered {
		return
	}
	// With about as many buckets as words, few are left to be inserted.
	digitBits := min(bits.Len(uint(len(words))), maxDigitBits)
	shift := max(bits.Len64(greatest-least)-digitBits, 0) & 63
	outer := len(s.ends)
	buckets := int((greatest-least)>>shift) + 1
	s.ends = append(s.ends, make([]int32, buckets)...)
	ends := s.ends[outer:]
	fullest := scatter(spare, words, ends, least, shift)
	if fullest > insertionLimit {
		var start int32
		for _, end := range ends {
			if end-start > insertionLimit {
				s.pass(spare[start:end], words[start:end])
			}
			start = end
		}
	}
	s.ends = s.ends[:outer]
	insertInto(words, spare)
}

// scatter copies words into their buckets, leaves where those end, and returns the size of the largest.
func scatter(dst, words []uint64, ends []int32, least uint64, shift int) (fullest int32) {
	for _, word := range words {
		ends[(word-least)>>(shift&63)]++
	}
	var start int32
	for digit, count := range ends {
		ends[digit], start = start, start+count
		fullest = max(fullest, count)
	}
	for _, word := range words {
		end := &ends[(word-least)>>(shift&63)]
		dst[*end] = word
		*end++
	}
	return fullest
}

// insertInto sorts words that are nearly in order into dst, which may be the same slice.
func insertInto(dst, words []uint64) {
	dst = dst[:len(words)]
	last := words[0]
	dst[0] = last
	for i := 1; i < len(words); i++ {
		// Changing places with the word before takes no branch, and that is mostly enough.
		word := min(words[i], last)
		last = max(words[i], last)
		dst[i] = last
		j := i - 1
		for ; j > 0 && dst[j-1] > word; j-- {
			dst[j] = dst[j-1]
		}
		dst[j] = word
	}
}
