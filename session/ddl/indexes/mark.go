package indexes

import (
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// MarkClustered notes which of a table's indexes PostgreSQL would cluster it by. An empty name means none.
func MarkClustered(e *object.Env, table catalog.Object, name string) {
	markOne(e, table, name, func(index *catalog.Index) *bool { return &index.Clustered })
}

// MarkReplicaIdentity notes which of a table's indexes is its replica identity. An empty name means none.
func MarkReplicaIdentity(e *object.Env, table catalog.Object, name string) {
	markOne(e, table, name, func(index *catalog.Index) *bool { return &index.ReplicaIdentity })
}

func markOne(e *object.Env, table catalog.Object, name string, mark func(*catalog.Index) *bool) {
	found := name == ""
	for _, index := range catalog.Dependents[*catalog.Index](e.Catalog(), table.Head().OID) {
		if index.Table != table.Head().OID {
			continue
		}
		chosen := index.Name == name
		found = found || chosen
		if *mark(index) != chosen {
			index = catalog.Clone(index)
			*mark(index) = chosen
			e.Put(index)
		}
	}
	if !found {
		panic(pgerr.New(pgerr.UndefinedObject, `index "%s" for table "%s" does not exist`, name, table.Head().Name))
	}
}
