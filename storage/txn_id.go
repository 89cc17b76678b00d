package storage

import (
	"sync"
	"time"
)

var lastTxnID struct {
	sync.Mutex
	value int64
}

// ID returns the transaction's number for SQL's txid_current, which nothing stored
// depends on. Numbers are drawn from the clock, so they also rise across restarts.
func (t *Txn) ID() int64 {
	lastTxnID.Lock()
	defer lastTxnID.Unlock()
	if t.id == 0 {
		lastTxnID.value = max(lastTxnID.value+1, time.Now().UnixMicro())
		t.id = lastTxnID.value
	}
	return t.id
}
