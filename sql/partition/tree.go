// Package partition knows which partition takes which rows.
//
// A Tree is a root table and all its partitions, as of one catalog. It never changes, so any
// goroutine may read it. The bounds of a table's partitions cut each of its keys into regions
// (see Axis), in terms of which rows are routed here, and queries pruned in optimizer/prune.
//
// No two partitions of a table overlap, so a row belongs to one leaf at most.
//
// This package is part of the engine's inside and has no stable API.
package partition

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Tree is a partitioned table that is no partition, and all beneath it.
type Tree struct {
	Root *Node
	// Keys has each column or expression that any of its tables is partitioned by, once.
	Keys []Key
	// Foreign has the leaves that have no storage.
	Foreign []*Node
	// Irregular has the partitions with rules of their own that reach other objects: foreign keys, triggers and calls.
	Irregular []*Node

	nodes map[catalog.OID]*Node
}

// Key is a partition key, and the table whose columns it names.
type Key struct {
	catalog.PartitionKey
	Table *catalog.Table
}

// Node is one table of a Tree.
type Node struct {
	Table  *catalog.Table
	Tree   *Tree
	Parent *Node
	// Depth is zero for the root.
	Depth int
	// Leaves are those at or beneath the node, in the order of their bounds. Number is the place of the first among the root's.
	Leaves []*Node
	Number int
	// DistributedAlike says that all its Leaves place a row as it would.
	DistributedAlike bool

	// Children are in the order of their bounds, and end with any Default.
	Children []*Node
	Default  *Node
	// Keys has the place in Tree.Keys of each of its own, and Axes its regions.
	Keys []int
	Axes []*Axis

	// likeRoot says that its columns have the ids and the order of the root's.
	likeRoot bool
	// from, to and listed are its own bound, as regions of its parent's Axes.
	from, to []Region
	listed   [][]Region
	// owners has the child that takes each region of a single key, or each remainder of a hash. It has nil for none.
	owners []*Node
	// byValues has the child that takes each listed value of several keys.
	byValues map[string]*Node
}

// Of returns the node of a table that is partitioned or a partition, and otherwise nil.
func Of(c *catalog.Catalog, table *catalog.Table) *Node {
	if table.Partitioning == nil && table.Partition == nil {
		return nil
	}
	root := catalog.RootOf(c, c.Table(table.OID))
	return catalog.Derived(c, root.OID, func() *Tree { return newTree(c, root) }).Node(table.OID)
}

// Node returns that of a table, or nil if it is not in the tree.
func (t *Tree) Node(table catalog.OID) *Node { return t.nodes[table] }

type builder struct {
	*Tree
	catalog *catalog.Catalog
	leaves  []*Node
	// keyPlaces has the place in Keys of each, by its identity.
	keyPlaces map[string]int
}

func newTree(c *catalog.Catalog, root *catalog.Table) *Tree {
	b := &builder{Tree: &Tree{nodes: map[catalog.OID]*Node{}}, catalog: c, keyPlaces: map[string]int{}}
	b.Root = &Node{Table: root}
	b.add(b.Root)
	return b.Tree
}

// add completes a node that has its table and its parent, and adds all beneath it.
func (b *builder) add(n *Node) {
	n.Tree = b.Tree
	n.Number = len(b.leaves)
	n.likeRoot = catalog.MapColumns(b.Root.Table, n.Table) == nil
	n.DistributedAlike = n.Table.TableKind != catalog.ForeignTable
	b.nodes[n.Table.OID] = n
	if n.Parent != nil && isIrregular(b.catalog, n.Table) {
		b.Irregular = append(b.Irregular, n)
	}
	switch n.Table.TableKind {
	case catalog.PartitionedTable:
		b.addChildren(n)
	case catalog.ForeignTable:
		b.Foreign = append(b.Foreign, n)
		b.leaves = append(b.leaves, n)
	default:
		b.leaves = append(b.leaves, n)
	}
	n.Leaves = slices.Clip(b.leaves[n.Number:])
}

