// Package warnings keeps a failure that repeats from flooding the log.
//
// This package is part of the engine's inside and has no stable API.
package warnings

import (
	"errors"
	"log/slog"
	"maps"
	"sync"
	"syscall"
	"time"
)

// Log logs a failure once for as long as it keeps coming back. Any goroutine may use it.
type Log struct {
	Logger *slog.Logger

	mu       sync.Mutex
	lastSeen map[warning]time.Time
}

type warning struct{ message, cause string }

// Warn logs err, unless it is nil or the same message had the same cause within the last minute.
func (w *Log) Warn(message string, err error) {
	if err == nil {
		return
	}
	key := warning{message, err.Error()}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		key.cause = errno.Error() // each attempt names another file
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.lastSeen, func(_ warning, seen time.Time) bool { return time.Since(seen) > time.Minute })
	if _, repeated := w.lastSeen[key]; !repeated {
		w.Logger.Warn(message, "error", err.Error())
	}
	if w.lastSeen == nil {
		w.lastSeen = map[warning]time.Time{}
	}
	w.lastSeen[key] = time.Now()
}
