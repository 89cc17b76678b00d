package system

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/types"
)

// PostgreSQL's spellings of a table's partitioning, and of a partition's bound.

// constantText prints a value with its type, unless a literal has that by itself.
func constantText(env bind.Env, t types.T, v types.Value) string {
	return printExpr(env, &logical.Const{T: t, Value: v}, nil, false)
}

// literalText prints a value where its type is known.
func literalText(env bind.Env, t types.T, v types.Value) string {
	if v.Null {
		return "NULL"
	}
	if text := constantText(env, t.Underlying(), v); text[0] != '\'' && text[0] != 'E' {
		return text
	}
	return parse.QuoteLiteral(string(t.Print(nil, v, env.Format())))
}

type valuePrinter func(bind.Env, types.T, types.Value) string

func rowText(env bind.Env, keys []types.T, values []types.Value, print valuePrinter) string {
	texts := make([]string, len(values))
	for k, v := range values {
		texts[k] = print(env, keys[k], v)
	}
	return strings.Join(texts, ", ")
}

// listText prints a list's values, each in parentheses if there are several keys.
func listText(env bind.Env, keys []types.T, list [][]types.Value) string {
	return strings.Join(sliceutil.Map(list, func(values []types.Value) string {
		text := rowText(env, keys, values, literalText)
		return pick(len(keys) > 1, "("+text+")", text)
	}), ", ")
}

func limitsText(env bind.Env, keys []types.T, limits []catalog.Limit, print valuePrinter) string {
	texts := make([]string, len(limits))
	for k, limit := range limits {
		switch limit.Infinite {
		case catalog.MinValue:
			texts[k] = "MINVALUE"
		case catalog.MaxValue:
			texts[k] = "MAXVALUE"
		default:
			texts[k] = print(env, keys[k], limit.Value)
		}
	}
	return strings.Join(texts, ", ")
}

// LimitsText prints one end of the range of a table's partition.
func LimitsText(env bind.Env, parent *catalog.Table, limits []catalog.Limit) string {
	return "(" + limitsText(env, parent.Partitioning.KeyTypes(parent), limits, literalText) + ")"
}

func isPortable(env Env) bool { return env.Settings().Get("gpgo.portable_dump") == "on" }

// boundText is pg_class.relpartbound.
func boundText(env Env, table *catalog.Table) string {
	parent := env.Scope().Catalog.Table(table.PartitionOf)
	keys, bound := parent.Partitioning.KeyTypes(parent), table.Partition.Bound
	switch {
	case bound.Default:
		return "DEFAULT"
	case bound.Values != nil:
		return "FOR VALUES IN (" + listText(env, keys, bound.Values) + ")"
	case bound.Modulus != 0:
		return fmt.Sprintf("FOR VALUES WITH (modulus %d, remainder %d)", bound.Modulus, bound.Remainder)
	}
	if isPortable(env) {
		bound = halfOpen(bound, keys)
	}
	return "FOR VALUES FROM " + LimitsText(env, parent, bound.From) + when(bound.FromExclusive, " EXCLUSIVE") +
		" TO " + LimitsText(env, parent, bound.To) + when(bound.ToInclusive, " INCLUSIVE")
}

// halfOpen returns the same range in PostgreSQL's form, if it is of one key of a discrete type.
func halfOpen(bound catalog.Bound, keys []types.T) catalog.Bound {
	t := keys[0].Underlying()
	discrete := []types.T{types.Int2, types.Int4, types.Int8, types.Date, types.Timestamp, types.Timestamptz}
	if len(keys) > 1 || !slices.ContainsFunc(discrete, t.Is) || t.Mod != types.NoMod {
		return bound
	}
	next := func(limits []catalog.Limit) []catalog.Limit {
		if greatest := int64(math.MaxInt64) >> (64 - 8*t.Len); limits[0].Value.Word == greatest {
			return []catalog.Limit{{Infinite: catalog.MaxValue}}
		}
		return []catalog.Limit{{Value: types.IntValue(limits[0].Value.Word + 1), Infinite: limits[0].Infinite}}
	}
	if bound.FromExclusive {
		bound.From, bound.FromExclusive = next(bound.From), false
	}
	if bound.ToInclusive {
		bound.To, bound.ToInclusive = next(bound.To), false
	}
	return bound
}

// keyTexts prints the keys of a table's Partitioning, or of one of its Levels.
func keyTexts(env bind.Env, table *catalog.Table, p *catalog.Partitioning) []string {
	return sliceutil.Map(p.Keys, func(key catalog.PartitionKey) string {
		return indexKey(env, table, catalog.IndexKey{Column: key.Column, Expr: key.Expr}, false)
	})
}

func strategyWord(p *catalog.Partitioning) string { return strings.ToUpper(p.Strategy.String()) }

