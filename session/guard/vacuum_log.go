package guard

import (
	"maps"
	"sync"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
)

// VacuumLog has each table's last VACUUM and ANALYZE since the server started. It is not in the
// catalog, since they change no definition and run in read-only transactions. Any goroutine may use it.
type VacuumLog struct {
	mu      sync.Mutex
	byTable map[catalog.OID][]catalog.Operation
	// kept is how many tables it had after it last forgot those that are gone.
	kept int
}

// Note records an operation on one of a catalog's tables.
func (l *VacuumLog) Note(c *catalog.Catalog, table catalog.OID, operation catalog.Operation) {
	l.mu.Lock()
	defer l.mu.Unlock()
	lazymap.Set(&l.byTable, table, catalog.WithOperation(l.byTable[table], operation))
	const slack = 1000
	if len(l.byTable) > 2*l.kept+slack {
		maps.DeleteFunc(l.byTable, func(oid catalog.OID, _ []catalog.Operation) bool { return c.Object(oid) == nil })
		l.kept = len(l.byTable)
	}
}

// Vacuums returns the last VACUUM and ANALYZE of a table, which everyone in its database may know.
func (g *Guard) Vacuums(oid catalog.OID) []catalog.Operation {
	if g.catalog().Table(oid) == nil {
		return nil
	}
	l := g.session.Vacuums
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.byTable[oid]
}
