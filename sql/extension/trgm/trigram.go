package trgm

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// trigram is three bytes: ASCII characters themselves, or a hash of others. Their top bits are flipped, so that it orders as signed bytes do.
type trigram uint32

const signBits = 0x808080

func trigramOf(chars []rune) trigram {
	b := []byte(string(chars))
	if len(b) > 3 {
		sum := tsearch.LegacyCRC32(string(b))
		b = []byte{byte(sum), byte(sum >> 8), byte(sum >> 16)}
	}
	return (trigram(b[0])<<16 | trigram(b[1])<<8 | trigram(b[2])) ^ signBits
}

// trigramsOf returns those of each word in turn, and the place at which each word's start. A word has two spaces before it and one after.
func trigramsOf(text string) (all []trigram, starts []int) {
	isGap := func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) }
	for word := range strings.FieldsFuncSeq(text, isGap) {
		starts = append(starts, len(all))
		padded := []rune("  " + strings.ToLower(word) + " ")
		for i := range len(padded) - 2 {
			all = append(all, trigramOf(padded[i:i+3]))
		}
	}
	return all, starts
}

// setOf returns the distinct trigrams of a text, in order.
func setOf(text string) []trigram {
	all, _ := trigramsOf(text)
	slices.Sort(all)
	return slices.Compact(all)
}

func show(text string) types.Array {
	var shown []types.Value
	for _, t := range setOf(text) {
		t ^= signBits
		written := string([]byte{byte(t >> 16), byte(t >> 8), byte(t)})
		if t&signBits != 0 || strings.ContainsFunc(written, func(c rune) bool { return c != ' ' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
			written = fmt.Sprintf("0x%06x", uint32(t))
		}
		shown = append(shown, types.TextValue(written))
	}
	return types.List(shown)
}

// ratio is the size of two sets' intersection over that of their union.
func ratio(shared, first, second int) float32 {
	if shared == 0 {
		return 0
	}
	return float32(shared) / float32(first+second-shared)
}

func similarity(r *kernel.Row, a, b string) float32 {
	first, second := setOf(a), kernel.Memo(r.Call, b, setOf)
	shared := 0
	for _, t := range first {
		if _, found := slices.BinarySearch(second, t); found {
			shared++
		}
	}
	return ratio(shared, len(first), len(second))
}

// extent is a run of a text's trigrams, from start on, with how many distinct ones it has and how many of those are wanted.
type extent struct{ start, distinct, shared int }

// bestExtent returns the greatest similarity of one text to a run of another's trigrams, or to a run of its whole words.
// As PostgreSQL does, it extends the run to each possible end in turn, and then moves its start forward if that does better.
func bestExtent(r *kernel.Row, wantedText, text string, wholeWords bool) (best float32) {
	wantedSet := kernel.Memo(r.Call, wantedText, setOf)
	all, starts := trigramsOf(text)
	wanted := make([]int, len(all))
	for i, t := range all {
		if _, found := slices.BinarySearch(wantedSet, t); found {
			wanted[i] = 1
		}
	}
	startsWord := func(i int) bool {
		_, found := slices.BinarySearch(starts, i)
		return found || i == len(all)
	}
	score := func(e extent) float32 { return ratio(e.shared, len(wantedSet), e.distinct) }

	var current extent
	if !wholeWords {
		current.start = slices.Index(wanted, 1)
	}
	last := map[trigram]int{} // the last place of each trigram so far
	for end := current.start; end >= 0 && end < len(all); end++ {
		if place, seen := last[all[end]]; !seen || place < current.start {
			current.distinct++
			current.shared += wanted[end]
		}
		last[all[end]] = end
		if wholeWords && !startsWord(end+1) || !wholeWords && wanted[end] == 0 {
			continue
		}
		pgerr.CheckInterrupt(r.Ctx)
		for shorter := current; shorter.start <= end; shorter.start++ {
			if (!wholeWords || startsWord(shorter.start)) && score(shorter) > score(current) {
				current = shorter
			}
			if last[all[shorter.start]] == shorter.start {
				shorter.distinct--
				shorter.shared -= wanted[shorter.start]
			}
		}
		best = max(best, score(current))
	}
	return best
}
