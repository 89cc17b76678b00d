package system

import (
	"context"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// Catalog returns the built-in objects.
var Catalog = sync.OnceValue(func() *catalog.Catalog {
	return new(catalog.Catalog).With(&catalog.Schema{Header: catalog.Header{OID: catalog.SystemSchema, Name: catalog.SystemSchemaName, Owner: catalog.BootstrapRole, Grants: catalog.PublicSchemaGrants(catalog.BootstrapRole)}})
})

// Source returns the rows of a system catalog or of a sequence.
func Source(relation catalog.Object) logical.RowSource { return source{relation} }

type source struct{ relation catalog.Object }

func (s source) Name() string { return s.relation.Head().Name }

func (s source) Open(context.Context, function.Env) (func() (*vector.Batch, error), error) {
	return nil, pgerr.Unsupported("reading %s", s.Name())
}
