package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Greenplum's catalogs of partitions, which show those of either spelling.

func init() {
	// Their texts follow the session's settings.
	liveRows["pg_partitions"] = func(l *lister) { l.eachPartition(l.listPartition) }
	liveRows["pg_partition_templates"] = func(l *lister) { l.eachTemplateItem(l.listTemplate) }
	liveRows["pg_partition_rule"] = func(l *lister) {
		l.eachPartition(l.listRule)
		l.eachTemplateItem(l.listRule)
	}
	definitionRows["pg_partition"] = (*lister).partitionLevels
	definitionRows["pg_partition_columns"] = (*lister).partitionColumns
	define("pg_get_partition_rule_def", "A partition's item in Greenplum's list, given its row of pg_partition_rule.",
		about("oid, bool = false -> text", func(_ *kernel.Row, env Env, table *catalog.Table) maybeText {
			if table.Partition == nil {
				return maybeText{}
			}
			return some(ruleOf(partition.Of(env.Scope().Catalog, table)).text(env, false))
		}))
}

// partitionRule is a partition, or an item of a template.
type partitionRule struct {
	catalog.PartitionTemplate
	root *catalog.Table
	// node is nil in a template.
	node     *partition.Node
	strategy catalog.Strategy
	keys     []types.T
	// level counts from 0, and position and rank from 1. Only a range has a rank.
	level, position, rank int
}

// ruleOf leaves out the position and the rank.
func ruleOf(node *partition.Node) partitionRule {
	parent := node.Parent.Table
	return partitionRule{
		PartitionTemplate: catalog.PartitionTemplate{Partition: *node.Table.Partition, Options: node.Table.Options},
		root:              node.Tree.Root.Table,
		node:              node,
		strategy:          parent.Partitioning.Strategy,
		keys:              parent.Partitioning.KeyTypes(parent),
		level:             node.Depth - 1,
	}
}

// rulesBelow returns a node's partitions in Greenplum's order: any default, and then ranges as they lie and others as they were made.
func rulesBelow(node *partition.Node) []partitionRule {
	rules := sliceutil.Map(node.Children, ruleOf)
	slices.SortStableFunc(rules, func(a, b partitionRule) int {
		byAge := pick(a.strategy == catalog.ByRange, 0, cmp.Compare(a.node.Table.OID, b.node.Table.OID))
		return cmp.Or(vector.Bit(b.Bound.Default)-vector.Bit(a.Bound.Default), byAge)
	})
	return numbered(rules)
}

func templateRules(root *catalog.Table, level int) []partitionRule {
	p := root.Partitioning.Levels()[level]
	return numbered(sliceutil.Map(p.Template, func(t catalog.PartitionTemplate) partitionRule {
		return partitionRule{PartitionTemplate: t, root: root, strategy: p.Strategy, keys: p.KeyTypes(root), level: level}
	}))
}

// numbered gives rules their positions and ranks.
func numbered(rules []partitionRule) []partitionRule {
	ranges := 0
	for i := range rules {
		rules[i].position = i + 1
		if rules[i].Bound.From != nil {
			ranges++
			rules[i].rank = ranges
		}
	}
	return rules
}

func (l *lister) roots() []*catalog.Table {
	return slices.DeleteFunc(objects[*catalog.Table](l), func(t *catalog.Table) bool { return !t.IsPartitioned() || t.Partition != nil })
}

// eachPartition visits the partitions of each tree, a level at a time.
func (l *lister) eachPartition(visit func(partitionRule)) {
	for _, root := range l.roots() {
		queue := rulesBelow(partition.Of(l.scope.Catalog, root))
		for len(queue) > 0 {
			next := queue[0]
			visit(next)
			queue = append(queue[1:], rulesBelow(next.node)...)
		}
	}
}

func (l *lister) eachTemplateItem(visit func(partitionRule)) {
	for _, root := range l.roots() {
		for level := range root.Partitioning.Levels() {
			for _, item := range templateRules(root, level) {
				visit(item)
			}
		}
	}
}

// limit prints one end of a range, or nothing if it is open.
func (r partitionRule) limit(env bind.Env, limits []catalog.Limit) string {
	if limits == nil || limits[0].Infinite != 0 {
		return ""
	}
	return limitsText(env, r.keys, limits, constantText)
}

func (r partitionRule) every(env bind.Env) string {
	if r.Every == nil {
		return ""
	}
	t, _ := types.ByOID(r.Every.Type)
	return constantText(env, t, r.Every.Value)
}

func (r partitionRule) values(env bind.Env) string {
	return strings.Join(sliceutil.Map(r.Bound.Values, func(values []types.Value) string { return rowText(env, r.keys, values, constantText) }), ", ")
}

// head prints all of an item but its options.
func (r partitionRule) head(env bind.Env, withEvery bool) string {
	var words []string
	add := func(condition bool, text string) {
		if condition {
			words = append(words, text)
		}
	}
	start, end := r.limit(env, r.Bound.From), r.limit(env, r.Bound.To)
	add(r.Bound.Default, "DEFAULT")
	add(r.Name != "" || r.Bound.Default, when(r.level > 0, "SUB")+"PARTITION "+parse.Quote(cmp.Or(r.Name, "other")))
	add(r.Bound.Values != nil, "VALUES("+when(len(r.keys) > 1, " ")+listText(env, r.keys, r.Bound.Values)+")")
	add(start != "", "START ("+start+")"+when(r.Bound.FromExclusive, " EXCLUSIVE"))
	add(end != "", when(start == "" && r.Name != "", " ")+"END ("+end+")"+when(r.Bound.ToInclusive, " INCLUSIVE"))
	add(withEvery && r.Every != nil, "EVERY ("+r.every(env)+")")
	add(r.Bound.Modulus != 0, fmt.Sprintf("MODULUS %d REMAINDER %d", r.Bound.Modulus, r.Bound.Remainder))
	return strings.Join(words, " ")
}

