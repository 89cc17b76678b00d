package system

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
)

func init() {
	define("pg_get_partition_def", "A table's PARTITION BY clause in Greenplum's spelling, with its partitions. The last argument adds their tables' names.",
		aboutRoot(func(p clausePrinter, root *partition.Node) string { return p.clause(root) }))
	define("pg_get_partition_template_def", "The statements that give a table its subpartition templates.",
		aboutRoot(func(p clausePrinter, root *partition.Node) string { return p.templates(root) }))
}

// aboutRoot makes a function that prints something of a tree of partitions, and is NULL for any table but its root.
func aboutRoot(print func(clausePrinter, *partition.Node) string) function.Overload {
	return about("oid, bool = false, bool = false -> text", func(r *kernel.Row, env Env, table *catalog.Table) maybeText {
		if !table.IsPartitioned() || table.Partition != nil {
			return maybeText{}
		}
		printer := clausePrinter{env: env, isPretty: r.Bool(1), namesTables: r.Bool(2)}
		text := print(printer, partition.Of(env.Scope().Catalog, table))
		return kernel.If(text, text != "")
	})
}

// clausePrinter lays its text out as Greenplum does, since scripts cut it up.
type clausePrinter struct {
	env                   Env
	isPretty, namesTables bool
}

// lineAt starts a line for something of a level.
func (p clausePrinter) lineAt(level int) string {
	return when(p.isPretty, "\n"+strings.Repeat(" ", 10+8*level))
}

func (p clausePrinter) clause(root *partition.Node) (text string) {
	for level, by := range levelsOf(root) {
		if level > 0 {
			text += p.lineAt(level-1) + "SUB"
		}
		keys := strings.Join(keyTexts(p.env, root.Table, by), ", ")
		text += "PARTITION BY " + strategyWord(by) + "(" + keys + ") "
	}
	return text + p.list(root)
}

// list prints a node's partitions, with any default last.
func (p clausePrinter) list(node *partition.Node) string {
	rules := rulesBelow(node)
	if node.Default != nil {
		rules = append(rules[1:], rules[0])
	}
	var items []string
	for len(rules) > 0 {
		rule, count := p.merged(rules)
		items = append(items, p.lineAt(node.Depth)+p.item(rule)+p.below(rule))
		rules = rules[count:]
	}
	return p.lineAt(node.Depth) + "(" + strings.Join(items, ", ") + p.lineAt(node.Depth) + ")"
}

func (p clausePrinter) below(r partitionRule) string {
	if r.node.IsLeaf() {
		return ""
	}
	return " " + p.list(r.node)
}

func (p clausePrinter) item(r partitionRule) string {
	if !p.namesTables {
		return r.text(p.env, false)
	}
	table := r.root
	if r.node != nil {
		table = r.node.Table
	}
	options := quotedOptions(append([]string{"tablename=" + table.Name}, r.Options...))
	return r.head(p.env, true) + when(r.Bound.Default, " ") + " WITH (" + options + when(len(r.Options) > 0, " ") + ")"
}

// merged returns the first of some rules, and those after it that one EVERY clause would make with it, as one item.
func (p clausePrinter) merged(rules []partitionRule) (whole partitionRule, count int) {
	whole = rules[0]
	stem, isNumbered := strings.CutSuffix(whole.Name, "_1")
	if whole.Every == nil || p.namesTables || whole.Name != "" && !isNumbered {
		return whole, 1
	}
	whole.Name = stem
	for count = 1; count < len(rules); count++ {
		next := rules[count]
		touches := !whole.Bound.ToInclusive && !next.Bound.FromExclusive && whole.limit(p.env, whole.Bound.To) == next.limit(p.env, next.Bound.From)
		isAlike := next.every(p.env) == whole.every(p.env) && slices.Equal(next.Options, whole.Options) && p.below(next) == p.below(whole)
		hasNextName := next.Name == when(stem != "", fmt.Sprintf("%s_%d", stem, count+1))
		if !touches || !isAlike || !hasNextName {
			break
		}
		whole.Bound.To, whole.Bound.ToInclusive = next.Bound.To, next.Bound.ToInclusive
	}
	return whole, count
}

// templates prints the deepest first, as each goes down through a partition of each level above it.
func (p clausePrinter) templates(root *partition.Node) string {
	var statements []string
	path, node := "", root
	for level := 1; level < len(root.Table.Partitioning.Levels()) && len(node.Children) > 0; level++ {
		if rules := templateRules(root.Table, level); len(rules) > 0 {
			items := sliceutil.Map(rules, func(r partitionRule) string { return p.lineAt(0) + p.item(r) })
			list := p.lineAt(0) + "(" + strings.Join(items, ", ") + p.lineAt(0) + ")"
			target := Name(p.env.Scope(), root.Table) + " " + path
			statements = append(statements, "ALTER TABLE "+target+"\nSET SUBPARTITION TEMPLATE  "+list+"\n")
		}
		node = node.Children[0]
		path += "ALTER " + p.reference(ruleOf(node)) + " "
	}
	slices.Reverse(statements)
	return strings.Join(statements, ";\n")
}

// reference names the first partition of a table.
func (p clausePrinter) reference(r partitionRule) string {
	switch {
	case r.Bound.Default:
		return "DEFAULT PARTITION"
	case r.Name != "":
		return "PARTITION " + parse.Quote(r.Name)
	case r.Bound.Values != nil:
		return "PARTITION FOR (" + rowText(p.env, r.keys, r.Bound.Values[0], literalText) + ")"
	}
	return "PARTITION FOR (RANK(1))"
}
