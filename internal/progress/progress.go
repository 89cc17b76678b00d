// Package progress lets long work that no plan describes say how far it is, through its context.
// Work that nobody watches gets a nil Meter, on which every method does nothing.
//
// This package is part of the engine's inside and has no stable API.
package progress

import (
	"context"
	"sync/atomic"
)

// Command is a kind of work, by its name in pg_stat_progress_copy and its kin.
type Command string

// The commands.
const (
	CopyFrom    Command = "COPY FROM"
	CopyTo      Command = "COPY TO"
	CreateIndex Command = "CREATE INDEX"
	Reindex     Command = "REINDEX"
	Vacuum      Command = "VACUUM"
	Cluster     Command = "CLUSTER"
)

// Task is what a statement is doing, and to what.
type Task struct {
	Command      Command
	Table, Index uint32
	// ThroughClient is set for a COPY without a file.
	ThroughClient bool
}

// Reading is a Meter at one moment. Its Command is empty if there is no task.
type Reading struct {
	Task
	// Done and Total are bytes for a COPY, and otherwise rows. Total is zero if it is not known.
	Done, Total int64
}

// Meter measures one task at a time. Any goroutine may use it.
type Meter struct {
	task        atomic.Pointer[Task]
	done, total atomic.Int64
}

type meterKey struct{}

// With returns a context whose work reports to a meter.
func With(ctx context.Context, m *Meter) context.Context {
	return context.WithValue(ctx, meterKey{}, m)
}

// Of returns a context's meter, or nil.
func Of(ctx context.Context) *Meter {
	m, _ := ctx.Value(meterKey{}).(*Meter)
	return m
}

// Begin starts a task, which lasts until end is called or another begins.
func (m *Meter) Begin(task Task) (end func()) {
	if m == nil {
		return func() {}
	}
	m.done.Store(0)
	m.total.Store(0)
	m.task.Store(&task)
	return func() { m.task.CompareAndSwap(&task, nil) }
}

// Expect adds to the work that the task is known to have.
func (m *Meter) Expect(amount int64) {
	if m != nil {
		m.total.Add(amount)
	}
}

// Advance adds to the work that is done.
func (m *Meter) Advance(amount int64) {
	if m != nil {
		m.done.Add(amount)
	}
}

// Write counts bytes as done, and drops them.
func (m *Meter) Write(p []byte) (int, error) {
	m.Advance(int64(len(p)))
	return len(p), nil
}

// Read returns how far the task is.
func (m *Meter) Read() Reading {
	task := m.task.Load()
	if task == nil {
		return Reading{}
	}
	return Reading{Task: *task, Done: m.done.Load(), Total: m.total.Load()}
}
