package scalar

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// Equivalence is classes of columns that are known to be equal.
type Equivalence [][]*logical.Column

func (q Equivalence) index(id logical.ColumnID) int {
	return slices.IndexFunc(q, func(class []*logical.Column) bool {
		return slices.ContainsFunc(class, func(c *logical.Column) bool { return c.ID == id })
	})
}

// Of returns the class of a column, or nil.
func (q Equivalence) Of(id logical.ColumnID) []*logical.Column {
	if i := q.index(id); i >= 0 {
		return q[i]
	}
	return nil
}

// Join notes that two columns are equal.
func (q *Equivalence) Join(a, b *logical.Column) {
	switch i, j := q.index(a.ID), q.index(b.ID); {
	case i < 0 && j < 0:
		*q = append(*q, []*logical.Column{a, b})
	case i < 0:
		(*q)[j] = append((*q)[j], a)
	case j < 0:
		(*q)[i] = append((*q)[i], b)
	case i != j:
		(*q)[i] = append((*q)[i], (*q)[j]...)
		*q = slices.Delete(*q, j, j+1)
	}
}
