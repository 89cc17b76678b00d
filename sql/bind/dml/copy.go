package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// CopySource returns the rows of COPY's input: the given columns, and then each row's line number.
// With the option DEFAULT, a boolean for each column follows, which is true where it takes its default.
type CopySource func(table *catalog.Table, columns []catalog.Column) (logical.RowSource, error)

// CopiedColumns returns the positions of the columns that COPY lists, or of all that are not generated.
func CopiedColumns(table *catalog.Table, list []*pg.Node) (positions []int) {
	for _, name := range parse.Strings(list) {
		switch at := scope.ColumnPosition(table, name, syntax.Nowhere); {
		case table.Columns[at].Generated:
			panic(pgerr.New(pgerr.InvalidColumnReference, `column "%s" is a generated column`, name).
				Detail("Generated columns cannot be used in COPY."))
		case slices.Contains(positions, at):
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name))
		default:
			positions = append(positions, at)
		}
	}
	for i := range table.Columns {
		if list == nil && !table.Columns[i].Generated {
			positions = append(positions, i)
		}
	}
	return positions
}

// CopyFrom binds COPY FROM as an INSERT of a source's rows.
func (b *Binder) CopyFrom(s *pg.CopyStmt, withDefaultMarker bool, open CopySource) scope.Relation {
	b.Enter()
	defer b.Leave()
	o, _ := b.Open(s.Relation, scope.Write)
	if view, ok := o.(*catalog.View); ok && !b.changedByTriggers(view, catalog.OnInsert) {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy to view "%s"`, view.Name).
			Hint("To enable copying to a view, provide an INSTEAD OF INSERT trigger."))
	} else if table, _ := o.(*catalog.Table); !ok && (table == nil || table.IsMaterializedView() || table.IsExternal()) {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot copy to %s "%s"`, o.Kind(), s.Relation.Relname))
	}
	d := b.openForeign(s.Relation)
	if d == nil {
		d = b.openDestination(s.Relation, scope.Write, catalog.OnInsert)
	}
	table := d.table
	positions := CopiedColumns(table, s.Attlist)
	b.need(d, catalog.PrivInsert, positions)

	scan := new(logical.SourceScan)
	values := make([]logical.Expr, len(table.Columns))
	var columns []catalog.Column
	for _, at := range positions {
		columns = append(columns, table.Columns[at])
		values[at] = b.sourceValue(scan, &table.Columns[at])
	}
	n := &logical.Modify{Command: logical.Insert, Table: table, Line: b.sourceColumn(scan, "line", types.Int8)}
	if withDefaultMarker {
		for _, at := range positions {
			c := &table.Columns[at]
			marked := b.Columns.Ref(b.sourceColumn(scan, "default", types.Bool))
			fallback := b.queries.ColumnDefault(table, c)
			values[at] = &logical.Case{When: []logical.Expr{marked}, Then: []logical.Expr{fallback}, Else: values[at], T: c.Type}
		}
	}
	scan.Source = pgerr.MustAt(open(table, columns))(syntax.Nowhere)
	if rejecter, ok := scan.Source.(logical.Rejecter); ok {
		n.Unrouted = func(row *vector.Batch, line int64, cause error) error {
			return rejecter.Reject(logical.Request{Positions: positions}.Pick(row), line, cause)
		}
	}

	n.Input, n.Values = b.rowColumns(table, scan, b.withDefaults(table, values))
	if s.WhereClause != nil {
		n.Input = build.Filter(n.Input, b.copyConditions(d, n.Values, s.WhereClause))
	}
	if table.TableKind == catalog.ForeignTable {
		return b.export(n)
	}
	b.noteKeyedNeeds(n, d)
	b.bindRules(n, d)
	b.applyPolicies(n, d)
	return scope.Relation{Node: n}
}

// sourceValue makes a scan read its source's next column, and returns it as a value of a table's.
func (b *Binder) sourceValue(scan *logical.SourceScan, c *catalog.Column) logical.Expr {
	input := b.Columns.Ref(b.sourceColumn(scan, c.Name, c.Type.Underlying()))
	return b.coerce.Assign(b.coerce.CheckMembers(input), c.Type, c.Name, "expression")
}

// sourceColumn makes a scan read its source's next column.
func (b *Binder) sourceColumn(scan *logical.SourceScan, name string, t types.T) logical.ColumnID {
	id := b.NewColumn("", name, t)
	scan.Positions = append(scan.Positions, len(scan.Columns))
	scan.Columns = append(scan.Columns, id)
	return id
}

// copyConditions binds COPY's WHERE over an incoming row.
func (b *Binder) copyConditions(d *destination, row []logical.ColumnID, where *pg.Node) []logical.Expr {
	incoming := b.columnsOver(d, row)
	for i := range incoming {
		incoming[i].Uses = nil // reading them takes no privilege
	}
	b.Level.Namespace = []scope.Entry{{Item: b.NewItem(d.table.Name, incoming, nil)}}
	return build.Conjuncts(b.condition(copyWhereClause, where, "WHERE"))
}
