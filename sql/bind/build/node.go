package build

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
)

// Filter returns the input itself if there are no conditions.
func Filter(input logical.Node, conditions []logical.Expr) logical.Node {
	if len(conditions) == 0 {
		return input
	}
	return &logical.Filter{Input: input, Conditions: conditions}
}

// BehindBarrier keeps a query's conditions from the rows that a security_barrier view hides.
func BehindBarrier(rows logical.Node, view *catalog.View) logical.Node {
	if !view.Barrier {
		return rows
	}
	return &logical.Barrier{Input: rows, View: view.Name}
}
