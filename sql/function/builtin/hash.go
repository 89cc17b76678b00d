package builtin

import (
	"encoding/binary"
	"math/bits"

	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	register("Bytes and encodings",
		fn("hashtext", "PostgreSQL's 32-bit hash of text, as for the key of an advisory lock.", "hashtext('the quick brown fox')", "-716906088",
			kernel.F1("text -> int4", func(text []byte) int64 { return int64(int32(jenkins(text, 0))) }, infallible)),
		fn("hashtextextended", "Its 64-bit form, with a seed.", "hashtextextended('twelve bytes', 7)", "5524862673995121598",
			kernel.F2("text, int8 -> int8", jenkins, infallible)),
	)
}

// jenkins is Bob Jenkins's lookup3 hash, with PostgreSQL's initial state and its layout of the last block.
func jenkins(data []byte, seed int64) int64 {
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
	copy(last[9:], data[copy(last[:8], data):])
	add(last[:])
	for i, by := range [...]int{14, 11, 25, 16, 4, 14, 24} {
		to, from := &s[(i+2)%3], s[(i+1)%3]
		*to = (*to ^ from) - bits.RotateLeft32(from, by)
	}
	return int64(s[1])<<32 | int64(s[2])
}
