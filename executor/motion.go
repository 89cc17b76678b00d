package executor

import (
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/distribution/interconnect"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newReceiver) }

// sharedMotion is a motion's queues and senders. The senders start when the first
// receiver asks for rows, which is after the jobs of its pipeline are done.
type sharedMotion struct {
	created, started sync.Once
	queues           *interconnect.Motion
	receivers        int
	// openReceivers counts those that still want rows. The last to close stops the senders.
	openReceivers atomic.Int32
	senders       atomic.Pointer[gang]
	// postponed is the error of a sender that stopped without stopping the others.
	postponed atomic.Pointer[error]
}

// err returns why a sender's rows have ended early, if any have.
func (m *sharedMotion) err() error {
	if err := m.senders.Load().err(); err != nil {
		return err
	}
	if err := m.postponed.Load(); err != nil {
		return *err
	}
	return nil
}

// receiver is one worker's end of a motion.
type receiver struct {
	w      *worker
	node   *plan.Motion
	motion *sharedMotion
	closed bool
}

func (w *worker) newReceiver(n *plan.Motion) (operator, outputColumns) {
	senders := w.run.gangSize(n.Input)
	receivers := w.gangSize
	if n.Kind == plan.Gather {
		receivers = 1
	}
	if n == w.collecting || senders == 1 && receivers == 1 {
		// No row changes workers, so the input runs here, without a queue.
		return w.open(n.Input), n.Input.Head().Columns
	}
	m := shared[sharedMotion](w.run, n)
	m.created.Do(func() {
		m.queues = w.run.network.NewMotion(senders, receivers, w.run.options.QueueDepth)
		m.receivers = receivers
		m.openReceivers.Store(int32(receivers))
	})
	m.queues.AttachReceiver(w.segment, w.process)
	r := &receiver{w: w, node: n, motion: m}
	return deferred(func() (operator, error) {
		if len(n.Merge) == 0 {
			return r.from(interconnect.AnySender), nil
		}
		streams := make([]operator, senders)
		for sender := range streams {
			streams[sender] = r.from(sender)
		}
		return w.newMerger(streams, w.newOrdering(n.Columns, n.Merge)), nil
	}, r.close), n.Columns
}

// from yields the batches of one sender, or of any.
func (r *receiver) from(sender int) operator {
	r.motion.started.Do(r.startSenders)
	var b *vector.Batch
	return generator(func() (_ *vector.Batch, err error) {
		b, err = r.motion.queues.Receive(r.w.segment, sender, b)
		if b == nil && err == nil {
			err = r.motion.err()
		}
		return b, err
	})
}

func (r *receiver) startSenders() {
	m := r.motion
	senders := r.w.run.newGang(r.w.ctx, r.node.Input, r.node.Slice, nil)
	m.senders.Store(senders)
	for _, w := range senders.workers {
		m.queues.AttachSender(w.segment, w.process)
	}
	send := func(w *worker) error { return w.send(r.node, m) }
	finish := func(w *worker) { m.queues.Finish(w.segment) }
	senders.start(send, finish)
}

func (r *receiver) close() {
	if r.closed {
		return
	}
	r.closed = true
	r.motion.queues.Close(r.w.segment)
	senders := r.motion.senders.Load()
	isLast := r.motion.openReceivers.Add(-1) == 0
	if isLast && senders != nil {
		senders.cancel(errFinished)
	}
}

// sender fills a batch for each receiver, and sends it when it is large enough
// to be worth a hand-off.
type sender struct {
	w       *worker
	queues  *interconnect.Motion
	filling []*vector.Batch
	// filled is about the bytes in each of those.
	filled []int
	// reservation pays for its batches, in the queues and at both ends.
	reservation *reservation
	// batchBytes is the size at which one is sent, and sent the bytes so far.
	batchBytes, sent int
}

const (
	// leastBatchBytes is what a motion's batches shrink to when memory is short.
	leastBatchBytes = 4 << 10
	// firstBatchBytes is their first size under a cursor, whose idle memory pays for a queue of such.
	firstBatchBytes = 1 << 10
)

// resize sets the size of the batches for rows like b's: full ones, if their memory can be had.
// Under a cursor, which may never be read further, they start small and grow with what has been sent.
func (s *sender) resize(b *vector.Batch) {
	wanted := min(b.RowBytes()*vector.BatchRows*3/4, vector.BatchBytes)
	var free int64
	if s.w.run.paced.Load() {
		wanted = min(wanted, max(s.sent/16, firstBatchBytes))
		free = workingBytes // there may be thousands of cursors, so it counts too
	}
	if wanted <= s.batchBytes {
		return
	}
	// Buffers grow by doubling, and so have room to spare.
	held := int64(len(s.filling)*(s.w.run.options.QueueDepth+2)) * 3 / 2
	for wanted > max(s.batchBytes, leastBatchBytes) && !s.reservation.tryResize(free+held*int64(wanted)) {
		wanted /= 2
	}
	s.batchBytes = max(s.batchBytes, wanted)
}

func (w *worker) send(n *plan.Motion, m *sharedMotion) error {
	s := &sender{w: w, queues: m.queues, filling: make([]*vector.Batch, m.receivers), filled: make([]int, m.receivers)}
	s.reservation = w.spillable(n)
	if w.run.paced.Load() {
		w.run.onClose(s.reservation.Release) // its batches may stay in the queues for as long
	} else {
		defer s.reservation.Release()
	}
	columns := newPicker(n.Input.Head().Columns, n.Columns)
	keys := newPicker(n.Input.Head().Columns, n.Keys)
	placer := distribution.NewPlacer(w.typesOf(n.Keys))
	rows := make([][]int32, m.receivers) // nil sends all
	ways := 1
	if n.Kind == plan.Redistribute {
		ways = m.receivers
	}
	route := func(b *vector.Batch) error {
		if ways > 1 {
			splitBySegment(rows, placer.Groups(keys.pick(b).Columns))
		}
		picked := columns.pick(b)
		rowBytes := picked.RowBytes()
		for to := range rows {
			if err := s.add(to, picked, rows[to], rowBytes); err != nil {
				return err
			}
		}
		return nil
	}
	var pieces cutter
	err := drain(w.open(n.Input), func(b *vector.Batch) error {
		s.resize(columns.pick(b))
		return pieces.inPiecesOf(b, 2*ways*s.batchBytes, route)
	})
	if isPostponed(err) {
		// The rows before the failure are still sent, and may be all that is wanted.
		failure := err
		m.postponed.CompareAndSwap(nil, &failure)
		err = nil
	}
	for to := 0; err == nil && to < m.receivers; to++ {
		err = s.flush(to)
	}
	return err
}

// splitBySegment lists in rows[s] the positions of the groups that segment s owns.
func splitBySegment(rows [][]int32, groups []distribution.Group) {
	for segment := range rows {
		rows[segment] = vector.Resize(rows[segment], len(groups))[:0]
	}
	if len(rows) == 2 {
		// With so few lists, each append would wait for the one before.
		low := rows[0][:len(groups)]
		high := rows[1][:len(groups)]
		ones := 0
		for i, group := range groups {
			low[i-ones] = int32(i)
			high[ones] = int32(i)
			ones += group.Segment(2)
		}
		rows[0] = low[:len(groups)-ones]
		rows[1] = high[:ones]
		return
	}
	for i, group := range groups {
		segment := group.Segment(len(rows))
		rows[segment] = append(rows[segment], int32(i))
	}
}

func (s *sender) add(to int, b *vector.Batch, rows []int32, rowBytes int) error {
	if rows != nil && len(rows) == 0 {
		return nil
	}
	if s.filling[to] == nil {
		s.filling[to] = vector.NewBatch(len(b.Columns))
	}
	before := s.filling[to].Rows
	s.filling[to].Append(b, rows)
	s.filled[to] += (s.filling[to].Rows - before) * rowBytes
	if s.filling[to].Rows < vector.BatchRows*3/4 && s.filled[to] < s.batchBytes {
		return nil
	}
	return s.flush(to)
}

func (s *sender) flush(to int) error {
	if s.filling[to] == nil || s.filling[to].Rows == 0 {
		return nil
	}
	if moved := s.w.run.options.Moved; moved != nil {
		moved.Add(int64(s.filling[to].Rows))
	}
	s.sent += s.filled[to]
	s.filled[to] = 0
	spare, err := s.queues.Send(s.w.segment, to, s.filling[to])
	s.filling[to] = spare
	if spare != nil {
		spare.Clear()
	}
	return err
}
