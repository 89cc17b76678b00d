package session

import (
	"crypto/rand"
	"sync"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// exportedSnapshots are those that other sessions may adopt while their transactions last, as a parallel pg_dump does.
type exportedSnapshots struct {
	mu     sync.Mutex
	byName map[string]exportedSnapshot
}

type exportedSnapshot struct {
	exporter *frame.Backend
	snapshot *storage.Snapshot
}

// withdraw closes the snapshots of a session whose transaction has ended.
func (e *exportedSnapshots) withdraw(exporter *frame.Backend) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for name, exported := range e.byName {
		if exported.exporter == exporter {
			exported.snapshot.Close()
			delete(e.byName, name)
		}
	}
}

// exportSnapshot takes over a snapshot, and returns its name. Any segment may call it.
func (m *transactionManager) exportSnapshot(snapshot *storage.Snapshot) string {
	name := rand.Text()
	m.snapshots.mu.Lock()
	defer m.snapshots.mu.Unlock()
	m.snapshots.byName[name] = exportedSnapshot{m.backend, snapshot}
	m.hasExported.Store(true)
	return name
}

func (m *transactionManager) importSnapshot(name string) error {
	if m.current.Queried() {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	// The lock keeps the snapshot open until it is adopted.
	m.snapshots.mu.Lock()
	defer m.snapshots.mu.Unlock()
	exported, ok := m.snapshots.byName[name]
	if !ok || exported.exporter.Database.OID != m.backend.Database.OID {
		return pgerr.New(pgerr.UndefinedObject, `snapshot "%s" does not exist`, name)
	}
	m.current.FixIsolation(m.settings)
	return m.current.Adopt(exported.snapshot)
}
