package system

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
)

// The expressions of a table that nodeTree can name, besides its columns' defaults.
const (
	partitionBound = -1
	partitionKeys  = -2
)

func init() {
	definitionRows["pg_inherits"] = func(l *lister) {
		for _, o := range objects[catalog.Object](l) {
			if h := o.Head(); h.PartitionOf != 0 && relationKind(o) != 0 {
				l.add(row{"inhrelid": h.OID, "inhparent": h.PartitionOf, "inhseqno": 1})
			}
		}
	}
	definitionRows["pg_partitioned_table"] = (*lister).partitionedTables

	define("pg_get_partkeydef", "What follows PARTITION BY in a table's definition.",
		about("oid -> text", func(_ *kernel.Row, env Env, table *catalog.Table) maybeText {
			if !table.IsPartitioned() {
				return maybeText{}
			}
			return some(partitionKeyText(env, table))
		}))
	define("pg_get_partition_constraintdef", "The condition that a partition's rows meet.",
		about("oid -> text", func(_ *kernel.Row, env Env, table *catalog.Table) maybeText {
			if table.Partition == nil {
				return maybeText{}
			}
			text := partitionCondition(env, partition.Of(env.Scope().Catalog, table))
			return kernel.If(text, text != "")
		}))
	ancestors := kernel.F2("regclass -> regclass", partitionAncestors, kernel.Stable)
	ancestors.ResultName = "relid"
	define("pg_partition_ancestors", "A partitioned table or a partition, and those above it.", ancestors)
	define("pg_partition_root", "The top of the tree that a partition is in.",
		about("regclass -> regclass", func(_ *kernel.Row, env Env, o catalog.Object) kernel.Maybe[int64] {
			return kernel.If(int64(catalog.RootOf(env.Scope().Catalog, o).Head().OID), isInTree(env.Scope().Catalog, o))
		}))
	define("pg_partition_tree", "A partitioned table or index, and all its partitions.",
		kernel.F2("regclass -> relid regclass, parentrelid regclass, isleaf bool, level int4", partitionTree, kernel.Stable))
}

// isPartitioned reports whether o is a partitioned table or an index of one.
func isPartitioned(c *catalog.Catalog, o catalog.Object) bool {
	if index, ok := o.(*catalog.Index); ok {
		o = c.Object(index.Table)
	}
	table, ok := o.(*catalog.Table)
	return ok && table.IsPartitioned()
}

// isInTree takes an object that may be nil.
func isInTree(c *catalog.Catalog, o catalog.Object) bool {
	return relationKind(o) != 0 && (o.Head().PartitionOf != 0 || isPartitioned(c, o))
}

func partitionAncestors(r *kernel.Row, oid int64) kernel.Set {
	c := envOf(r.Call).Scope().Catalog
	o := c.Object(catalog.OID(oid))
	if !isInTree(c, o) {
		return kernel.SetOf(nil)
	}
	oids := []types.Value{types.IntValue(oid)}
	for _, ancestor := range catalog.Ancestors(c, o) {
		oids = append(oids, types.IntValue(int64(ancestor.Head().OID)))
	}
	return kernel.SetOf(oids)
}

func partitionTree(r *kernel.Row, oid int64) kernel.Set {
	c := envOf(r.Call).Scope().Catalog
	var rows []types.Value
	var level []catalog.Object
	if o := c.Object(catalog.OID(oid)); isInTree(c, o) {
		level = append(level, o)
	}
	for depth := int64(0); len(level) > 0; depth++ {
		var below []catalog.Object
		for _, o := range level {
			h := o.Head()
			parent := pick(h.PartitionOf != 0, types.IntValue(int64(h.PartitionOf)), types.Null)
			rows = append(rows, r.Record(types.IntValue(int64(h.OID)), parent, types.BoolValue(!isPartitioned(c, o)), types.IntValue(depth)))
			below = append(below, catalog.Partitions[catalog.Object](c, h.OID)...)
		}
		level = below
	}
	return kernel.SetOf(rows)
}

