package catalog

import "github.com/gpgo/gpgo/sql/types"

// View is a named query. A built-in one without a Query is a system catalog,
// whose rows the session supplies.
type View struct {
	Header
	Columns []Column `json:"columns"` // numbered from 1
	Query   *Expr    `json:"query"`
	// Invoker checks privileges as the reader and not as the owner.
	Invoker bool `json:"invoker,omitempty"`
	// Barrier keeps all but leakproof conditions from the rows that the view hides.
	Barrier bool `json:"barrier,omitempty"`
	// CheckOption, if set, refuses a change through the view that it would not show.
	CheckOption string `json:"check_option,omitempty"`
}

// The values of a view's CheckOption. The second also checks the views beneath it.
const (
	CheckLocal    = "local"
	CheckCascaded = "cascaded"
)

// Kind implements Object.
func (*View) Kind() Kind { return KindView }

var sequenceColumns = []Column{
	{ID: 1, Name: "last_value", Type: types.Int8, NotNull: true},
	{ID: 2, Name: "log_cnt", Type: types.Int8, NotNull: true},
	{ID: 3, Name: "is_called", Type: types.Bool, NotNull: true},
}

// ColumnsOf returns the columns of a relation that can be read or of a composite type, or nil.
func ColumnsOf(o Object) []Column {
	switch o := o.(type) {
	case *Table:
		return o.Columns
	case *View:
		return o.Columns
	case *Type:
		return o.Columns
	case *Sequence:
		return sequenceColumns
	}
	return nil
}

// QueryOf returns the query of a view or of a materialized view, or nil.
func QueryOf(o Object) *Expr {
	switch o := o.(type) {
	case *View:
		return o.Query
	case *Table:
		return o.Query
	}
	return nil
}
