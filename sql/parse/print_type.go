package parse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

func typeName(n *pg.TypeName) string {
	text := typeKeywords(n)
	if text == "" {
		text = dottedName(n.Names) + parensIfAny(exprList(n.Typmods))
	}
	bounds := joined(n.ArrayBounds, "", func(bound *pg.Node) string {
		if size := bound.GetInteger().GetIval(); size >= 0 {
			return "[" + expr(pg.MakeAConstIntNode(int64(size), -1)) + "]"
		}
		return "[]"
	})
	return words(when(n.Setof, "SETOF"), text+bounds)
}

// plainTypes are the keywords of the types that take no modifier.
var plainTypes = map[string]string{
	"bool": "boolean", "int2": "smallint", "int4": "int", "int8": "bigint",
	"float4": "real", "float8": "double precision", "json": "json",
}

// typeKeywords spells a type as the standard does, or returns nothing if that would make another tree.
func typeKeywords(n *pg.TypeName) string {
	name, modifiers := builtinName(n.Names), parensIfAny(exprList(n.Typmods))
	var numbers []int32
	for _, modifier := range n.Typmods {
		number := modifier.GetAConst().GetIval()
		if number == nil || number.Ival < 0 {
			return ""
		}
		numbers = append(numbers, number.Ival)
	}
	switch {
	case name == "numeric":
		return name + modifiers
	case name == "interval":
		return intervalType(n.Typmods, numbers)
	case len(numbers) > 1:
		return ""
	case name == "varchar", name == "time", name == "timestamp":
		return name + modifiers
	case name == "timetz", name == "timestamptz":
		return strings.TrimSuffix(name, "tz") + modifiers + " with time zone"
	case name == "varbit":
		return "bit varying" + modifiers
	case len(numbers) == 0: // and a bare char or bit would have the length 1
		return plainTypes[name]
	case name == "bpchar":
		return "char" + modifiers
	case name == "bit":
		return name + modifiers
	}
	return ""
}

// The bits of an interval's first modifier.
const (
	intervalMonth  = 1 << 1
	intervalYear   = 1 << 2
	intervalDay    = 1 << 3
	intervalHour   = 1 << 10
	intervalMinute = 1 << 11
	intervalSecond = 1 << 12
	intervalAll    = 0x7fff
)

var intervalFields = map[int32]string{
	intervalYear:   "year",
	intervalMonth:  "month",
	intervalDay:    "day",
	intervalHour:   "hour",
	intervalMinute: "minute",
	intervalSecond: "second",

	intervalYear | intervalMonth:                                 "year to month",
	intervalDay | intervalHour:                                   "day to hour",
	intervalDay | intervalHour | intervalMinute:                  "day to minute",
	intervalDay | intervalHour | intervalMinute | intervalSecond: "day to second",
	intervalHour | intervalMinute:                                "hour to minute",
	intervalHour | intervalMinute | intervalSecond:               "hour to second",
	intervalMinute | intervalSecond:                              "minute to second",
}

// intervalType is typeKeywords for an interval, whose modifiers are its fields and then its precision.
func intervalType(modifiers []*pg.Node, numbers []int32) string {
	if len(numbers) == 0 {
		return "interval"
	}
	fields, precision := intervalFields[numbers[0]], parensIfAny(exprList(modifiers[1:]))
	switch {
	case len(numbers) == 1 && fields != "", len(numbers) == 2 && strings.HasSuffix(fields, "second"):
		return "interval " + fields + precision
	case len(numbers) == 2 && numbers[0] == intervalAll:
		return "interval" + precision
	}
	return ""
}
