package frame

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
)

// CursorOptions describe a cursor that a routine opens.
type CursorOptions struct {
	// Name is empty if the session is to choose one.
	Name   string
	Scroll bool
	// Pinned is for that of a loop, which only that loop may close, and which outlasts a COMMIT within it.
	Pinned bool
	// Hidden is set if no statement can name it.
	Hidden bool
}

// Cursor is one of the session's portals, as a routine sees it.
type Cursor interface {
	Name() string
	Fields() []bind.Field
	// Move is FETCH or MOVE. It shows emit the rows that it passes, and returns how many they are.
	Move(direction pg.FetchDirection, count int64, emit func(batch *vector.Batch, from, to int) error) (int64, error)
	// Unpin lets Close work on a cursor that was pinned.
	Unpin()
	Close() error
}

// OpenCursor starts a statement that returns rows. The arguments must last as long as the cursor.
func (f *Frame) OpenCursor(st *Statement, args Arguments, options CursorOptions) (Cursor, error) {
	owner := f.child()
	if !options.Pinned {
		owner = f.Detached()
	}
	query := st
	if !options.Hidden {
		query = st.AsCursor()
	}
	result, err := owner.Run(query, args)
	if err != nil {
		return nil, err
	}
	return f.backend.Host.AddCursor(owner, st, result, options)
}

// Cursor finds one by its name.
func (f *Frame) Cursor(name string) (Cursor, error) { return f.backend.Host.Cursor(f, name) }

// Detached returns a frame for the query of a cursor, which may outlive the routine that opens it.
func (f *Frame) Detached() *Frame {
	child := f.child()
	child.caller = nil
	child.site = nil
	return child
}

// CurrentRow implements bind.Cursors.
func (c *statementContext) CurrentRow(cursor string, table *catalog.Table) (int64, error) {
	return c.backend.Host.CurrentRow(cursor, table)
}
