package scope

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Relation is a tree and the columns that SQL sees of it.
type Relation struct {
	Node    logical.Node
	Columns []Column
}

func (r Relation) IDs() []logical.ColumnID {
	ids := make([]logical.ColumnID, len(r.Columns))
	for i, c := range r.Columns {
		ids[i] = c.ID
	}
	return ids
}

// Column is a named column of a relation or of a FROM item.
type Column struct {
	Name string
	ID   logical.ColumnID
	// Untyped stands in for id while the column is a literal or parameter whose
	// type the query around it may still choose.
	Untyped logical.Expr
	// Computed stands in for id in a column of an item that no tree holds, such as tableoid.
	Computed logical.Expr
	// Table and number say which stored column this is, if any.
	Table  catalog.OID
	Number catalog.ColumnID
	// Uses are charged with the column when something reads it.
	Uses   []ColumnUse
	Source *pg.Node
}

// ColumnUse names a column within a relation's Use.
type ColumnUse struct {
	use    *Use
	number catalog.ColumnID
}

// Item is an entry of FROM, under the name that the query gives it.
type Item struct {
	Name    string
	Columns []Column
	// Hidden are columns that * leaves out.
	Hidden []Column
	// Object is the relation behind the item, if there is one; scan is its Scan if it is a table.
	Object  catalog.Object
	Scan    *logical.Scan
	Use     *Use
	aliased bool
	// Visible is set if policies secure the table, and then filters Scan.
	Visible *logical.Filter
	// Past is set if the item is a keyed table's rows as they once were.
	Past *PastScan
	// Query is set if the item is a subquery or a view.
	Query *Level
	// Scalar is set for a function whose one column is also its whole row.
	Scalar bool
	// WholeRow, if set, is the item as one value, in place of a row of its Columns.
	WholeRow logical.Expr
	level    *Level
	// Place is where the item's tree hangs in a join, which may have padded it with NULLs.
	Place  *logical.Node
	Padded bool
	// Present, once needed, is a column that is NULL in just the padded rows.
	Present logical.ColumnID
}

// Entry is an item's place in a namespace.
type Entry struct {
	*Item
	// QualifiedOnly hides the columns from bare names, as those of a join's sides are.
	QualifiedOnly bool
	// LateralOnly marks what precedes the item being bound in the same FROM.
	LateralOnly bool
	// Forbidden marks the left side of a RIGHT or FULL join, seen from its right.
	Forbidden bool
}

// NewItem makes columns an item of the current level, renamed as alias says.
func (s *State) NewItem(name string, columns []Column, alias *pg.Alias) *Item {
	it := &Item{Name: name, Columns: slices.Clone(columns), aliased: alias != nil, level: s.Level}
	if alias != nil {
		it.Name = alias.Aliasname
		if len(alias.Colnames) > len(columns) {
			panic(pgerr.New(pgerr.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`,
				it.Name, len(columns), len(alias.Colnames)))
		}
		for i, n := range alias.Colnames {
			it.Columns[i].Name = n.GetString_().Sval
		}
	}
	for _, c := range columns {
		s.Owners[c.ID] = s.Level
	}
	s.Level.Items = append(s.Level.Items, it)
	return it
}

// Target is an expression that a SELECT computes. Its id is set once it has been.
type Target struct {
	Column
	Expr logical.Expr
}

// NamedColumns returns a relation's columns, held in ids: all of them or, in
// stored text, those that it had then, under the names that they had.
func NamedColumns(use *Use, ids []logical.ColumnID, then *catalog.Binding) []Column {
	defined := catalog.ColumnsOf(use.Object)
	columns := make([]Column, 0, len(defined))
	uses := make([]ColumnUse, len(defined)) // one allocation for all the columns' lists
	for i, c := range defined {
		if then != nil {
			at, had := slices.BinarySearchFunc(then.Columns, c.ID, func(old catalog.NamedColumn, id catalog.ColumnID) int {
				return cmp.Compare(old.ID, id)
			})
			if !had {
				continue
			}
			c.Name = then.Columns[at].Name
		}
		uses[i] = ColumnUse{use, c.ID}
		columns = append(columns, Column{Name: c.Name, ID: ids[i], Table: use.Object.Head().OID, Number: c.ID, Uses: uses[i : i+1 : i+1]})
	}
	return columns
}

// ColumnPosition returns the place in a relation of the column that a statement writes.
func ColumnPosition(relation catalog.Object, name string, location int32) int {
	at := slices.IndexFunc(catalog.ColumnsOf(relation), func(c catalog.Column) bool { return c.Name == name })
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation.Head().Name).At(location))
	}
	return at
}

// CheckConflicts refuses two items of FROM that have one name.
func CheckConflicts(left, right []Entry) {
	for _, r := range right {
		for _, l := range left {
			if l.Name != r.Name || l.Name == "" {
				continue
			}
			// Tables of one name in two schemas can still be told apart.
			if l.Object == nil || r.Object == nil || l.aliased || r.aliased || l.Object.Head().OID == r.Object.Head().OID {
				panic(pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.Name))
			}
		}
	}
}

// UnlessPadded is NULL where an outer join has padded the item, and value elsewhere.
func (s *State) UnlessPadded(it *Item, value logical.Expr) logical.Expr {
	if !it.Padded {
		return value
	}
	if it.Present == 0 {
		it.Present = s.NewColumn(it.Name, "present", types.Bool)
		s.Owners[it.Present] = it.level
		*it.Place = &logical.Compute{Input: *it.Place, Columns: []logical.ColumnID{it.Present}, Exprs: []logical.Expr{logical.True}}
	}
	return build.Unless(&logical.IsNull{Arg: s.Columns.Ref(it.Present)}, value)
}

// isUnaliased reports whether an item is a relation under its own name, which a schema may then qualify.
func (it *Item) isUnaliased(relation catalog.Object) bool {
	return !it.aliased && it.Object != nil && it.Object.Head().OID == relation.Head().OID
}
