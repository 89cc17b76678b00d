package session

import (
	"crypto/rand"
	"maps"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// exportedSnapshot is one that other sessions may take on while its transaction lasts.
type exportedSnapshot struct {
	session  *Session
	snapshot *storage.Snapshot
}

func (v *view) ExportSnapshot() string {
	e, name := v.session.engine, rand.Text()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.exported[name] = exportedSnapshot{v.session, v.txn.Snapshot()}
	v.session.exports.Store(true)
	return name
}

func (s *Session) importSnapshot(name string) error {
	if s.txn.queried {
		return pgerr.New(pgerr.ActiveSQLTransaction, "SET TRANSACTION SNAPSHOT must be called before any query")
	}
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	exported, ok := s.engine.exported[name]
	if !ok || exported.session.database.OID != s.database.OID {
		return pgerr.New(pgerr.UndefinedObject, `snapshot "%s" does not exist`, name)
	}
	s.fixIsolation()
	return s.txn.Adopt(exported.snapshot)
}

func (s *Session) withdrawSnapshots() {
	if !s.exports.Swap(false) {
		return
	}
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	maps.DeleteFunc(s.engine.exported, func(_ string, e exportedSnapshot) bool {
		if e.session == s {
			e.snapshot.Close()
		}
		return e.session == s
	})
}