func (b *builder) addChildren(n *Node) {
	for _, key := range n.Table.Partitioning.Keys {
		n.Keys = append(n.Keys, b.placeOf(Key{key, n.Table}))
	}
	for _, table := range catalog.Partitions[*catalog.Table](b.catalog, n.Table.OID) {
		n.Children = append(n.Children, &Node{Table: table, Parent: n, Depth: n.Depth + 1})
	}
	n.arrange(b.catalog)
	for _, child := range n.Children {
		b.add(child)
		isAlike := child.DistributedAlike && sameDistribution(n, child)
		n.DistributedAlike = n.DistributedAlike && (isAlike || child.Table.TableKind == catalog.ForeignTable)
	}
}

func sameDistribution(a, b *Node) bool {
	own, other := a.Table.Distribution, b.Table.Distribution
	return own.Kind == other.Kind && slices.Equal(a.ColumnsIn(b).All(own.Keys), other.Keys)
}

func (b *builder) placeOf(key Key) int {
	identity := key.identity()
	if _, known := b.keyPlaces[identity]; !known {
		b.keyPlaces[identity] = len(b.Keys)
		b.Keys = append(b.Keys, key)
	}
	return b.keyPlaces[identity]
}

// identity is the same for two keys of a tree only if they compute the same.
func (k Key) identity() string {
	if k.Expr == nil {
		return "column " + k.Table.Column(k.Column).Name
	}
	text := fmt.Sprintf("%q %v", k.Expr.SQL, k.Expr.Literals)
	for _, name := range k.Expr.Names {
		if name.Namespace != catalog.OwnTable {
			text += fmt.Sprint(" ", name.OID)
			continue
		}
		for _, then := range name.Columns {
			if now := k.Table.Column(then.ID); now != nil {
				text += fmt.Sprintf(" %q=%q", then.Name, now.Name)
			}
		}
	}
	return text
}

// isIrregular reports whether a partition's rules reach any object that its parent's do not.
func isIrregular(c *catalog.Catalog, table *catalog.Table) bool {
	usesOthers := func(e *catalog.Expr) bool {
		return slices.ContainsFunc(e.Depends, func(d catalog.Dependency) bool { return d.On != table.OID })
	}
	for _, o := range catalog.Dependents[catalog.Object](c, table.OID) {
		isOwn := o.Head().PartitionOf == 0
		switch o := o.(type) {
		case *catalog.Trigger:
			if isOwn || o.Mode != catalog.Get[*catalog.Trigger](c, o.PartitionOf).Mode {
				return true
			}
		case *catalog.Constraint:
			if isOwn && (o.Type == catalog.ForeignKey || o.Check != nil && usesOthers(o.Check)) {
				return true
			}
		case *catalog.Index:
			if isOwn && slices.ContainsFunc(catalog.Exprs(o), usesOthers) {
				return true
			}
		}
	}
	return slices.ContainsFunc(table.Columns, func(c catalog.Column) bool { return c.Generated && usesOthers(c.Default) })
}

// Bound returns that of a node that is not the root.
func (n *Node) Bound() *catalog.Bound { return &n.Table.Partition.Bound }

// IsLeaf reports whether the node's table is not partitioned.
func (n *Node) IsLeaf() bool { return !n.Table.IsPartitioned() }

// Has reports whether another node, which may be nil, is n or beneath it.
func (n *Node) Has(other *Node) bool {
	for other != nil && other != n {
		other = other.Parent
	}
	return other != nil
}

// HasLeaf is Has for a leaf that must have the given storage.
func (n *Node) HasLeaf(leaf *Node, storage catalog.OID) bool {
	return n.Has(leaf) && leaf.Table.Storage == storage
}

// LeavesNotIn returns the leaves that another version of the node lacks, or has with other storage.
func (n *Node) LeavesNotIn(other *Node) (leaves []*Node) {
	for _, leaf := range n.Leaves {
		if !other.HasLeaf(other.Tree.Node(leaf.Table.OID), leaf.Table.Storage) {
			leaves = append(leaves, leaf)
		}
	}
	return leaves
}

// ColumnsIn returns the map from n's columns to those of another node of its tree.
func (n *Node) ColumnsIn(other *Node) catalog.ColumnMap {
	if n.likeRoot && other.likeRoot {
		return nil
	}
	return catalog.MapColumns(n.Table, other.Table)
}
