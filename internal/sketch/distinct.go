// Package sketch sums up many values in little memory. What a sketch says depends on the values alone:
// not on their order, nor on how they were divided among sketches that were then merged.
//
// This package is part of the engine's inside and has no stable API.
package sketch

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

const (
	registerBits = 12 // a standard error of 1.6%
	registers    = 1 << registerBits
	maxRank      = 64 - registerBits + 1
	// MaxExactCount is the greatest count that Distinct does not estimate. Its hashes then take as much memory as the registers.
	MaxExactCount = registers / 16
)

// Distinct counts different hashes: exactly while they are few, and then by HyperLogLog. The zero value has seen none.
type Distinct struct {
	// slots is a hash table with linear probing, at most half full. Zero is a free slot.
	slots []uint64
	count int
	// ranks take over from the slots.
	ranks *[registers]byte
}

// Add counts a hash, all of whose bits must be well mixed.
func (d *Distinct) Add(hash uint64) {
	if d.ranks == nil {
		d.addExactly(hash)
	} else {
		raise(d.ranks, hash)
	}
}

// AddAll counts some hashes.
func (d *Distinct) AddAll(hashes []uint64) {
	for len(hashes) > 0 && d.ranks == nil {
		d.addExactly(hashes[0])
		hashes = hashes[1:]
	}
	ranks := d.ranks
	for _, hash := range hashes {
		raise(ranks, hash)
	}
}

// AddEach counts each hash in its group's sketch, and returns the bytes by which they have grown.
func AddEach(sketches []Distinct, groups []int32, hashes []uint64) (grown int) {
	for i, hash := range hashes {
		d := &sketches[groups[i]]
		if d.ranks != nil {
			raise(d.ranks, hash)
			continue
		}
		grown -= d.Size()
		d.addExactly(hash)
		grown += d.Size()
	}
	return grown
}

// raise updates the register that a hash's low bits choose. Its rank is the place of the first one in the other bits.
func raise(ranks *[registers]byte, hash uint64) {
	register := hash % registers
	rank := bits.LeadingZeros64(hash|(registers-1)) + 1
	ranks[register] = byte(max(int(ranks[register]), rank))
}

func (d *Distinct) addExactly(hash uint64) {
	if d.slots == nil {
		d.slots = make([]uint64, 4)
	}
	hash = max(hash, 1) // zero marks a free slot
	mask := uint64(len(d.slots) - 1)
	i := hash & mask
	for ; d.slots[i] != 0; i = (i + 1) & mask {
		if d.slots[i] == hash {
			return
		}
	}
	d.slots[i] = hash
	d.count++
	switch {
	case d.count > MaxExactCount:
		d.become(Distinct{ranks: new([registers]byte)})
	case 2*d.count > len(d.slots):
		d.become(Distinct{slots: make([]uint64, 2*len(d.slots))})
	}
}

// become moves the hashes to a roomier form.
func (d *Distinct) become(roomier Distinct) {
	for _, hash := range d.slots {
		if hash != 0 {
			roomier.Add(hash)
		}
	}
	*d = roomier
}

// Size returns the bytes that d points to.
func (d *Distinct) Size() int {
	if d.ranks != nil {
		return registers
	}
	return 8 * len(d.slots)
}

// Append appends the form that Merge takes: the registers, or else the hashes, which are shorter.
func (d *Distinct) Append(dst []byte) []byte {
	if d.ranks != nil {
		return append(dst, d.ranks[:]...)
	}
	for _, hash := range d.slots {
		if hash != 0 {
			dst = binary.LittleEndian.AppendUint64(dst, hash)
		}
	}
	return dst
}

// Merge adds all that another sketch had seen.
func (d *Distinct) Merge(saved []byte) {
	if len(saved) < registers {
		for hash := range slices.Chunk(saved, 8) {
			d.Add(binary.LittleEndian.Uint64(hash))
		}
		return
	}
	if d.ranks == nil {
		d.become(Distinct{ranks: new([registers]byte)})
	}
	for i, rank := range saved {
		d.ranks[i] = max(d.ranks[i], rank)
	}
}

// Count returns the number of different hashes. Its estimate is that of Ertl, "New cardinality estimation algorithms
// for HyperLogLog sketches" (2017), without the term for full registers, which 64 bits make needless.
func (d *Distinct) Count() int64 {
	if d.ranks == nil {
		return int64(d.count)
	}
	var withRank [maxRank + 1]float64
	for _, rank := range d.ranks {
		withRank[rank]++
	}
	sum := 0.0
	for rank := maxRank; rank > 0; rank-- {
		sum = (sum + withRank[rank]) / 2
	}
	sum += registers * sigma(withRank[0]/registers)
	return max(int64(math.Round(registers*registers/(2*math.Ln2*sum))), MaxExactCount+1)
}

// sigma is x + x² + 2x⁴ + 4x⁸ + …, for x below one.
func sigma(x float64) float64 {
	sum := x
	for weight, previous := 1.0, -1.0; sum != previous; weight *= 2 {
		x *= x
		previous = sum
		sum += x * weight
	}
	return sum
}
