package storage

import (
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/lazymap"
)

// pins counts the snapshots of each commit.
type pins struct {
	mu     sync.Mutex
	counts map[uint64]int
}

// pin returns the published state, and keeps what it needs until unpin.
func (s *Store) pin() *state { return s.pinNewest(&s.published) }

func (s *Store) pinNewest(newest *atomic.Pointer[state]) *state {
	s.pins.mu.Lock()
	defer s.pins.mu.Unlock()
	current := newest.Load()
	lazymap.Set(&s.pins.counts, current.commit, s.pins.counts[current.commit]+1)
	return current
}

// repin adds a pin to a commit that has one.
func (s *Store) repin(commit uint64) {
	s.pins.mu.Lock()
	defer s.pins.mu.Unlock()
	s.pins.counts[commit]++
}

func (s *Store) unpin(commit uint64) {
	s.pins.mu.Lock()
	defer s.pins.mu.Unlock()
	s.pins.counts[commit]--
	if s.pins.counts[commit] == 0 {
		delete(s.pins.counts, commit)
	}
}

// horizon returns the oldest commit that any snapshot, now or later, can be of.
func (s *Store) horizon() uint64 {
	s.pins.mu.Lock()
	defer s.pins.mu.Unlock()
	oldest := s.published.Load().commit
	for commit := range s.pins.counts {
		oldest = min(oldest, commit)
	}
	return oldest
}
