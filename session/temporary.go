package session

import (
	"context"
	"strings"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
)

// dropTempSchema drops a session's temporary objects. Schema is nil if it has made none.
func (e *Engine) dropTempSchema(schema *catalog.Schema) error {
	if schema == nil {
		return nil
	}
	return e.inOwnTransaction(func(ctx context.Context, txn *storage.Txn) error { return ddl.Purge(ctx, txn, schema) })
}

// dropAbandonedTempSchemas cleans up after the sessions of a server that was killed.
func (e *Engine) dropAbandonedTempSchemas() error {
	for _, schema := range catalog.All[*catalog.Schema](e.store.Catalog()) {
		if !strings.HasPrefix(schema.Name, catalog.TempSchemaAlias) {
			continue
		}
		if err := e.dropTempSchema(schema); err != nil {
			return err
		}
	}
	return nil
}
