package ddl

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/servers"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

func drop(e *Env, n *pg.DropStmt) {
	var addresses []dependency.Address
	for _, name := range n.Objects {
		o := e.Open(object.Ref{Type: n.RemoveType, Name: name, MissingOK: n.MissingOk}, storage.AccessExclusive, func(o catalog.Object) {
			if schema := e.Catalog().Object(o.Head().Schema); schema == nil || !e.Catalog().ActsAs(e.Role, schema.Head().Owner) {
				e.MustOwn(o)
			}
		})
		if server, ok := o.(*catalog.Server); ok {
			servers.CheckDrop(server, n.Behavior == pg.DropBehavior_DROP_CASCADE)
		}
		if o != nil {
			checkSeparable(e, o)
			addresses = append(addresses, dependency.Address{OID: o.Head().OID})
		}
	}
	tables.Remove(e, n.Behavior == pg.DropBehavior_DROP_CASCADE, addresses...)
}

// checkSeparable refuses to drop the index of a key, the sequence of an identity column, or a partition's copy of a rule.
func checkSeparable(e *Env, o catalog.Object) {
	var whole dependency.Address
	if object.ParentOf(o) != 0 {
		whole.OID = o.Head().PartitionOf
	}
	switch o := o.(type) {
	case *catalog.Index:
		if key := e.KeyOf(o); key != nil && whole.OID == 0 {
			whole.OID = key.OID
		}
	case *catalog.Type:
		if o.Class == types.ClassMultirange {
			whole.OID = o.Base.OID
		}
	case *catalog.Sequence:
		if table := e.Catalog().Table(object.ParentOf(o)); table != nil && table.Column(o.Depends[0].Column).Sequence == o.OID {
			whole = dependency.Address{OID: table.OID, Column: o.Depends[0].Column}
		}
	}
	if whole.OID != 0 {
		dropped := dependency.Describe(e, dependency.Address{OID: o.Head().OID})
		owner := dependency.Describe(e, whole)
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", dropped, owner).
			Hint("You can drop %s instead.", owner))
	}
}
