package constraints

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func referencedColumns(table *catalog.Table, names []*pg.Node) (columns []catalog.ColumnID) {
	for _, name := range parse.Strings(names) {
		c := table.ColumnNamed(name)
		if c == nil {
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" referenced in foreign key constraint does not exist`, name))
		}
		columns = append(columns, c.ID)
	}
	return columns
}

func defineForeignKey(e *object.Env, table *catalog.Table, c *catalog.Constraint, n *pg.Constraint) {
	o := e.Open(object.RelationRef(n.Pktable), storage.ShareRowExclusive, object.Anyone)
	switch scope := e.Scope(); {
	case o.Kind() != catalog.KindTable:
		panic(pgerr.New(pgerr.WrongObjectType, `referenced relation "%s" is not a table`, o.Head().Name))
	case scope.IsTemporary(table) && !scope.IsTemporary(o):
		panic(pgerr.New(pgerr.InvalidTableDefinition, "constraints on temporary tables may reference only temporary tables"))
	case scope.IsTemporary(o) && !scope.IsTemporary(table):
		panic(pgerr.New(pgerr.InvalidTableDefinition, "constraints on permanent tables may reference only permanent tables"))
	}
	parent := object.AsTable(o)
	c.Type, c.RefTable, c.MatchFull = catalog.ForeignKey, parent.OID, n.FkMatchtype == "f"
	c.OnUpdate, c.OnDelete = catalog.Action(n.FkUpdAction[0]), catalog.Action(n.FkDelAction[0])
	c.Name = cmp.Or(c.Name, object.ChooseName(e, &table.Header, strings.Join(parse.Strings(n.FkAttrs), "_"), "fkey"))
	c.Columns, c.RefColumns = referencedColumns(table, n.FkAttrs), referencedColumns(parent, n.PkAttrs)
	c.SetOnDelete = placesInKey(table, c.Columns, n.FkDelSetCols)
	if key := e.PrimaryKey(parent.OID); c.RefColumns == nil {
		if key == nil {
			panic(pgerr.New(pgerr.UndefinedObject, `there is no primary key for referenced table "%s"`, parent.Name))
		}
		c.RefColumns = key.Columns
	}
	referenced := map[catalog.Privilege][]catalog.ColumnID{catalog.PrivReferences: c.RefColumns}
	pgerr.Check(e.Catalog().Require(e.Role, parent, catalog.PrivReferences, referenced))
	sorted := func(ids []catalog.ColumnID) []catalog.ColumnID { return slices.Sorted(slices.Values(ids)) }
	for _, index := range catalog.Dependents[*catalog.Index](e.Catalog(), parent.OID) {
		key := e.KeyOf(index)
		covers := index.Table == parent.OID && !index.Incomplete && slices.Equal(sorted(keyColumns(index)), sorted(c.RefColumns))
		if c.Index == 0 && covers && (key == nil || !key.Deferrable) {
			c.Index = index.OID
		}
	}
	if c.Index == 0 {
		panic(pgerr.New(pgerr.InvalidForeignKey, `there is no unique constraint matching given keys for referenced table "%s"`, parent.Name))
	}
	if len(c.Columns) != len(c.RefColumns) {
		panic(pgerr.New(pgerr.InvalidForeignKey, "number of referencing and referenced columns for foreign key disagree"))
	}
	CheckKeyTypes(c, table, parent)
}

// placesInKey returns where the columns that ON DELETE SET names stand in a foreign key.
func placesInKey(table *catalog.Table, key []catalog.ColumnID, names []*pg.Node) (places []int) {
	for _, name := range names {
		id := referencedColumns(table, []*pg.Node{name})[0]
		switch place := slices.Index(key, id); {
		case place < 0:
			panic(pgerr.New(pgerr.InvalidColumnReference, `column "%s" referenced in ON DELETE SET action must be part of foreign key`, table.Column(id).Name))
		case !slices.Contains(places, place):
			places = append(places, place)
		}
	}
	return places
}

// CheckKeyTypes refuses a foreign key whose values cannot be looked up in its parent.
func CheckKeyTypes(c *catalog.Constraint, table, parent *catalog.Table) {
	for i, id := range c.Columns {
		own, other := table.Column(id), parent.Column(c.RefColumns[i])
		_, ok := function.FindCast(own.Type, other.Type, function.Implicit)
		if _, back := function.FindCast(other.Type, own.Type, function.Implicit); !ok && (!back || own.Type.Rep != other.Type.Rep) {
			panic(pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, c.Name).
				Detail(`Key columns "%s" of the referencing table and "%s" of the referenced table are of incompatible types: %s and %s.`,
					own.Name, other.Name, own.Type.Plain(), other.Type.Plain()))
		}
		if own.Type.KeyCollation() != other.Type.KeyCollation() {
			panic(pgerr.New(pgerr.CollationMismatch, `foreign key constraint "%s" cannot be implemented`, c.Name).
				Detail(`Key columns "%s" of the referencing table and "%s" of the referenced table have incompatible collations: "%s" and "%s".  `+
					"If either collation is nondeterministic, then both collations have to be the same.",
					own.Name, other.Name, own.Type.Collation(collate.Default).Name, other.Type.Collation(collate.Default).Name))
		}
		sets := func(a catalog.Action) bool { return a == catalog.SetNull || a == catalog.SetDefault }
		if own.Generated && (sets(c.OnDelete) || sets(c.OnUpdate) || c.OnUpdate == catalog.Cascade) {
			panic(pgerr.New(pgerr.SyntaxError, "invalid action for foreign key constraint containing generated column"))
		}
	}
}

// ValidateReferences checks the foreign keys on either side of a column whose values have changed.
func ValidateReferences(e *object.Env, table *catalog.Table, column catalog.ColumnID) {
	for _, c := range catalog.Dependents[*catalog.Constraint](e.Catalog(), table.OID) {
		involved := c.RefTable == table.OID && slices.Contains(c.RefColumns, column) || c.Table == table.OID && slices.Contains(c.Columns, column)
		if c.Type == catalog.ForeignKey && involved && !c.NotValid {
			e.LockObject(c.Table, storage.ShareRowExclusive)
			e.LockObject(c.RefTable, storage.ShareRowExclusive)
			object.Validate(e, c.Table, c.OID)
		}
	}
}
