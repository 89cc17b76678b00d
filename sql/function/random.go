package function

import (
	"math/bits"
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// RandomEnv is an Env whose random numbers can be seeded.
type RandomEnv interface {
	Random() *Random
}

// Random is a session's source of random numbers, safe for concurrent use. Once
// seeded it is xoroshiro128**, which gives PostgreSQL's sequence. The zero
// Random is unseeded.
type Random struct {
	seeded atomic.Bool
	mu     sync.Mutex
	state  [2]uint64
}

// Seed starts a repeatable sequence.
func (r *Random) Seed(seed uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.state { // SplitMix64
		seed += 0x9e3779b97f4a7c15
		x := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		x = (x ^ x>>27) * 0x94d049bb133111eb
		r.state[i] = x ^ x>>31
	}
	r.seeded.Store(true)
}

// Seeded reports whether the sequence is repeatable.
func (r *Random) Seeded() bool { return r.seeded.Load() }

// Uint64 returns the next 64 random bits.
func (r *Random) Uint64() uint64 {
	if !r.seeded.Load() {
		return rand.Uint64()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s, t := r.state[0], r.state[0]^r.state[1]
	r.state = [2]uint64{bits.RotateLeft64(s, 24) ^ t ^ t<<16, bits.RotateLeft64(t, 37)}
	return bits.RotateLeft64(s*5, 7) * 9
}
