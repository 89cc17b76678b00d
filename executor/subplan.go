package executor

import (
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// subqueryValue reads as many rows as a scalar or EXISTS subquery needs.
func subqueryValue(sub *plan.SubPlan, input operator) (types.Value, error) {
	defer input.close()
	b, err := input.next()
	switch {
	case sub.Subquery.Kind == logical.Exists:
		return types.BoolValue(b != nil), err
	case b == nil:
		return types.Null, err
	case b.Rows > 1:
		return types.Null, errManyRows()
	}
	value := b.Columns[slices.Index(sub.Root.Head().Columns, sub.Subquery.Result)].Value(0, nil).Clone()
	if b, err = input.next(); b != nil {
		err = errManyRows()
	}
	return value, err
}

// subPlan evaluates a subquery for the rows of a batch.
type subPlan struct {
	*plan.SubPlan
	w     *worker
	job   *subPlanJob
	outer []*types.Value
	test  *eval.Expr

	probeExprs []*eval.Expr
	probeKeys  []*vector.Vector
	keyers     *hashtable.Keyers
	probe      hashtable.Probe
	search     keySearch
	found      []bool
	out        vector.Vector
}

// subquery is the evaluator's way into SubPlans.
func (w *worker) subquery(subquery *logical.Subquery) ([]*logical.Column, eval.BatchFunc) {
	s := &subPlan{SubPlan: w.run.plan.SubPlans[subquery.Plan], w: w}
	var reads outputColumns
	for _, column := range s.Reads {
		reads = append(reads, column.ID)
		s.outer = append(s.outer, w.eval.Outer(column.ID))
	}
	if subquery.Test != nil {
		s.test = eval.Compile(w.eval, subquery.Test, s.Root.Head().Columns)
	}
	if s.Mode != plan.PerRow {
		s.job = shared[subPlanJob](w.run, s.SubPlan)
	}
	_, _, keyTypes := keyColumns(s.Keys)
	s.probeExprs = eval.CompileAll(w.eval, s.Probe, reads)
	s.keyers = hashtable.NewKeyers(keyTypes)
	return s.Reads, s.evaluate
}

func (s *subPlan) evaluate(b *vector.Batch) (*vector.Vector, error) {
	if s.job != nil {
		if err := s.job.result(s.w, s.job.spec(s.w.run, s.SubPlan)); err != nil {
			return nil, err
		}
	}
	switch {
	case s.Mode == plan.InitPlan:
		s.out.Fill(s.Subquery.T, s.job.value, b.Rows)
		return &s.out, nil
	case len(s.Keys) > 0:
		return &s.out, s.lookUp(b)
	case s.Mode == plan.Collected:
		s.out.Reset(vector.Word, b.Rows)
		clear(s.out.Words)
		return &s.out, s.testRows(b, vector.Sequence(nil, b.Rows), s.job.reader(s.w))
	}
	s.out.Reset(vector.KindOf(s.Subquery.T), 0)
	for row := range b.Rows {
		value, err := s.valueFor(b, row)
		if err != nil {
			return nil, err
		}
		s.out.AppendValue(value)
	}
	return &s.out, nil
}

// bind makes a row's columns the values of the correlated references to them.
func bind(outer []*types.Value, b *vector.Batch, row int) {
	for i, value := range outer {
		*value = b.Columns[i].Value(row, nil)
	}
}

// valueFor evaluates the subquery for one row.
func (s *subPlan) valueFor(b *vector.Batch, row int) (types.Value, error) {
	if err := s.w.interrupted(); err != nil {
		return types.Null, err
	}
	bind(s.outer, b, row)
	rows := s.w.reopen(s.Root, s.Root.Head().Columns)
	if s.Subquery.Kind == logical.Any {
		return s.anyPasses(rows)
	}
	return subqueryValue(s.SubPlan, rows)
}

// anyPasses returns the three-valued OR of the test over some rows.
func (s *subPlan) anyPasses(rows operator) (result types.Value, _ error) {
	defer rows.close()
	for {
		b, err := rows.next()
		if b == nil {
			return result, err
		}
		passes, unknown, err := s.testBatch(b)
		if passes || err != nil {
			return types.BoolValue(true), err
		}
		result.Null = result.Null || unknown
	}
}

// testBatch reports whether the test is true for one of b's rows, or else NULL for one.
func (s *subPlan) testBatch(b *vector.Batch) (passes, unknown bool, _ error) {
	if err := s.w.interrupted(); err != nil {
		return false, false, err
	}
	tests, err := s.test.Eval(b)
	if err != nil {
		return false, false, err
	}
	for i, word := range tests.Words {
		if tests.IsNull(i) {
			unknown = true
		} else if word != 0 {
			return true, false, nil
		}
	}
	return false, unknown, nil
}

// testRows is anyPasses for some rows of b, whose results are false so far. It reads
// the candidates once for all of them, as they may be on disk.
func (s *subPlan) testRows(b *vector.Batch, rows []int32, candidates operator) error {
	defer candidates.close()
	for len(rows) > 0 {
		batch, err := candidates.next()
		if batch == nil {
			return err
		}
		undecided := rows[:0]
		for _, row := range rows {
			bind(s.outer, b, int(row))
			passes, unknown, err := s.testBatch(batch)
			switch {
			case err != nil:
				return err
			case passes:
				s.out.Words[row] = 1
				s.out.NullMask()[row] = false
			case unknown:
				s.out.NullMask()[row] = true
			}
			// With keys, a row gets here only if it has no equal.
			if decided := passes || unknown && len(s.Keys) > 0; !decided {
				undecided = append(undecided, row)
			}
		}
		rows = undecided
	}
	return nil
}

// lookUp is ANY by hash. A row without an equal one is false, unless NULLs on
// either side leave a comparison unknown.
func (s *subPlan) lookUp(b *vector.Batch) error {
	if s.job.rows == 0 {
		s.out.Fill(types.Bool, types.BoolValue(false), b.Rows)
		return nil
	}
	s.probeKeys = s.probeKeys[:0]
	for _, e := range s.probeExprs {
		v, err := e.Eval(b)
		if err != nil {
			return err
		}
		s.probeKeys = append(s.probeKeys, v)
	}
	if err := s.findEquals(b.Rows); err != nil {
		return err
	}
	s.out.Reset(vector.Word, b.Rows)
	for row, found := range s.found {
		s.out.Words[row] = int64(vector.Bit(found))
	}
	if s.job.partlyNull.rows == 0 && !slices.ContainsFunc(s.probeKeys, (*vector.Vector).HasNulls) {
		return nil
	}
	return s.markUnknown(b)
}

func (s *subPlan) findEquals(rows int) error {
	s.found = vector.Resize(s.found, rows)
	clear(s.found)
	keys := s.keyers.Keys(s.probeKeys)
	if s.job.table == nil {
		return s.search.mark(s.found, keys, s.job.keys)
	}
	s.probe.Start(s.job.table.index, keys)
	for rows, _, ok := s.probe.Next(); ok; rows, _, ok = s.probe.Next() {
		for _, row := range rows {
			s.found[row] = true
		}
		s.probe.Retire(s.found)
	}
	return nil
}

// markUnknown makes ANY NULL, not false, for the rows that have no equal but might.
// With several keys a NULL is not enough: (1, NULL) = (2, 3) is false.
func (s *subPlan) markUnknown(b *vector.Batch) error {
	var complete, partlyNull []int32
	for row, found := range s.found {
		hasNull := slices.ContainsFunc(s.probeKeys, func(v *vector.Vector) bool { return v.IsNull(row) })
		switch {
		case found || !hasNull && s.job.partlyNull.rows == 0:
		case len(s.Keys) == 1:
			s.out.SetNull(row)
		case hasNull:
			partlyNull = append(partlyNull, int32(row))
		default:
			complete = append(complete, int32(row))
		}
	}
	if err := s.testRows(b, complete, s.job.partlyNull.reader(s.w)); err != nil {
		return err
	}
	return s.testRows(b, partlyNull, s.job.reader(s.w))
}
