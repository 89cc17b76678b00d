package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
)

func init() { register((*worker).newIndexJoin) }

// indexJoin looks a batch of outer rows up at a time. It seeks each distinct key once, so it never
// holds more positions than the table has rows.
type indexJoin struct {
	w        *worker
	node     *plan.IndexJoin
	key      *index.Key
	snapshot *storage.Snapshot // nil until the first batch
	values   []*eval.Expr
	filter   *eval.Expr // nil if there is none
	// stored are the table's columns that are read, which follow the outer ones in a pair.
	stored     []catalog.ColumnID
	innerTypes []types.T
	pairs, out *vector.Batch

	outer *vector.Batch
	// sameKey has, for each outer row, an earlier one with its key or -1. It is nil if no key repeats.
	sameKey []int32
	matched []bool
}

func (w *worker) newIndexJoin(n *plan.IndexJoin) (operator, outputColumns) {
	outer := n.Input.Head().Columns
	needed := logical.Reads(n.Filter...).Union(logical.SetOf(n.Columns...))
	inner := needed.Intersect(logical.SetOf(n.From.Columns...)).List()
	columns := slices.Concat(outer, inner)
	j := &indexJoin{
		w:          w,
		node:       n,
		key:        keyOf(w.eval, w.run.options.Snapshot, &n.IndexUse),
		values:     eval.CompileAll(w.eval, n.Values, outer),
		stored:     storedColumns(n.From, inner),
		innerTypes: w.typesOf(inner),
		pairs:      vector.NewBatch(len(columns)),
		out:        vector.NewBatch(len(columns)),
	}
	if len(n.Filter) > 0 {
		j.filter = w.compileConditions(n.Filter, columns)
	}
	return flatMapped(w.open(n.Input), func(outer *vector.Batch) operator {
		return deferred(func() (operator, error) { return j.joinBatch(outer) }, nil)
	}), columns
}

func (j *indexJoin) joinBatch(outer *vector.Batch) (operator, error) {
	values := make([]*vector.Vector, len(j.values))
	for i, e := range j.values {
		v, err := e.Eval(outer)
		if err != nil {
			return nil, err
		}
		values[i] = new(vector.Vector)
		values[i].Append(v, nil) // a copy, since the expressions may share their buffers
	}
	j.outer = outer
	j.matched = make([]bool, outer.Rows)
	probe := index.NewProbe(j.key, values, nil)
	j.sameKey = probe.Repeats()
	if j.sameKey != nil {
		probe = index.NewProbe(j.key, values, lastOfEachKey(j.sameKey))
	}
	if j.snapshot == nil {
		j.snapshot = j.w.snapshotFor(j.node, j.node.Pruning, nil)
	}
	matches, err := j.snapshot.Lookup(j.node.From.Table, probe)
	if err != nil {
		return nil, err
	}
	j.snapshot.CountIndexScans(j.node.From.Table, j.node.Key.Index, outer.Rows)
	j.snapshot.CountFetched(j.node.Key.Index, &matches.Selection)
	joined := flatMapped(j.w.reading(&matches.Selection, j.stored), func(inner *vector.Batch) operator {
		probes := matches.Probes[:inner.Rows]
		matches.Probes = matches.Probes[inner.Rows:]
		return j.pairing(inner, probes)
	})
	rest := deferred(func() (operator, error) { return slicing(j.unpaired()), nil }, nil)
	return concatenated([]operator{joined, rest}), nil
}

// lastOfEachKey returns the rows that no later one has as the earlier row with its key.
func lastOfEachKey(sameKey []int32) []int32 {
	isRepeated := make([]bool, len(sameKey))
	for _, earlier := range sameKey {
		if earlier >= 0 {
			isRepeated[earlier] = true
		}
	}
	return slices.DeleteFunc(vector.Sequence(nil, len(sameKey)), func(row int32) bool { return isRepeated[row] })
}

// pairing yields what comes of some rows of the table, given the last outer row with the key of each.
func (j *indexJoin) pairing(inner *vector.Batch, outerOf []int32) operator {
	var outerRows, innerRows []int32
	row := 0
	most := min(vector.BatchBytes/(inner.RowBytes()+j.outer.RowBytes())+1, vector.BatchRows)
	return generator(func() (*vector.Batch, error) {
		for row < inner.Rows {
			outerRows, innerRows = outerRows[:0], innerRows[:0]
			for row < inner.Rows && len(outerRows) < most {
				outerRow := outerOf[row]
				outerRows = append(outerRows, outerRow)
				innerRows = append(innerRows, int32(row))
				// An inner row is paired with every outer row in its key's chain before the next is taken.
				if j.sameKey != nil && j.sameKey[outerRow] >= 0 {
					outerOf[row] = j.sameKey[outerRow]
				} else {
					row++
				}
			}
			if b, err := j.pair(outerRows, inner, innerRows); b != nil || err != nil {
				return b, err
			}
			if err := j.w.interrupted(); err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
}

// pair tests some pairs of rows and notes the outer rows that match. It returns the pairs that are output, or nil.
func (j *indexJoin) pair(outerRows []int32, inner *vector.Batch, innerRows []int32) (_ *vector.Batch, err error) {
	j.pairs.Rows = len(outerRows)
	for i, v := range j.outer.Columns {
		j.pairs.Columns[i].Gather(v, outerRows)
	}
	for i, v := range inner.Columns {
		j.pairs.Columns[len(j.outer.Columns)+i].Gather(v, innerRows)
	}
	var passing []int32
	if j.filter == nil {
		passing = vector.Sequence(nil, j.pairs.Rows)
	} else if passing, err = j.filter.Select(j.pairs); err != nil {
		return nil, err
	}
	j.w.record(j.node, plan.Usage{Examined: int64(j.pairs.Rows), Passed: int64(len(passing))})
	for _, pair := range passing {
		j.matched[outerRows[pair]] = true
	}
	if len(passing) == 0 || !j.node.Kind.KeepsRight() {
		return nil, nil
	}
	j.out.Gather(j.pairs, passing)
	return j.out, nil
}

// unpaired returns the outer rows that are output alone, with NULL for the table's columns.
func (j *indexJoin) unpaired() *vector.Batch {
	// A semi join keeps those that have matched, and a left or anti join the others.
	keepsMatched := j.node.Kind == logical.SemiJoin
	var rows []int32
	for row, matched := range j.matched {
		if j.node.Kind != logical.InnerJoin && matched == keepsMatched {
			rows = append(rows, int32(row))
		}
	}
	j.out.Rows = len(rows)
	if len(rows) == 0 {
		return j.out
	}
	for i, v := range j.outer.Columns {
		j.out.Columns[i].Gather(v, rows)
	}
	for i, t := range j.innerTypes {
		j.out.Columns[len(j.outer.Columns)+i].Fill(t, types.Null, len(rows))
	}
	return j.out
}
