package catalog

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// Expr is a stored expression or query: SQL text, with what its names meant when
// it was stored. The binder reads the text against those meanings, so no later
// rename, new column or search path changes it.
type Expr struct {
	// SQL is a SELECT, or a statement of a function. That of an expression has it as its only column.
	SQL string `json:"sql"`
	// Exact says that SQL parses to the tree that was written. Format 1's may have lost parentheses.
	Exact bool `json:"exact,omitempty"`
	// Names has the object behind each name in SQL.
	Names []Binding `json:"names,omitempty"`
	// Depends lists what must exist for SQL to keep its meaning.
	Depends []Dependency `json:"depends,omitempty"`
	// Literals has the dates, times, labels and quoted names in SQL, whose text another
	// time zone or date style, or a rename, would make mean something else.
	Literals []Literal `json:"literals,omitempty"`
}

// Literal is the value that a text had as a type.
type Literal struct {
	Text  string      `json:"text"`
	Type  OID         `json:"type"`
	Mod   int32       `json:"mod"`
	Value types.Value `json:"value"`
}

// OwnTable is the namespace of an expression's first Binding if that is the table which it belongs to.
const OwnTable = Constraints

// Binding is a name as it was written, and what it named.
type Binding struct {
	Namespace Namespace     `json:"namespace"`
	Name      QualifiedName `json:"name"`
	OID       OID           `json:"oid"`
	// Columns has the names that a relation's columns had.
	Columns []NamedColumn `json:"columns,omitempty"`
	// Overloaded says that a function's name was a built-in one's too. Otherwise a built-in
	// function that a later release gives that name stays out of the text.
	Overloaded bool `json:"overloaded,omitempty"`
}

// NamedColumn is a column under the name that it once had.
type NamedColumn struct {
	ID   ColumnID `json:"id"`
	Name string   `json:"name"`
}

// Exprs returns the stored expressions within o.
func Exprs(o Object) []*Expr {
	var exprs []*Expr
	switch o := o.(type) {
	case *Table:
		exprs = append(exprs, o.Query)
		for i := range o.Columns {
			exprs = append(exprs, o.Columns[i].Default)
		}
		for _, level := range o.Partitioning.Levels() {
			for _, key := range level.Keys {
				exprs = append(exprs, key.Expr)
			}
		}
	case *View:
		exprs = append(exprs, o.Query)
	case *Type:
		exprs = append(exprs, o.Default)
		for _, c := range o.Checks {
			exprs = append(exprs, c.Check)
		}
	case *Function:
		for _, p := range o.Params {
			exprs = append(exprs, p.Default)
		}
		if o.Bound != nil {
			exprs = append(exprs, o.Bound.Statements...)
		}
	case *Constraint:
		exprs = append(exprs, o.Check)
	case *Policy:
		exprs = append(exprs, o.Using, o.Check)
	case *Trigger:
		exprs = append(exprs, o.When)
	case *Statistics:
		exprs = append(exprs, o.Exprs...)
	case *Index:
		exprs = append(exprs, o.Where)
		for _, key := range o.Keys {
			exprs = append(exprs, key.Expr)
		}
	}
	return slices.DeleteFunc(exprs, func(e *Expr) bool { return e == nil })
}

// Dependencies returns what o declares that it needs, and what its expressions
// and its columns' types need.
func Dependencies(o Object) []Dependency {
	all := slices.Clone(o.Head().Depends)
	for _, e := range Exprs(o) {
		all = append(all, e.Depends...)
	}
	for _, oid := range TypesUsed(o) {
		all = append(all, Dependency{On: oid})
	}
	if table, ok := o.(*Table); ok && table.OfType != 0 {
		all = append(all, Dependency{On: table.OfType})
	}
	return slices.DeleteFunc(all, func(d Dependency) bool { return d.On == o.Head().OID })
}
