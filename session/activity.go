package session

import (
	"strings"
	"sync"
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
}

func (a *activity) get() guard.Activity {
	a.mu.Lock()
	defer a.mu.Unlock()
	row := a.row
	if a.spill != nil {
		row.SpillBytes, row.SpillFiles = a.spill.Usage()
	}
	return row
}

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
	a.spill = files
}
