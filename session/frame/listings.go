package frame

import (
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// listingCache keeps the last rows of each system catalog that follows from the
// definitions alone, since tools read those once for every table.
type listingCache struct {
	byName sync.Map // of *listing
}

type listing struct {
	database catalog.OID
	context  PlanContext
	rows     *vector.Batch
}

// Listing implements system.Env.
func (c *statementContext) Listing(name string, list func() *vector.Batch) *vector.Batch {
	cache := &c.backend.Server.listings
	database := c.scope.Database.OID
	if cached, ok := cache.byName.Load(name); ok {
		last := cached.(*listing)
		if last.database == database && last.context == c.planContext {
			return last.rows
		}
	}
	rows := list()
	cache.byName.Store(name, &listing{database, c.planContext, rows})
	return rows
}
