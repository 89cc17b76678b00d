package load

import (
	"regexp"
	"strings"
)

// TiDB's parser refuses some of what MySQL and MariaDB write in CREATE TABLE. A load needs
// little of that, so it is cut out or respelled first.

const (
	quotedName   = "`(?:[^`]|``)*`"
	quotedString = `'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`
	spatialTypes = `geometry|(?:multi)?(?:point|linestring|polygon)|geom(?:etry)?collection`
)

// dialect matches names and strings too, so that nothing within them is taken for a clause.
var dialect = regexp.MustCompile(`(?is)` +
	`(` + quotedName + `|` + quotedString + `)(?: (uuid|inet[46]|` + spatialTypes + `)\b)?` +
	`|(\bSPATIAL KEY)` +
	`|(?-i:\b(?:DEFAULT )?(?:CHARACTER SET|CHARSET|COLLATE))[ =]+(\w+)` +
	`|/\*!\d+ (?:INVISIBLE|SRID \d+) \*/|(?-i:\bINVISIBLE\b)|\bWITH SYSTEM VERSIONING\b`)

// respell returns a CREATE TABLE for the parser, and the types that it has replaced, by their columns' names.
func respell(statement string) (_ string, replaced map[string]string) {
	replaced = map[string]string{}
	return dialect.ReplaceAllStringFunc(statement, func(match string) string {
		m := dialect.FindStringSubmatch(match)
		switch quoted, foreignType, spatial, charset := m[1], m[2], m[3], m[4]; {
		case foreignType != "":
			replaced[strings.ReplaceAll(quoted[1:len(quoted)-1], "``", "`")] = strings.ToLower(foreignType)
			return quoted + " text"
		case spatial != "":
			return "FULLTEXT KEY" // which is left out too
		case quoted != "" || strings.EqualFold(charset, "binary"):
			return match
		}
		return ""
	}), replaced
}

// replacedType returns the type for one that respell has replaced.
func (d *dump) replacedType(column, name string) string {
	switch name {
	case "uuid":
		return "uuid"
	case "inet4", "inet6":
		return "text"
	}
	d.skip("the type %s of %s, whose values are loaded as bytes", name, column)
	return "bytea"
}
