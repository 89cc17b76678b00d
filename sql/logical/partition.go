package logical

import (
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/partition"
)

// Partitions is a table's place in a tree of partitions.
type Partitions struct {
	Node *partition.Node
	// Keys compute each of the tree's keys. They read the table's columns as Row, which no node defines.
	Keys []Expr
	Row  []ColumnID
}

// PartitionScan is what a Scan of a partitioned table has besides.
type PartitionScan struct {
	Partitions
	// Only is FROM ONLY, which reads no partition.
	Only bool
	// ForeignRows binds some columns of a foreign leaf, for the planner. It is nil if the scan is to read none.
	ForeignRows func(leaf *catalog.Table, columns []catalog.ColumnID) (Node, []ColumnID)
}

// LeafRules gives a partitioned Target the rules of its leaves. A leaf's are bound once a row
// gets there, since most statements write to few of them. Any goroutine may use it.
type LeafRules struct {
	// Triggers has one of each kind that any leaf has.
	Triggers []Trigger
	// Bind needs no lock and no privilege that the statement lacks.
	Bind func(function.Env, *catalog.Table) (*Target, error)

	bound sync.Map
}

// Of returns a leaf's rules, given the environment of a statement that runs.
func (r *LeafRules) Of(env function.Env, leaf *catalog.Table) (*Target, error) {
	known, ok := r.bound.Load(leaf.OID)
	if !ok {
		target, err := r.Bind(env, leaf)
		if err != nil {
			return nil, err
		}
		known, _ = r.bound.LoadOrStore(leaf.OID, target)
	}
	return known.(*Target), nil
}
