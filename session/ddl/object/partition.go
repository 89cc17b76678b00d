package object

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Tree returns a table and then all its partitions, each before its own. The table's lock covers them.
func (e *Env) Tree(table *catalog.Table) []*catalog.Table {
	return append([]*catalog.Table{table}, catalog.Descendants(e.Catalog(), table)...)
}

// EditTree is Tree for a clone, and returns clones of the others.
func (e *Env) EditTree(table *catalog.Table) []*catalog.Table {
	tree := e.Tree(table)
	for i := 1; i < len(tree); i++ {
		tree[i] = catalog.Clone(tree[i])
	}
	return tree
}

// Followers returns the partitions that go along with an object's name, owner and privileges, as Greenplum's do.
func (e *Env) Followers(o catalog.Object) []*catalog.Table {
	partitions := catalog.Partitions[*catalog.Table](e.Catalog(), o.Head().OID)
	return slices.DeleteFunc(partitions, func(p *catalog.Table) bool { return !p.Partition.Follows })
}

// RefuseOnly fails if ONLY would keep a change from partitions, which must have it too.
func (e *Env) RefuseOnly(table *catalog.Table, message string) {
	if e.Only && len(catalog.Partitions[*catalog.Table](e.Catalog(), table.OID)) > 0 {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "%s", message).Hint("Do not specify the ONLY keyword."))
	}
}
