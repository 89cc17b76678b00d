package lock

import "github.com/gpgo/gpgo/sql/pgerr"

// Deadlock detection.
//
// The waits-for graph has two kinds of edge, as in PostgreSQL. A hard edge leads to
// an owner that holds a conflicting lock. A soft edge leads to one that is merely
// ahead in the queue. Only a new request adds an edge that can close a cycle, so
// each is checked as it is queued, and no timer is needed.
//
// A cycle of hard edges is a deadlock, and the new request fails. A cycle with a
// soft edge is undone by letting that edge's request jump the queue. For example:
//
//	A holds Share on t
//	B wants Exclusive on t    B -> A, hard
//	C holds Exclusive on u
//	C wants Share on t        C -> B, soft
//	A wants Share on u        A -> C, hard, which closes the cycle
//
// C jumps ahead of B and shares t with A, so nobody fails.

// mayBeAwaited is false if no request waits for o, which then cannot close a cycle.
// That spares each newcomer to a long queue the search of all the pairs in it.
func (m *Manager) mayBeAwaited(o *Owner) bool {
	for _, r := range m.queue {
		if r.owner.sameSession(o) {
			return true // others may be behind it
		}
		for blocker, isSoft := range m.blockers(r) {
			if isSoft {
				break // hard edges come first
			}
			if blocker.sameSession(o) {
				return true
			}
		}
	}
	return false
}

// breakCycles lets requests jump the queue until no cycle passes through o, and
// fails if one is made of hard edges alone.
func (m *Manager) breakCycles(o *Owner) error {
	for {
		soft, found := m.findPath(o, o, map[*Owner]bool{})
		if !found {
			return nil
		}
		if soft == nil {
			return pgerr.New(pgerr.DeadlockDetected, "deadlock detected").
				Detail("This transaction would wait for another that is waiting for it.").
				Hint("Retry the transaction.")
		}
		soft.jumpsQueue = true
		m.grantWaiting()
	}
}

// findPath looks for a chain of waits between two owners, and returns the request
// of its first soft edge, if it has one.
func (m *Manager) findPath(from, to *Owner, seen map[*Owner]bool) (soft *request, found bool) {
	seen[from] = true
	for _, r := range m.queue {
		if !r.owner.sameSession(from) {
			continue
		}
		for blocker, isSoft := range m.blockers(r) {
			found = blocker.sameSession(to)
			if !found && !seen[blocker] {
				soft, found = m.findPath(blocker, to, seen)
			}
			if !found {
				continue
			}
			if isSoft {
				soft = r
			}
			return soft, true
		}
	}
	return nil, false
}