func (l *lister) partitionedTables() {
	for _, table := range objects[*catalog.Table](l) {
		if !table.IsPartitioned() {
			continue
		}
		p := table.Partitioning
		r := row{"partrelid": table.OID, "partstrat": p.Strategy, "partnatts": len(p.Keys)}
		if fallback := partition.Of(l.scope.Catalog, table).Default; fallback != nil {
			r["partdefid"] = fallback.Table.OID
		}
		var columns []catalog.ColumnID
		var classes, collations []catalog.OID
		for i, t := range p.KeyTypes(table) {
			columns = append(columns, p.Keys[i].Column)
			classes = append(classes, operatorClassOID("", when(p.Strategy == catalog.ByHash, "hash"), t))
			collations = append(collations, collationOf(t))
			if p.Keys[i].Expr != nil {
				r["partexprs"] = nodeTree(table.OID, partitionKeys)
			}
		}
		r["partattrs"] = columns
		r["partclass"] = classes
		r["partcollation"] = collations
		l.add(r)
	}
}

// partitionExpression is expressionText for partitionBound and partitionKeys.
func partitionExpression(env Env, table *catalog.Table, which int, pretty bool) string {
	if which == partitionBound && table.Partition != nil {
		return boundText(env, table)
	}
	var texts []string
	if which == partitionKeys && table.IsPartitioned() {
		for _, key := range table.Partitioning.Keys {
			if key.Expr != nil {
				texts = append(texts, tableExpr(env, table, key.Expr, pretty))
			}
		}
	}
	return strings.Join(texts, ", ")
}

// describePartition completes the row of pg_class of a table or an index that may be in a tree.
func (l *lister) describePartition(r row, o catalog.Object) {
	c, h := l.scope.Catalog, o.Head()
	r["relispartition"] = h.PartitionOf != 0
	r["relhassubclass"] = len(catalog.Partitions[catalog.Object](c, h.OID)) > 0
	switch {
	case o.Kind() == catalog.KindIndex && isPartitioned(c, o):
		r["relkind"] = 'I'
	case o.Kind() != catalog.KindIndex && h.PartitionOf != 0:
		r["relpartbound"] = nodeTree(h.OID, partitionBound)
	}
}

// attachOptions returns those that make ATTACH PARTITION give a table the Partition that it has, beyond its bound.
func attachOptions(c *catalog.Catalog, table *catalog.Table) (options []string) {
	if table.Partition == nil {
		return nil
	}
	parent := c.Table(table.PartitionOf)
	label := partition.LabelIn(table.Name, parent.Name, len(catalog.Ancestors(c, table)))
	if name := table.Partition.Name; name != partition.NameOf(label) {
		options = append(options, partition.NameOption+"="+name)
	}
	own := table.Partition
	if own.Follows != (label != "") {
		options = append(options, partition.FollowsOption+"="+strconv.FormatBool(own.Follows))
	}
	// A dump grants privileges and enables row security last. What the partition alone has lost must not come back from its parent.
	if own.Follows && (own.OwnGrants || !hasAccessOf(table, parent)) {
		options = append(options, partition.OwnGrantsOption+"=true")
	}
	lacksSecurity := parent.RowSecurity && !table.RowSecurity || parent.ForcesRowSecurity && !table.ForcesRowSecurity
	if own.Follows && (own.OwnSecurity || lacksSecurity) {
		options = append(options, partition.OwnSecurityOption+"=true")
	}
	return options
}

// hasAccessOf reports whether all that is granted on a parent and its columns is granted on a partition too.
func hasAccessOf(table, parent *catalog.Table) bool {
	lacksAny := func(own, wanted []catalog.Grant) bool {
		return slices.ContainsFunc(wanted, func(w catalog.Grant) bool {
			return !slices.ContainsFunc(own, func(g catalog.Grant) bool {
				return g.Grantee == w.Grantee && g.Grantor == w.Grantor && w.Privileges&^g.Privileges == 0 && w.Grantable&^g.Grantable == 0
			})
		})
	}
	return !lacksAny(catalog.GrantsOf(table), catalog.GrantsOf(parent)) &&
		!slices.ContainsFunc(parent.Columns, func(c catalog.Column) bool { return lacksAny(table.ColumnNamed(c.Name).Grants, c.Grants) })
}

// partitionDependencies lists the rows of pg_depend that tie an object into a tree.
func (l *lister) partitionDependencies(o catalog.Object, self address) {
	table, isTable := o.(*catalog.Table)
	if parent := o.Head().PartitionOf; parent != 0 {
		l.depend(self, address{class: self.class, oid: parent}, pick(isTable, 'a', 'P'))
	}
	if isTable && table.IsPartitioned() {
		for _, key := range table.Partitioning.Keys {
			l.dependOnExpr(self, without(key.Expr, table.OID))
		}
	}
}
