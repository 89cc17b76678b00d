// Package jenkins is the hash function of PostgreSQL.
//
// This package is part of the engine's inside and has no stable API.
package jenkins

import (
	"encoding/binary"
	"math/bits"
)

// Hash is Bob Jenkins's lookup3 hash, with PostgreSQL's initial state and its layout of the last block.
func Hash(data []byte, seed int64) int64 {
	start := 0x9e3779b9 + 3923095 + uint32(len(data))
	s := [3]uint32{start, start, start}
	add := func(block []byte) {
		for i := range s {
			s[i] += binary.LittleEndian.Uint32(block[4*i:])
		}
	}
	mix := func() {
		for i, by := range [...]int{4, 6, 8, 16, 19, 4} {
			a, b, c := &s[i%3], &s[(i+1)%3], &s[(i+2)%3]
			*a = (*a - *c) ^ bits.RotateLeft32(*c, by)
			*c += *b
		}
	}
	if seed != 0 {
		s[0], s[1] = s[0]+uint32(seed>>32), s[1]+uint32(seed)
		mix()
	}
	for ; len(data) >= 12; data = data[12:] {
		add(data)
		mix()
	}
	var last [12]byte
	// PostgreSQL leaves the ninth byte of the last block empty.
	copied := copy(last[:8], data)
	copy(last[9:], data[copied:])
	add(last[:])
	for i, by := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		to, from := &s[(i+2)%3], s[(i+1)%3]
		*to = (*to ^ from) - bits.RotateLeft32(from, by)
	}
	return int64(s[1])<<32 | int64(s[2])
}
