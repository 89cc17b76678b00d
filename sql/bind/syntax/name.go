package syntax

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Nowhere is the location of what the statement does not spell out.
const Nowhere = -1

// RelationName returns the name of a relation in a statement.
func RelationName(r *pg.RangeVar) catalog.QualifiedName {
	return catalog.QualifiedName{Database: r.Catalogname, Schema: r.Schemaname, Name: r.Relname}
}

func RangeVar(name catalog.QualifiedName, location int32) *pg.RangeVar {
	return &pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Inh: true, Location: location}
}

// IsSystem reports whether a name may be that of an object in pg_catalog.
func IsSystem(name catalog.QualifiedName) bool {
	return name.Schema == "" || name.Schema == catalog.SystemSchemaName
}

// NameNodes returns the list for a dotted name. It leaves out empty parts.
func NameNodes(parts ...string) (nodes []*pg.Node) {
	for _, part := range parts {
		if part != "" {
			nodes = append(nodes, pg.MakeStrNode(part))
		}
	}
	return nodes
}

func SystemName(name string) []*pg.Node { return NameNodes("pg_catalog", name) }

// SplitRef returns the names in a column reference, and whether a star follows them.
func SplitRef(ref *pg.ColumnRef) (names []string, star bool) {
	for _, field := range ref.Fields {
		if s := field.GetString_(); s != nil {
			names = append(names, s.Sval)
		}
	}
	return names, len(names) < len(ref.Fields)
}
