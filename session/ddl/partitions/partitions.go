// Package partitions carries out Greenplum's actions on partitions: ADD, DROP, TRUNCATE, RENAME,
// EXCHANGE, SPLIT and SET SUBPARTITION TEMPLATE.
//
// They work on any partitioned table, whichever spelling made it, through what package tables has for
// PostgreSQL's statements. Only SPLIT moves rows. Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package partitions

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/session/ddl/bounds"
	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// action is one that has found the table whose partitions it is about.
type action struct {
	*object.Env
	*parse.PartitionAction
	parent *catalog.Table
}

var verbs = map[string]func(action){
	"add": action.add, "drop": action.drop, "truncate": action.truncate, "rename": action.rename,
	"exchange": action.exchange, "split": action.split, "set": action.setTemplate,
}

// Alter carries out an action on a table that the statement has locked.
func Alter(e *object.Env, o catalog.Object, n *parse.PartitionAction) {
	a := action{Env: e, PartitionAction: n, parent: tables.RequirePartitioned(o)}
	for _, ref := range n.Path {
		a.parent = tables.RequirePartitioned(a.require(ref))
	}
	verbs[n.Verb](a)
}

// node returns the parent's, as the catalog now has it.
func (a action) node() *partition.Node { return partition.Of(a.Catalog(), a.parent) }

// find returns the partition that a reference names, or else the error that says that there is none.
func (a action) find(ref parse.PartitionRef) (_ *catalog.Table, missing *pgerr.Error) {
	node := a.node()
	var found *partition.Node
	var what string
	switch {
	case ref.Default:
		found = node.Default
		what = "DEFAULT partition"
	case ref.Name != "":
		what = fmt.Sprintf(`partition "%s"`, ref.Name)
		if at := slices.IndexFunc(node.Children, func(c *partition.Node) bool { return c.Table.Partition.Name == ref.Name }); at >= 0 {
			found = node.Children[at]
		}
	case ref.Values != nil:
		what = "partition for specified value"
		// A value that only the default takes names none, or dropping a month that is gone would drop the default.
		found = node.ChildFor(bounds.Row(a.Env, a.parent, ref.Values, "FOR"))
		if found == node.Default {
			found = nil
		}
	case a.parent.Partitioning.Strategy != catalog.ByRange:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot find partition by rank: "%s" is not partitioned by range`, a.parent.Name).
			Hint("Give the partition's name, or one of its values."))
	default:
		rank := *cmp.Or(ref.Rank, new(1))
		what = fmt.Sprintf("partition for rank %d", rank)
		if rank >= 1 && rank <= len(node.Children) && node.Children[rank-1] != node.Default {
			found = node.Children[rank-1]
		}
	}
	if found == nil {
		return nil, pgerr.New(pgerr.UndefinedObject, `%s of relation "%s" does not exist`, what, a.parent.Name)
	}
	return found.Table, nil
}

func (a action) require(ref parse.PartitionRef) *catalog.Table {
	table, missing := a.find(ref)
	if table == nil {
		panic(missing)
	}
	return table
}

// requireLeaf is require for an action that is named for the error.
func (a action) requireLeaf(ref parse.PartitionRef, verb string) *catalog.Table {
	table := a.require(ref)
	if table.IsPartitioned() {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot %s partition "%s", which has partitions`, verb, table.Name).
			Hint("Use ALTER PARTITION to reach them."))
	}
	a.CheckIdle(table)
	return table
}

func (a action) add() {
	if fallback := a.node().Default; fallback != nil && !a.Def.Default {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot add a partition to relation "%s" with DEFAULT partition "%s"`,
			a.parent.Name, cmp.Or(fallback.Table.Partition.Name, fallback.Table.Name)).Hint("Use SPLIT DEFAULT PARTITION."))
	}
	if a.Def.Every != nil {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot specify EVERY when adding RANGE partition to relation "%s"`, a.parent.Name))
	}
	a.completeLevels()
	tables.AddPartitions(a.Env, a.parent, bounds.Plan(a.Env, a.parent, []*parse.PartitionDef{a.Def}))
}

// completeLevels gives a root that PostgreSQL's spelling has made the levels that its partitions have, from the first of each.
func (a *action) completeLevels() (root *catalog.Table) {
	top := a.node().Tree.Root
	root = catalog.Clone(top.Table)
	known := len(root.Partitioning.Levels())
	level := root.Partitioning
	for n := top; len(n.Children) > 0 && !n.Children[0].IsLeaf(); n = n.Children[0] {
		if level.Below == nil {
			first := n.Children[0].Table
			level.Below = first.Partitioning.For(first, root)
		}
		level = level.Below
	}
	if len(root.Partitioning.Levels()) > known {
		a.Put(catalog.Clone(root))
		a.parent = a.Catalog().Table(a.parent.OID)
	}
	return root
}

func (a action) drop() {
	table, missing := a.find(a.Which)
	switch {
	case table == nil && a.IfExists:
		a.Notice(pgerr.SuccessfulCompletion, "%s, skipping", missing.Message)
		return
	case table == nil:
		panic(missing)
	case len(a.node().Children) == 1:
		panic(pgerr.New(pgerr.DependentObjectsStillExist, `cannot drop partition "%s" of relation "%s" -- only one remains`,
			cmp.Or(table.Partition.Name, table.Name), a.parent.Name).Hint(`Drop "%s" instead.`, a.parent.Name))
	}
	// Once it is detached, only the rows that refer to its own stand in the way, and not their foreign key.
	tables.Detach(a.Env, table)
	tables.Remove(a.Env, a.Cascade, dependency.Address{OID: table.OID})
	tables.CheckReferences(a.Env, a.parent)
}

func (a action) truncate() {
	tables.TruncateTables(a.Env, []*catalog.Table{a.require(a.Which)}, a.Cascade, false)
}

func (a action) rename() { a.renameTo(a.require(a.Which), a.NewName) }

// renameTo gives a partition a name, and its table the one that goes with that.
func (a action) renameTo(table *catalog.Table, name string) {
	table = catalog.Clone(table)
	table.Partition.Name = name
	bounds.Check(a.Env, a.parent, table)
	Rename(a.Env, table, partition.TableName(a.parent.Name, a.node().Depth+1, name))
}

// Rename puts a clone of a table under a new name, and renames the partitions that follow it.
func Rename(e *object.Env, table *catalog.Table, name string) {
	oldName := table.Name
	object.Rename(e, table, name)
	depth := len(catalog.Ancestors(e.Catalog(), table)) + 1
	for _, p := range e.Followers(table) {
		if label := partition.LabelIn(p.Name, oldName, depth); label != "" {
			Rename(e, catalog.Clone(p), partition.TableName(name, depth, label))
		}
	}
}

func (a action) setTemplate() {
	root := a.completeLevels()
	levels := root.Partitioning.Levels()
	depth := a.node().Depth + 1
	if depth >= len(levels) || len(a.Template) == 0 && levels[depth].Template == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `relation "%s" does not have a level %d subpartition template specification`, root.Name, depth))
	}
	levels[depth].Template = bounds.Template(a.Env, root, levels[depth], a.Template)
	a.Put(root)
}