// partitionKeyText is pg_get_partkeydef. So that dumps keep them, it goes on to what only Greenplum's spelling can say.
func partitionKeyText(env Env, table *catalog.Table) string {
	var text string
	listsRows := false
	for depth, level := range table.Partitioning.Levels() {
		if depth > 0 && isPortable(env) {
			break
		}
		text += when(depth > 0, " SUBPARTITION BY ") + strategyWord(level) + " (" + strings.Join(keyTexts(env, table, level), ", ") + ")"
		if level.Template != nil {
			items := sliceutil.Map(templateRules(table, depth), func(r partitionRule) string { return r.text(env, true) })
			text += " SUBPARTITION TEMPLATE (" + strings.Join(items, ", ") + ")"
		}
		listsRows = listsRows || level.Strategy == catalog.ByList && len(level.Keys) > 1
	}
	return text + when(listsRows, " ()")
}

// partitionCondition is pg_get_partition_constraintdef: what the bounds of a partition and its ancestors say of its rows.
func partitionCondition(env bind.Env, node *partition.Node) string {
	var conditions []string
	for ; node.Parent != nil; node = node.Parent {
		conditions = append(boundConditions(env, node), conditions...)
	}
	return joinedBy(" AND ", conditions)
}

func joinedBy(operator string, conditions []string) string {
	text := strings.Join(conditions, operator)
	return pick(len(conditions) > 1, "("+text+")", text)
}

// boundConditions returns those that a node's own bound comes to.
func boundConditions(env bind.Env, node *partition.Node) (conditions []string) {
	parent, bound := node.Parent.Table, node.Bound()
	keys, keyTypes := keyTexts(env, parent, parent.Partitioning), parent.Partitioning.KeyTypes(parent)
	switch {
	case bound.Default:
		var taken []string
		for _, sibling := range node.Parent.Children[:len(node.Parent.Children)-1] {
			taken = append(taken, joinedBy(" AND ", boundConditions(env, sibling)))
		}
		return pick(taken == nil, nil, []string{"(NOT " + joinedBy(" OR ", taken) + ")"})
	case bound.Modulus != 0:
		return []string{fmt.Sprintf("satisfies_hash_partition('%d'::oid, %d, %d, %s)", parent.OID, bound.Modulus, bound.Remainder, strings.Join(keys, ", "))}
	case bound.Values != nil:
		return listConditions(env, keys, keyTypes, bound.Values)
	}
	for _, key := range keys {
		conditions = append(conditions, "("+key+" IS NOT NULL)")
	}
	conditions = append(conditions, limitCondition(env, keys, keyTypes, bound.From, ">", !bound.FromExclusive, catalog.MinValue)...)
	return append(conditions, limitCondition(env, keys, keyTypes, bound.To, "<", bound.ToInclusive, catalog.MaxValue)...)
}

// limitCondition compares the keys with the finite part of one end. The open infinity is the one that keeps out nothing.
func limitCondition(env bind.Env, keys []string, keyTypes []types.T, limits []catalog.Limit, operator string, inclusive bool, open int) []string {
	if at := slices.IndexFunc(limits, func(l catalog.Limit) bool { return l.Infinite != 0 }); at >= 0 {
		inclusive = limits[at].Infinite == open
		limits = limits[:at]
	}
	if len(limits) == 0 {
		return nil
	}
	left, right := strings.Join(keys[:len(limits)], ", "), limitsText(env, keyTypes, limits, constantText)
	if len(limits) > 1 {
		left, right = "ROW("+left+")", "ROW("+right+")"
	}
	return []string{"(" + left + " " + operator + when(inclusive, "=") + " " + right + ")"}
}

func listConditions(env bind.Env, keys []string, keyTypes []types.T, list [][]types.Value) []string {
	if len(keys) > 1 {
		return []string{joinedBy(" OR ", sliceutil.Map(list, func(values []types.Value) string {
			return "(ROW(" + strings.Join(keys, ", ") + ") IS NOT DISTINCT FROM ROW(" + rowText(env, keyTypes, values, constantText) + "))"
		}))}
	}
	var constants []string
	for _, values := range list {
		if !values[0].Null {
			constants = append(constants, constantText(env, keyTypes[0], values[0]))
		}
	}
	key := keys[0]
	if constants == nil {
		return []string{"(" + key + " IS NULL)"}
	}
	isListed := "(" + key + " = " + pick(len(constants) > 1, "ANY (ARRAY["+strings.Join(constants, ", ")+"])", constants[0]) + ")"
	if len(constants) < len(list) {
		return []string{"((" + key + " IS NULL) OR " + isListed + ")"}
	}
	return []string{"(" + key + " IS NOT NULL)", isListed}
}
