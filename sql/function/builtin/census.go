package builtin

import (
	"encoding/binary"
	"math"
	"slices"
)

// census counts a group's values by what a sum does not remember of them: a numeric's
// scale, or one of the classes below.
type census []classCount

type classCount struct{ class, count int64 }

const (
	nanClass = -1 - iota
	infinityClass
	negativeInfinityClass
)

func (c *census) add(class, copies int64) {
	at := slices.IndexFunc(*c, func(entry classCount) bool { return entry.class == class })
	if at < 0 {
		at, *c = len(*c), append(*c, classCount{class: class})
	}
	if (*c)[at].count += copies; (*c)[at].count == 0 {
		*c = slices.Delete(*c, at, at+1)
	}
}

// addExcess counts a value that is not finite.
func (c *census) addExcess(x float64, copies int64) {
	switch {
	case math.IsNaN(x):
		c.add(nanClass, copies)
	case x > 0:
		c.add(infinityClass, copies)
	default:
		c.add(negativeInfinityClass, copies)
	}
}

// excess returns the sum of the values that are not finite, or zero.
func (c census) excess() (sum float64) {
	for _, entry := range c {
		switch entry.class {
		case nanClass:
			return math.NaN()
		case infinityClass:
			sum += math.Inf(1)
		case negativeInfinityClass:
			sum += math.Inf(-1)
		}
	}
	return sum
}

// save must come last in a saved state.
func (c census) save(dst []byte) []byte {
	for _, entry := range c {
		dst = binary.AppendVarint(binary.AppendVarint(dst, entry.class), entry.count)
	}
	return dst
}

func (c *census) addSaved(saved []byte, copies int64) {
	for len(saved) > 0 {
		var class, count int64
		class, saved = nextCount(saved)
		count, saved = nextCount(saved)
		c.add(class, count*copies)
	}
}
