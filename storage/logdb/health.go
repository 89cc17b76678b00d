package logdb

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/internal/warnings"
	"github.com/gpgo/gpgo/storage/disk"
)

const (
	firstDelay   = 10 * time.Millisecond
	longestDelay = time.Second
)

// health follows the failures of Pebble's background work. Left to itself, Pebble
// tries again at once and for ever, and Open or a commit waits for it as long.
type health struct {
	warnings warnings.Log
	// gaveUp gets the failure that ends an attempt to open the log.
	gaveUp chan error
	fatal  func(error)

	mu     sync.Mutex
	isOpen bool
	// waiters counts the writes that may be waiting for a flush.
	waiters int
	// lastFlush is what the last flush ended with, which is an error even if it only had nothing
	// to write. flushErr is set too if it failed.
	lastFlush, flushErr error
	delay               time.Duration
	retryAt             time.Time
}

func (h *health) listener() *pebble.EventListener {
	return &pebble.EventListener{
		FlushEnd:        h.flushEnded,
		BackgroundError: h.failed,
		WriteStallBegin: func(pebble.WriteStallBeginInfo) { h.addWaiters(1) },
		WriteStallEnd:   func() { h.addWaiters(-1) },
		DataCorruption:  func(info pebble.DataCorruptionInfo) { h.warnings.Warn("the commit log is damaged", info.Details) },
	}
}

func (h *health) addWaiters(n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.waiters += n
}

func (h *health) setOpen() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.isOpen = true
}

func (h *health) flushEnded(info pebble.FlushInfo) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastFlush = info.Err
	h.flushErr = nil
	if info.Err == nil {
		h.delay = 0
	}
}

// failed notes that a flush or a compaction has failed. A write that waits for the flush cannot
// be called back, so it stops the server, unless all that is lacking is a descriptor: any
// connection that ends frees one, and shutting down ends them all.
func (h *health) failed(err error) {
	h.mu.Lock()
	if errors.Is(err, h.lastFlush) {
		h.flushErr = err
	}
	h.delay = min(max(2*h.delay, firstDelay), longestDelay)
	h.retryAt = time.Now().Add(h.delay)
	stuck := h.waiters > 0 && h.flushErr != nil && h.delay == longestDelay && !disk.IsOutOfDescriptors(err)
	hopeless := !h.isOpen || stuck
	h.mu.Unlock()
	if hopeless {
		h.stop(err)
	}
	h.warnings.Warn("a flush or compaction of the commit log failed, and will be tried again", err)
}

// stop never returns. Pebble cannot be told to give up opening, so then its goroutines are left waiting.
func (h *health) stop(err error) {
	if h.opened() {
		h.fatal(err)
	}
	h.gaveUp <- err
	select {}
}

func (h *health) opened() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.isOpen
}

// untilRetry returns how long background work should still rest after its last failure.
func (h *health) untilRetry() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Until(h.retryAt)
}

// CheckFlushes fails while the log cannot move its records from memory to tables.
// Those who would add many must ask first, or they come to wait for it.
func (db *DB) CheckFlushes() error {
	db.health.mu.Lock()
	defer db.health.mu.Unlock()
	if db.health.flushErr != nil {
		return disk.Error("write", db.path, db.health.flushErr)
	}
	return nil
}

// Excise cuts a range of keys out of the log's tables. It may have to wait for a flush.
func (db *DB) Excise(ctx context.Context, keys pebble.KeyRange) error {
	db.health.addWaiters(1)
	defer db.health.addWaiters(-1)
	return db.DB.Excise(ctx, keys)
}
