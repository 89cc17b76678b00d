package object

import (
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var irregularWords = map[pg.ObjectType]string{
	pg.ObjectType_OBJECT_MATVIEW:         "MATERIALIZED VIEW",
	pg.ObjectType_OBJECT_STATISTIC_EXT:   "STATISTICS",
	pg.ObjectType_OBJECT_FOREIGN_SERVER:  "SERVER",
	pg.ObjectType_OBJECT_FDW:             "FOREIGN DATA WRAPPER",
	pg.ObjectType_OBJECT_PARAMETER_ACL:   "PARAMETER",
	pg.ObjectType_OBJECT_LARGEOBJECT:     "LARGE OBJECT",
	pg.ObjectType_OBJECT_OPCLASS:         "OPERATOR CLASS",
	pg.ObjectType_OBJECT_OPFAMILY:        "OPERATOR FAMILY",
	pg.ObjectType_OBJECT_TSCONFIGURATION: "TEXT SEARCH CONFIGURATION",
	pg.ObjectType_OBJECT_TSDICTIONARY:    "TEXT SEARCH DICTIONARY",
	pg.ObjectType_OBJECT_TSPARSER:        "TEXT SEARCH PARSER",
	pg.ObjectType_OBJECT_TSTEMPLATE:      "TEXT SEARCH TEMPLATE",
}

// TypeWord returns a kind of object as statements spell it.
func TypeWord(t pg.ObjectType) string {
	if word, ok := irregularWords[t]; ok {
		return word
	}
	return strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " ")
}

func article(kind catalog.Kind) string {
	if strings.ContainsRune("aeiou", rune(kind[0])) {
		return "an " + string(kind)
	}
	return "a " + string(kind)
}

// NotSupportedFor returns the detail of an error for a kind of relation.
func NotSupportedFor(kind catalog.Kind) string {
	plural := string(kind) + "s"
	if kind == catalog.KindIndex {
		plural = "indexes"
	}
	return "This operation is not supported for " + plural + "."
}

// ErrWrongKind returns the error for an object that a statement, named by its tag, takes for another kind.
func ErrWrongKind(o catalog.Object, wanted catalog.Kind, tag string) *pgerr.Error {
	err := pgerr.New(pgerr.WrongObjectType, `"%s" is not %s`, o.Head().Name, article(wanted))
	if strings.HasPrefix(tag, "DROP") {
		err = err.Hint("Use DROP %s to remove %s.", strings.ToUpper(string(o.Kind())), article(o.Kind()))
	}
	return err
}

// AsTable fails unless o is a table, which a materialized view is not.
func AsTable(o catalog.Object) *catalog.Table {
	if o.Kind() != catalog.KindTable {
		panic(ErrWrongKind(o, catalog.KindTable, ""))
	}
	return o.(*catalog.Table)
}

// WordStart matches where a word starts within the name of a parse node.
var WordStart = regexp.MustCompile(`([a-z])([A-Z])`)
