package partitions

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl/bounds"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// half is one of the two partitions that a split leaves.
type half struct {
	name  string
	bound catalog.Bound
}

// split keeps the leaf's table for one half and makes one for the other. It then routes the leaf's rows again.
func (a action) split() {
	if table := a.require(a.Which); table.IsPartitioned() && table.Partition.Bound.Default {
		panic(pgerr.Unsupported("splitting a default partition that has subpartitions").
			Hint("Detach it, add the new partition, and insert its rows again."))
	}
	leaf := a.requireLeaf(a.Which, "split")
	if !leaf.HasStorage() {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot split external partition "%s"`, leaf.Name))
	}
	if leaf.Owner != a.parent.Owner {
		panic(pgerr.Unsupported("splitting a partition that has another owner than its parent"))
	}
	var kept, added half
	if leaf.Partition.Bound.Default {
		kept, added = a.halvesOfDefault(leaf)
	} else {
		kept, added = a.halvesOf(leaf)
	}

	emptied := catalog.Clone(leaf)
	emptied.Partition.Bound = kept.bound
	emptied.Partition.Every = nil
	tables.Renew(a.Env, emptied)
	if kept.name != leaf.Partition.Name {
		a.renameTo(emptied, kept.name)
	}
	var planned bounds.Planned
	planned.Partition = *emptied.Partition
	planned.Bound = added.bound
	planned.Name = added.name
	planned.Options = tables.InheritedOptions(leaf)
	planned.AccessMethod = leaf.AccessMethod
	created := tables.AddPartitions(a.Env, a.parent, []bounds.Planned{planned})[0]
	a.inheritFromLeaf(created, leaf)
	tables.Reroute(a.Env, leaf, a.parent)
	for _, key := range catalog.KeysReferencing(a.Catalog(), leaf) {
		if key.RefTable == leaf.OID { // the rows are still in its ancestors
			a.LockObject(key.Table, storage.ShareRowExclusive)
			a.ValidateConstraint(key)
		}
	}
}

// inheritFromLeaf gives a new half the leaf's privileges, defaults, constraints, indexes, policies and triggers.
func (a action) inheritFromLeaf(half, leaf *catalog.Table) {
	half = catalog.Clone(a.Catalog().Table(half.OID))
	tables.TakeAccess(half, leaf)
	model := catalog.Clone(leaf)
	for i := range half.Columns {
		column := &half.Columns[i]
		own := model.ColumnNamed(half.Columns[i].Name)
		column.NotNull, column.Default = own.NotNull, own.Default
		column.Default.Transplant(leaf, half)
	}
	a.Put(half)
	inherit.FromSibling(a.Env, half, leaf)
}

// into returns the names of the INTO clause, which are empty if there is none.
func (a action) into(leaf *catalog.Table) (first, second string) {
	names := [2]string{}
	for i, ref := range a.Into {
		names[i] = ref.Name
		existing, missing := a.find(ref)
		switch {
		case existing == nil && ref.Name == "":
			panic(missing)
		case existing == nil:
		case existing.OID != leaf.OID:
			panic(pgerr.New(pgerr.DuplicateObject, "cannot split into an existing partition"))
		default:
			names[i] = leaf.Partition.Name
		}
	}
	if a.Into != nil && names[0] == names[1] {
		panic(pgerr.New(pgerr.DuplicateObject, "both INTO partitions have the same name"))
	}
	return names[0], names[1]
}

func errSplit(message string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTableDefinition, "%s", message)
}

func (a action) halvesOfDefault(leaf *catalog.Table) (kept, added half) {
	kept = half{leaf.Partition.Name, leaf.Partition.Bound}
	switch first, second := a.into(leaf); {
	case a.Into == nil:
	case first == kept.name:
		added.name = second
	case second == kept.name:
		added.name = first
	default:
		panic(errSplit("default partition name missing from INTO clause"))
	}
	switch byRange := a.parent.Partitioning.Strategy == catalog.ByRange; {
	case byRange && a.At != nil:
		panic(errSplit("AT clause cannot be used when splitting a default RANGE partition"))
	case a.At != nil:
		added.bound.Values = bounds.List(a.Env, a.parent, a.At)
	default:
		added.bound = bounds.Plan(a.Env, a.parent, []*parse.PartitionDef{a.Def})[0].Bound
	}
	return kept, added
}

// halvesOf cuts a range before the value of AT, or takes its values out of a list. They go to the second name.
func (a action) halvesOf(leaf *catalog.Table) (kept, added half) {
	first, second := half{bound: leaf.Partition.Bound}, half{bound: leaf.Partition.Bound}
	switch strategy := a.parent.Partitioning.Strategy; {
	case a.At == nil:
		panic(errSplit("START and END can only be used to split a default partition"))
	case strategy == catalog.ByHash:
		panic(pgerr.Unsupported("splitting a hash partition"))
	case strategy == catalog.ByRange:
		cut := bounds.Limits(a.Env, a.parent, a.At, "AT")
		a.requireWithin(leaf, sliceutil.Map(cut, func(l catalog.Limit) types.Value { return l.Value }))
		first.bound.To, first.bound.ToInclusive = cut, false
		second.bound.From, second.bound.FromExclusive = cut, false
	default:
		second.bound.Values = bounds.List(a.Env, a.parent, a.At)
		first.bound.Values = a.valuesLeft(leaf, second.bound.Values)
	}
	first.name, second.name = a.into(leaf)
	if a.Into == nil {
		first.name = leaf.Partition.Name
	}
	if a.Into != nil && second.name == leaf.Partition.Name {
		return second, first
	}
	return first, second
}

func (a action) requireWithin(leaf *catalog.Table, values []types.Value) {
	if child := a.node().ChildFor(values); child == nil || child.Table.OID != leaf.OID {
		panic(errSplit("AT clause parameter is not a member of the target partition specification"))
	}
}

// valuesLeft returns those of a list partition but the taken ones.
func (a action) valuesLeft(leaf *catalog.Table, taken [][]types.Value) [][]types.Value {
	node := a.node()
	left := slices.Clone(leaf.Partition.Bound.Values)
	for _, values := range taken {
		a.requireWithin(leaf, values)
		left = slices.DeleteFunc(left, func(own []types.Value) bool { return slices.Equal(node.RegionsOf(own), node.RegionsOf(values)) })
	}
	if len(left) == 0 {
		panic(errSplit("AT clause cannot contain all values in the partition"))
	}
	return left
}
