package rewrite

import (
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/logical"
)

// canReread reports whether a tree yields the same rows however often it is read.
func canReread(n logical.Node) bool { return logical.Free(n).Empty() && !logical.IsImpure(n) }

// reread lets a rule read a tree's rows several times: by first, which has the
// tree's own columns, and by each result of again, which has new ones. A table is
// scanned anew, and anything else is computed once and shared.
func (r *rewriter) reread(n logical.Node) (first logical.Node, again func() (logical.Node, renaming)) {
	if !isStored(n) {
		n = r.share(n, "input")
	}
	return n, func() (logical.Node, renaming) {
		copied := copyTree(n)
		return copied, r.refresh(copied)
	}
}

// share makes a tree a CTE, and returns a scan of it that has the tree's columns.
func (r *rewriter) share(n logical.Node, name string) *logical.CTEScan {
	columns := logical.Outputs(n).List()
	cte := &logical.CTE{Name: name, Plan: n, Columns: sliceutil.Map(columns, r.refresh(n).of)}
	return &logical.CTEScan{Leaf: logical.Leaf{Columns: columns}, CTE: cte}
}

func isStored(n logical.Node) bool {
	switch n := n.(type) {
	case *logical.Scan, *logical.CTEScan:
		return true
	case *logical.Compute:
		return !slices.ContainsFunc(n.Exprs, logical.HasSubquery) && isStored(n.Input)
	}
	return false
}
