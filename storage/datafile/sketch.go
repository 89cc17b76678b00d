package datafile

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const (
	sketchBits = 11 // a standard error of 2.3%
	sketchSize = 1 << sketchBits
)

// Sketch is a HyperLogLog count of distinct values; nil has seen none. It is
// written here so that adding a value inlines into the loop over a column.
type Sketch []byte

type registers [sketchSize]byte

func newSketch() Sketch { return make(Sketch, sketchSize) }

func (s Sketch) registers() *registers { return (*registers)(s) }

func (r *registers) add(hash uint64) {
	i := hash % sketchSize
	rank := byte(bits.LeadingZeros64(hash|sketchSize) + 1)
	if rank > r[i] {
		r[i] = rank
	}
}

func (s *Sketch) merge(other Sketch) {
	if *s == nil {
		*s = newSketch()
	}
	// The planner merges one for each partition, so it takes eight ranks at a time. No rank has its high bit set.
	const high = 0x8080808080808080
	own := s.registers()
	for i := 0; i < len(other); i += 8 {
		a, b := binary.LittleEndian.Uint64(own[i:]), binary.LittleEndian.Uint64(other[i:])
		keepsA := ((a | high) - b) & high >> 7 * 0xff
		binary.LittleEndian.PutUint64(own[i:], a&keepsA|b&^keepsA)
	}
}

// Distinct estimates how many different values were added.
func (s Sketch) Distinct() float64 {
	if s == nil {
		return 0
	}
	const m = float64(sketchSize)
	sum, empty := 0.0, 0.0
	for _, rank := range s {
		sum += math.Float64frombits(uint64(1023-int(rank)) << 52) // 2 to the power of -rank
		if rank == 0 {
			empty++
		}
	}
	estimate := 0.7213 / (1 + 1.079/m) * m * m / sum
	if estimate <= 2.5*m && empty > 0 { // linear counting is better for few values
		return math.Round(m * math.Log(m/empty))
	}
	return estimate
}

// Mix hashes a word. Stored sketches depend on it.
func Mix(w uint64) uint64 {
	hi, lo := bits.Mul64(w^0x2d358dccaa6c78a5, 0x9e3779b97f4a7c15)
	hi, lo = bits.Mul64(hi^lo, 0xbf58476d1ce4e5b9)
	return hi ^ lo
}
