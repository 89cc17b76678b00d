package session

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/storage/spill"
)

// activity is a session's row of pg_stat_activity, which other sessions read.
type activity struct {
	mu  sync.Mutex
	row guard.Activity
	// spill has the open transaction's temporary files, and is nil if there is none.
	spill *spill.Dir
	// spilledBefore, added to the bytes that spill has written, gives those of the running statement.
	spilledBefore atomic.Int64
}

func (a *activity) get() guard.Activity {
	a.mu.Lock()
	defer a.mu.Unlock()
	row := a.row
	if a.spill != nil {
		row.SpillBytes, row.SpillFiles = a.spill.Usage()
	}
	row.Progress.Cost.SpilledBytes = a.spilledSinceMark()
	return row
}

func (a *activity) written() (bytes int64) {
	if a.spill != nil {
		bytes, _ = a.spill.Written()
	}
	return bytes
}

// markSpilled starts to count a statement's temporary files. The session's own goroutine needs no lock for either.
func (a *activity) markSpilled()            { a.spilledBefore.Store(-a.written()) }
func (a *activity) spilledSinceMark() int64 { return a.spilledBefore.Load() + a.written() }

// queryStart needs no lock, as only the session's own goroutine calls it or changes the row.
func (a *activity) queryStart() time.Time { return a.row.QueryStart }

func (a *activity) startQuery(text string) {
	now := time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.row.State = "active"
	a.row.StateChange = now
	a.row.Query = text
	a.row.QueryStart = now
}

// maxIdleQuery is how many bytes of its last statement an idle session keeps.
const maxIdleQuery = 64 << 10

func (a *activity) setState(state string) {
	now := time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.row.State = state
	if len(a.row.Query) > maxIdleQuery {
		a.row.Query = strings.Clone(strings.ToValidUTF8(a.row.Query[:maxIdleQuery], ""))
	}
	a.row.StateChange = now
}

// setTransaction takes zero values when a transaction ends.
func (a *activity) setTransaction(start time.Time, files *spill.Dir) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.row.TransactionStart = start
	a.spilledBefore.Add(a.written()) // a procedure goes on in the next
	a.spill = files
}
