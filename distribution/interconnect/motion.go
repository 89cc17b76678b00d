package interconnect

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/vector"
)

// AnySender makes Receive take whichever batch is ready.
const AnySender = -1

// Motion is the queues between the senders of one slice and their receivers.
// A batch changes hands without being copied, and returns to a free list.
type Motion struct {
	network   *Network
	depth     int
	senders   []sender
	receivers []receiver
	free      []*vector.Batch
}

type sender struct {
	process   *Process
	finished  bool
	blockedOn int
}

type receiver struct {
	process *Process
	queues  [][]*vector.Batch // by sender
	closed  bool
	from    int // whom it waits for
	turn    int // whom to try first, so that no sender starves
}

// NewMotion returns a motion whose queues each hold depth batches.
func (n *Network) NewMotion(senders, receivers, depth int) *Motion {
	m := &Motion{network: n, depth: depth, senders: make([]sender, senders), receivers: make([]receiver, receivers)}
	for i := range m.receivers {
		m.receivers[i].queues = make([][]*vector.Batch, senders)
	}
	return m
}

// AttachSender names the process behind a sender. It comes before its first Send.
func (m *Motion) AttachSender(index int, p *Process) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	m.senders[index].process = p
}

// AttachReceiver names the process behind a receiver. It comes before its first Receive.
func (m *Motion) AttachReceiver(index int, p *Process) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	m.receivers[index].process = p
}

// Send gives a batch away, waiting while the queue is full, and returns a used
// batch for the sender to fill next, if there is one. A closed receiver's
// batches are dropped.
func (m *Motion) Send(from, to int, b *vector.Batch) (spare *vector.Batch, err error) {
	metrics.MotionRows.Add(float64(b.Rows))
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	s, r := &m.senders[from], &m.receivers[to]
	for m.network.err == nil && !r.closed && len(r.queues[from]) >= m.depth {
		s.blockedOn = to
		s.process.wait(m)
	}
	if m.network.err != nil || r.closed {
		return b, m.network.err
	}
	r.queues[from] = append(r.queues[from], b)
	r.process.wake(m)
	if last := len(m.free) - 1; last >= 0 {
		spare, m.free = m.free[last], m.free[:last]
	}
	return spare, nil
}

// Finish says that a sender has sent everything.
func (m *Motion) Finish(from int) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	m.senders[from].finished = true
	for i := range m.receivers {
		m.receivers[i].process.wake(m)
	}
}

// Receive returns the next batch from one sender or from AnySender, and nil
// after the last. It takes back used, an earlier batch, which may be nil.
func (m *Motion) Receive(to, from int, used *vector.Batch) (*vector.Batch, error) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	if used != nil {
		m.free = append(m.free, used)
	}
	r := &m.receivers[to]
	for r.from = from; m.network.err == nil; r.process.wait(m) {
		if b := m.take(to); b != nil || m.awaited(r) < 0 {
			return b, nil
		}
	}
	return nil, m.network.err
}

func (m *Motion) take(to int) *vector.Batch {
	r := &m.receivers[to]
	for i := range m.senders {
		from := (r.turn + i) % len(m.senders)
		queue := r.queues[from]
		if len(queue) == 0 || r.from != AnySender && r.from != from {
			continue
		}
		b := queue[0]
		r.queues[from] = slices.Delete(queue, 0, 1)
		r.turn = from + 1
		// Waking a sender for each free place would cost a hand-off for each batch.
		if s := &m.senders[from]; s.blockedOn == to && len(r.queues[from]) <= m.depth/2 {
			s.process.wake(m)
		}
		return b
	}
	return nil
}

// awaited returns an unfinished sender that r reads from, or -1.
func (m *Motion) awaited(r *receiver) int {
	for from, s := range m.senders {
		if !s.finished && (r.from == AnySender || r.from == from) {
			return from
		}
	}
	return -1
}

// Close says that a receiver wants no more.
func (m *Motion) Close(to int) {
	m.network.mu.Lock()
	defer m.network.mu.Unlock()
	m.receivers[to].closed = true
	clear(m.receivers[to].queues)
	for _, s := range m.senders {
		s.process.wake(m)
	}
}

func (m *Motion) blame(p *Process) (string, *Process) {
	for _, s := range m.senders {
		if s.process == p {
			reader := m.receivers[s.blockedOn].process
			return fmt.Sprintf("for room in its queue to %s", reader), reader
		}
	}
	r := &m.receivers[slices.IndexFunc(m.receivers, func(r receiver) bool { return r.process == p })]
	writer := m.senders[m.awaited(r)].process
	return fmt.Sprintf("for rows from %s", writer), writer
}