// text prints an item. One that is to be read back leaves out EVERY, which would cut it again.
func (r partitionRule) text(env bind.Env, isReadBack bool) string {
	if len(r.Options) == 0 {
		return r.head(env, !isReadBack)
	}
	options := pick(isReadBack || r.node != nil, quotedOptions(r.Options), strings.Join(r.Options, ", "))
	return r.head(env, !isReadBack) + when(r.Bound.Default, " ") + " WITH (" + options + ")"
}

// describe returns the columns that pg_partitions and pg_partition_templates share.
func (l *lister) describe(r partitionRule) row {
	described := row{
		"schemaname": l.nameOf(r.root.Schema), "tablename": r.root.Name, "partitionname": r.Name,
		"partitiontype": r.strategy.String(), "partitionlevel": r.level, "partitionrank": orNull(r.rank), "partitionposition": r.position,
		"partitionlistvalues": r.values(l), "partitionrangestart": r.limit(l, r.Bound.From), "partitionrangeend": r.limit(l, r.Bound.To),
		"partitioneveryclause": r.every(l), "partitionisdefault": r.Bound.Default, "partitionboundary": r.text(l, false),
	}
	if r.strategy == catalog.ByRange {
		described["partitionstartinclusive"], described["partitionendinclusive"] = r.startsInclusive(), r.Bound.ToInclusive
	}
	return described
}

func (r partitionRule) startsInclusive() bool {
	return r.Bound.From != nil && r.Bound.From[0].Infinite == 0 && !r.Bound.FromExclusive
}

func (l *lister) listPartition(r partitionRule) {
	described, table := l.describe(r), r.node.Table
	described["partitionschemaname"], described["partitiontablename"] = l.nameOf(table.Schema), table.Name
	described["parenttablespace"], described["partitiontablespace"] = "pg_default", "pg_default"
	if parent := r.node.Parent.Table; r.level > 0 {
		described["parentpartitiontablename"], described["parentpartitionname"] = parent.Name, parent.Partition.Name
	}
	l.add(described)
}

func (l *lister) listTemplate(r partitionRule) {
	described := l.describe(r)
	if r.strategy == catalog.ByRange {
		described["partitionrank"] = r.position // here a default has one
	}
	l.add(described)
}

// levelOID returns that of a row of pg_partition.
func levelOID(root *catalog.Table, level int, isTemplate bool) catalog.OID {
	return firstDerivedOID + (root.OID*parse.MaxPartitionLevels+catalog.OID(level))*2 + catalog.OID(vector.Bit(isTemplate))
}

func (l *lister) listRule(r partitionRule) {
	listed := row{
		"oid": firstDerivedOID + catalog.OID(l.batch.Rows), "paroid": levelOID(r.root, r.level, r.node == nil),
		"parname": r.Name, "parisdefault": r.Bound.Default, "parruleord": r.position,
		"parrangestartincl": r.startsInclusive(), "parrangeendincl": r.Bound.ToInclusive,
		"parrangestart": printedTree(r.limit(l, r.Bound.From)), "parrangeend": printedTree(r.limit(l, r.Bound.To)),
		"parrangeevery": printedTree(r.every(l)), "parlistvalues": printedTree(r.values(l)),
		"parreloptions": pick(len(r.Options) > 0, r.Options, nil),
	}
	if r.node != nil {
		listed["oid"], listed["parchildrelid"] = r.node.Table.OID, r.node.Table.OID
		listed["parparentrule"] = pick(r.level > 0, r.node.Parent.Table.OID, 0)
	}
	l.add(listed)
}

// levelsOf returns the partitioning of each level of a tree, over its root's columns. Beyond its own chain, the first partitions give them.
func levelsOf(node *partition.Node) []*catalog.Partitioning {
	root := node.Table
	levels := root.Partitioning.Levels()
	for len(node.Children) > 0 && !node.Children[0].IsLeaf() {
		node = node.Children[0]
		if node.Depth == len(levels) {
			levels = append(levels, node.Table.Partitioning.For(node.Table, root))
		}
	}
	return levels
}

func (l *lister) partitionLevels() {
	for _, root := range l.roots() {
		for level, p := range levelsOf(partition.Of(l.scope.Catalog, root)) {
			columns := sliceutil.Map(p.Keys, func(key catalog.PartitionKey) catalog.ColumnID { return key.Column })
			classes := sliceutil.Map(p.KeyTypes(root), func(t types.T) catalog.OID { return operatorClassOID("", "", t) })
			for _, isTemplate := range pick(p.Template != nil, []bool{false, true}, []bool{false}) {
				l.add(row{
					"oid": levelOID(root, level, isTemplate), "parrelid": root.OID, "parkind": p.Strategy, "parlevel": level,
					"paristemplate": isTemplate, "parnatts": len(p.Keys), "paratts": columns, "parclass": classes,
				})
			}
		}
	}
}

func (l *lister) partitionColumns() {
	for _, root := range l.roots() {
		for level, p := range levelsOf(partition.Of(l.scope.Catalog, root)) {
			for i, key := range p.Keys {
				if key.Expr == nil {
					l.add(row{
						"schemaname": l.nameOf(root.Schema), "tablename": root.Name, "columnname": root.Column(key.Column).Name,
						"partitionlevel": level, "position_in_partition_key": i + 1,
					})
				}
			}
		}
	}
}
