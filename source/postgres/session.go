package postgres

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Session is one local session's connections. Its zero value is ready. Only the goroutine
// that ends transactions calls its exported methods, but any goroutine may use a Remote.
type Session struct {
	// savepoints counts the local transaction's, and writes all that were ever sent.
	savepoints, writes atomic.Int64

	mu          sync.Mutex
	connections map[catalog.OID]*connection
}

// Remote is a server as one user mapping reaches it.
type Remote struct {
	Session *Session
	// Server is its name, for messages.
	Server  string
	Mapping catalog.OID
	Login   Login
	// Serializable is set if the local transaction is.
	Serializable bool
	// KeepsConnection leaves the connection open between transactions.
	KeepsConnection bool
	// TempDir takes the rows of a scan that must give way.
	TempDir string
}

func (s *Session) connectionFor(mapping catalog.OID) *connection {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.connections[mapping] == nil {
		lazymap.Set(&s.connections, mapping, &connection{mutex: make(chan struct{}, 1)})
	}
	return s.connections[mapping]
}

// all returns the connections in the order of their mappings.
func (s *Session) all() (list []*connection) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.connections) == 0 {
		return nil
	}
	for _, mapping := range slices.Sorted(maps.Keys(s.connections)) {
		list = append(list, s.connections[mapping])
	}
	return list
}

// Writes counts the remote changes so far. A statement that has made one cannot be started again.
func (s *Session) Writes() int64 { return s.writes.Load() }

// SetSavepoints says how many the local transaction has, once it has set or released one.
func (s *Session) SetSavepoints(count int) {
	if before := s.savepoints.Swap(int64(count)); before > int64(count) {
		for _, c := range s.all() {
			c.release(count)
		}
	}
}

// RollbackTo keeps that many savepoints, and undoes the writes since the last of them.
func (s *Session) RollbackTo(count int) {
	s.SetSavepoints(count)
	for _, c := range s.all() {
		c.rollbackTo(count)
	}
}

// Commit commits the remote transactions one after another. After an error, the caller must call Rollback.
func (s *Session) Commit(ctx context.Context) error {
	s.savepoints.Store(0)
	connections := s.all()
	for _, c := range connections {
		if err := c.checkWritesIntact(); err != nil {
			return err
		}
	}
	for _, c := range connections {
		if err := c.end(ctx, "COMMIT"); err != nil {
			return err
		}
	}
	return nil
}

// Rollback ends the remote transactions without their changes.
func (s *Session) Rollback() {
	s.savepoints.Store(0)
	for _, c := range s.all() {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		_ = c.end(ctx, "ROLLBACK") // a failure closes the connection, which does the same
		cancel()
	}
}

// Close closes the connections, once the local transaction has ended.
func (s *Session) Close() {
	for _, c := range s.all() {
		c.lockUninterruptibly()
		c.disconnect()
		c.unlock()
	}
}
