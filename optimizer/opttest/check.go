package opttest

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/logical"
)

// Check returns what is wrong with a query's tree, if anything: each column must
// be defined by one node, and be read only where an input or an outer query has it.
func Check(q *logical.Query) error {
	c := &checker{definedBy: map[logical.ColumnID]logical.Node{}}
	c.check(q.Root, nil)
	if missing := logical.SetOf(q.Result...).Minus(logical.Outputs(q.Root)); !missing.Empty() {
		return fmt.Errorf("the result lacks columns %v", missing.List())
	}
	return c.err
}

type checker struct {
	definedBy map[logical.ColumnID]logical.Node
	err       error
}

func (c *checker) check(n logical.Node, outer logical.Set) {
	for _, id := range logical.Defined(n) {
		if other := c.definedBy[id]; other != nil && other != n {
			c.err = fmt.Errorf("a %T and a %T both define column %d", other, n, id)
		}
		c.definedBy[id] = n
	}
	available := outer
	switch n := n.(type) {
	case *logical.CTEScan:
		c.check(n.CTE.Plan, outer)
	case *logical.Recursive, *logical.GroupingSets:
		// The step, or a direct argument, reads the node's own columns.
		available = available.Union(logical.SetOf(logical.Defined(n)...))
	}
	for _, input := range n.Inputs() {
		// A later input may read an earlier one, as LATERAL does.
		c.check(*input, available)
		available = available.Union(logical.Outputs(*input))
	}
	if missing := logical.NodeReads(n).Minus(available); !missing.Empty() {
		c.err = fmt.Errorf("a %T reads columns %v, which it is not given", n, missing.List())
	}
	for _, sub := range logical.Subqueries(n) {
		c.check(sub.Plan, available)
	}
}
