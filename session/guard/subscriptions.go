package guard

import (
	"maps"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// SubscriptionState says what a subscription is doing.
type SubscriptionState string

// The states.
const (
	Disabled  SubscriptionState = "disabled"
	Starting  SubscriptionState = "starting"
	Copying   SubscriptionState = "copying"
	Streaming SubscriptionState = "streaming"
	// Retrying follows an error that passes by itself, and Stopped one that somebody must mend.
	Retrying SubscriptionState = "retrying"
	Stopped  SubscriptionState = "stopped"
)

// SubscriptionStatus is what has become of a subscription since the server started.
type SubscriptionStatus struct {
	// PID is its worker's, or zero.
	PID   uint32
	State SubscriptionState
	// Applied is its durable position, Received the last that it has read, and SourceEnd the end of the source's log.
	Applied, Received, SourceEnd types.LSN
	// SentAt is the source's time of the last message, and ReceivedAt this server's.
	SentAt, ReceivedAt time.Time
	// BehindSince is when the source committed the oldest change that may be missing. It is zero if none is.
	BehindSince time.Time
	Copy        CopyProgress

	LastError               *pgerr.Error
	FailedAt                time.Time
	ApplyErrors, CopyErrors int64
}

// CopyProgress describes the copy that is under way, or else the last.
type CopyProgress struct {
	// Table is zero between tables.
	Table              catalog.OID
	Tables, TablesDone int
	Rows, Bytes        int64
}

// Lag returns how far it is behind its source. That is not known while it is disabled, or has no position.
func (s SubscriptionStatus) Lag() (bytes int64, duration time.Duration, known bool) {
	if s.State == Disabled || s.Applied == 0 || s.SourceEnd == 0 {
		return 0, 0, false
	}
	if !s.BehindSince.IsZero() {
		duration = max(time.Since(s.BehindSince), 0)
	}
	return int64(max(s.SourceEnd, s.Applied) - s.Applied), duration, true
}

// SubscriptionBoard is where workers post the status of their subscriptions. Any goroutine may use it.
type SubscriptionBoard struct {
	mu    sync.Mutex
	byOID map[catalog.OID]SubscriptionStatus
}

// Update changes a status.
func (b *SubscriptionBoard) Update(subscription catalog.OID, change func(*SubscriptionStatus)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	status := b.byOID[subscription]
	change(&status)
	lazymap.Set(&b.byOID, subscription, status)
}

// Status returns a subscription's, in full.
func (b *SubscriptionBoard) Status(store *storage.Store, s *catalog.Subscription) SubscriptionStatus {
	b.mu.Lock()
	defer b.mu.Unlock()
	status := b.byOID[s.OID]
	status.Applied = store.Position(s.OID)
	switch {
	case !s.Enabled:
		status.State = Disabled
	case status.State == "":
		status.State = Starting
	}
	return status
}

// ForgetDropped keeps only those that a catalog has.
func (b *SubscriptionBoard) ForgetDropped(c *catalog.Catalog) {
	b.mu.Lock()
	defer b.mu.Unlock()
	maps.DeleteFunc(b.byOID, func(oid catalog.OID, _ SubscriptionStatus) bool { return c.Object(oid) == nil })
}

// Subscription returns a status. An error may quote rows or the connection, so only the owner gets more than its code.
func (g *Guard) Subscription(s *catalog.Subscription) SubscriptionStatus {
	status := g.session.Subscriptions.Status(g.session.Txn.Store(), s)
	if status.LastError != nil && !g.catalog().ActsAs(g.session.Role, s.Owner) {
		status.LastError = pgerr.New(status.LastError.Code, "<insufficient privilege>")
	}
	return status
}
