// Package logical is the typed tree that the binder builds and the optimizer
// rewrites: relational nodes and scalar expressions.
//
// Every column of a statement has one ColumnID and is defined by exactly one
// node. Nodes refer to columns by id and never by position, so a rewrite can
// move a node without renumbering anything. A subtree that reads a column which
// it does not define is correlated.
//
// This package is part of the engine's inside and has no stable API.
package logical

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// ColumnID names a column within a statement. Zero is no column.
type ColumnID int32

// ColumnInfo describes a column. The names are for EXPLAIN.
type ColumnInfo struct {
	Qualifier, Name string
	Type            types.T
}

// Columns allocates a statement's columns.
type Columns struct{ infos []ColumnInfo }

// New returns a fresh column.
func (c *Columns) New(qualifier, name string, t types.T) ColumnID {
	c.infos = append(c.infos, ColumnInfo{qualifier, name, t})
	return ColumnID(len(c.infos))
}

// Fork returns an allocator that goes on from c, and leaves it as it is.
func (c *Columns) Fork() *Columns { return &Columns{slices.Clip(c.infos)} }

// Like returns a fresh column with the name and type of id.
func (c *Columns) Like(id ColumnID) ColumnID {
	info := c.Info(id)
	return c.New(info.Qualifier, info.Name, info.Type)
}

// Info describes a column.
func (c *Columns) Info(id ColumnID) ColumnInfo { return c.infos[id-1] }

// Type returns a column's type.
func (c *Columns) Type(id ColumnID) types.T { return c.infos[id-1].Type }

// Ref returns the expression that reads a column.
func (c *Columns) Ref(id ColumnID) *Column { return &Column{ID: id, T: c.Type(id)} }

// Query is a bound SELECT or data-changing statement. Optimizing consumes it.
type Query struct {
	Root Node
	// Result lists the columns that the client gets; one may repeat.
	Result  []ColumnID
	Columns *Columns
	// Effects are the CTEs that change tables. Each runs once, even if nothing reads it.
	Effects []*CTE
}
