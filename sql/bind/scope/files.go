package scope

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// Files is the way to what lies outside the database. What it returns serves only the statement at hand.
type Files interface {
	// Read returns the rows of a call, and their columns. A source of files has one more, which is each row's file.
	Read(call FileCall) (logical.RowSource, []types.Field, error)
	// ForeignRows returns those of a foreign table. The role is as in FileCall.
	ForeignRows(table *catalog.Table, role catalog.OID) logical.RowSource
	// ForeignSink returns what takes the rows that are inserted into one.
	ForeignSink(table *catalog.Table, role catalog.OID) (logical.RowSink, error)
}

// FileCall is a call of read_csv or its like. Its expressions read no row, and call no user's function.
type FileCall struct {
	Function string
	// Locations is text or an array of it.
	Locations logical.Expr
	// Options are text, by their names.
	Options map[string]logical.Expr
	// Columns are nil if they are to be inferred.
	Columns []types.Field
	// Role is whose privileges and credentials count. Zero is whoever runs the statement.
	Role catalog.OID
	// Stored is set for a call in a view, on which the statement may yet turn out to have no privilege.
	Stored bool
}
