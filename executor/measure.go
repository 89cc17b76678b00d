package executor

import (
	"time"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
)

// measured records an operator's rows and time in the run's profile.
type measured struct {
	operator
	w    *worker
	node plan.Node
	// These have been measured since the last record.
	rows, loops, ends int64
	startup, time     time.Duration
	// recordedAt is by the run's clock.
	recordedAt     time.Duration
	started, ended bool
	// isEager records every batch. A source may stall after any, and what came until then is what a watcher wants to know.
	isEager bool
}

// recordEvery keeps a live plan fresh, and the segments from meeting at the profile's lock for every batch.
const recordEvery = 5 * time.Millisecond

func (w *worker) measure(op operator, n plan.Node) operator {
	return &measured{operator: op, w: w, node: n, isEager: w.hasOpenedSource}
}

func (m *measured) next() (*vector.Batch, error) {
	before := time.Since(m.w.run.started)
	b, err := m.operator.next()
	after := time.Since(m.w.run.started)
	m.time += after - before
	if !m.started {
		m.started = true
		m.loops = 1
		m.startup = m.time
	}
	if b != nil {
		m.rows += int64(b.Rows)
	} else if !m.ended {
		m.ended = true
		m.ends = 1
	}
	if m.isEager || after-m.recordedAt > recordEvery {
		m.recordedAt = after
		m.record()
	}
	return b, err
}

func (m *measured) record() {
	m.w.record(m.node, plan.Usage{Rows: m.rows, Loops: m.loops, Ends: m.ends, Startup: m.startup, Time: m.time})
	m.rows, m.loops, m.ends, m.startup, m.time = 0, 0, 0, 0, 0
}

func (m *measured) close() {
	m.operator.close()
	if m.started {
		m.record()
	}
	m.started, m.ended = false, false
}
