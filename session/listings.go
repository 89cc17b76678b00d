package session

import (
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// listings keeps the last rows of each system catalog that follows from the definitions
// alone, since tools read those once for every table.
type listings struct {
	mu     sync.Mutex
	byName map[string]listing
}

type listing struct {
	database catalog.OID
	context  planContext
	rows     *vector.Batch
}

// Listing implements system.Env.
func (v *view) Listing(name string, list func() *vector.Batch) *vector.Batch {
	all := &v.session.engine.listings
	all.mu.Lock()
	last := all.byName[name]
	all.mu.Unlock()
	if last.database == v.scope.Database.OID && last.context == v.context {
		return last.rows
	}
	rows := list()
	all.mu.Lock()
	defer all.mu.Unlock()
	all.byName[name] = listing{v.scope.Database.OID, v.context, rows}
	return rows
}
