package executor

import (
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// matchState says which rows of one side have a match, and which have none but
// one for which a mark join's test was NULL.
type matchState struct{ matched, unknown []bool }

func (s *matchState) reset(rows int) {
	s.matched = vector.Resize(s.matched, rows)
	s.unknown = vector.Resize(s.unknown, rows)
	clear(s.matched)
	clear(s.unknown)
}

// probe streams outer rows past an inner side that is in memory.
type probe struct {
	w       *worker
	node    *plan.Join
	table   *joinTable
	outer   operator
	matcher matcher
	history *matchHistory
	// examined counts the pairs that the conditions have tested, and passed those that they kept.
	examined, passed int64
	// fallback makes extra, the pairs of the current batch's rows that the matcher cannot find.
	fallback *fallback
	extra    operator

	condition, test *eval.Expr
	tested, output  *pairs
	outputTypes     []types.T
	hasMark         bool

	batch                  *vector.Batch
	outerState, innerState matchState
	outerDone              bool
	innerPosition          int
	rows                   []int32
	mark                   vector.Vector
}

func (w *worker) newProbe(n *plan.Join, table *joinTable, outer operator) *probe {
	p := &probe{
		w:       w,
		node:    n,
		table:   table,
		outer:   outer,
		matcher: w.newMatcher(n, table),
		hasMark: slices.Contains(n.Columns, n.Mark),
	}
	var columns outputColumns
	p.output, columns = newPairs(n, n.Columns)
	p.outputTypes = w.typesOf(columns)
	if len(n.Conditions) > 0 || n.Test != nil {
		p.compileConditions()
	}
	if n.Fallback != nil {
		p.fallback = w.newFallback(n, table)
	}
	if n.TracksInner() {
		p.innerState.reset(table.rows.Rows)
	}
	p.outerDone = table.rows.Rows == 0 && !n.KeepsOuter()
	if p.outerDone {
		outer.close()
	}
	return p
}

// compileConditions compiles the join's conditions and test, over the columns that they read.
func (p *probe) compileConditions() {
	n := p.node
	read := logical.Reads(n.Conditions...)
	if n.Test != nil {
		read = read.Union(logical.Reads(n.Test))
	}
	var columns outputColumns
	p.tested, columns = newPairs(n, read.List())
	if len(n.Conditions) > 0 {
		p.condition = p.w.compileConditions(n.Conditions, columns)
	}
	if n.Test != nil {
		p.test = eval.Compile(p.w.eval, n.Test, columns)
	}
}

func (p *probe) close() {
	p.outer.close()
	if p.examined > 0 {
		p.w.record(p.node, plan.Usage{Examined: p.examined, Passed: p.passed})
		p.examined, p.passed = 0, 0
	}
}

// tracksOuter reports whether the result depends on which outer rows found a match.
func (p *probe) tracksOuter() bool { return !p.node.Flipped && p.node.Kind != logical.InnerJoin }

// next yields, for each outer batch, its pairs and then its unpaired rows.
// The unpaired inner rows are known only after the last.
func (p *probe) next() (out *vector.Batch, err error) {
	for out == nil && err == nil && !p.outerDone {
		if err := p.w.interrupted(); err != nil {
			return nil, err
		}
		if p.batch == nil {
			err = p.nextOuter()
		} else if p.extra != nil {
			if out, err = p.extra.next(); out == nil {
				p.extra = nil
			}
		} else if outers, inners, ok := p.matcher.Next(); !ok {
			out = p.unpairedOuters()
			p.batch = nil
		} else if len(outers) > 0 {
			out, err = p.join(outers, inners)
		}
	}
	for out == nil && err == nil && p.node.TracksInner() && p.innerPosition < p.table.rows.Rows {
		out = p.unpairedInners()
	}
	if err != nil {
		return nil, err
	}
	return out, nil
}

func (p *probe) nextOuter() (err error) {
	if p.batch, err = p.outer.next(); p.batch == nil {
		p.outerDone = true
		return err
	}
	if p.history != nil {
		p.outerState = p.history.next(p.batch.Rows)
	} else if p.tracksOuter() || !p.node.Kind.KeepsRight() {
		p.outerState.reset(p.batch.Rows)
	}
	p.matcher.start(p.batch)
	if p.node.Kind == logical.AsOfJoin {
		p.matcher.Retire(p.outerState.matched) // by an earlier chunk, whose rows were nearer
	}
	if p.fallback != nil && p.w.eval.MustRecheck() {
		p.extra, err = p.fallback.pairs(p.batch)
	}
	return err
}

// join marks the pairs that pass the conditions, and returns them if the join yields pairs.
func (p *probe) join(outers, inners []int32) (_ *vector.Batch, err error) {
	if p.condition != nil {
		passing, err := p.condition.Select(p.tested.gather(p.batch, outers, p.table.rows, inners))
		p.examined += int64(len(outers))
		p.passed += int64(len(passing))
		if err != nil || len(passing) == 0 {
			return nil, err
		}
		for i, position := range passing {
			outers[i] = outers[position]
			inners[i] = inners[position]
		}
		outers = outers[:len(passing)]
		inners = inners[:len(passing)]
	}
	switch {
	case p.test != nil:
		err = p.markByTest(outers, inners)
	case p.tracksOuter():
		err = p.markMatched(p.outerState.matched, outers)
	case p.node.Flipped && !p.node.Kind.KeepsRight() && p.condition == nil && p.table.index != nil:
		// An earlier row with this key has marked, or is marking, all its inner rows.
		for i, inner := range inners {
			p.outerState.matched[outers[i]] = p.outerState.matched[outers[i]] || p.innerState.matched[inner]
			p.innerState.matched[inner] = true
		}
	}
	if err == nil && p.node.TracksInner() {
		err = p.markMatched(p.innerState.matched, inners)
	}
	if err != nil {
		return nil, err
	}
	if !p.node.Kind.KeepsRight() {
		p.matcher.Retire(p.outerState.matched)
		return nil, nil
	}
	return p.output.gather(p.batch, outers, p.table.rows, inners), nil
}

// markMatched marks rows as matched. In a single join, a second match is an error.
func (p *probe) markMatched(matched []bool, rows []int32) error {
	if p.node.Kind != logical.SingleJoin {
		for _, row := range rows {
			matched[row] = true
		}
		return nil
	}
	for _, row := range rows {
		if matched[row] {
			return errManyRows()
		}
		matched[row] = true
	}
	return nil
}

func errManyRows() error {
	return pgerr.New(pgerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")
}

// markByTest marks the outer rows for which a mark join's test is true, or NULL.
func (p *probe) markByTest(outers, inners []int32) error {
	results, err := p.test.Eval(p.tested.gather(p.batch, outers, p.table.rows, inners))
	if err != nil {
		return err
	}
	for i, row := range outers {
		if results.IsNull(i) {
			p.outerState.unknown[row] = true
		} else if results.Words[i] != 0 {
			p.outerState.matched[row] = true
		}
	}
	return nil
}

// unpaired lists the rows in [from, to) of the tracked side that are yielded on their own.
func (p *probe) unpaired(state matchState, from, to int) []int32 {
	p.rows = vector.Resize(p.rows, to-from+1)
	n := 0
	all := p.node.Kind == logical.MarkJoin
	wantMatched := p.node.Kind == logical.SemiJoin
	for i, matched := range state.matched[from:to] {
		p.rows[n] = int32(from + i)
		n += vector.Bit(matched == wantMatched) | vector.Bit(all)
	}
	return p.rows[:n]
}

func (p *probe) unpairedOuters() *vector.Batch {
	if !p.tracksOuter() || p.history != nil && !p.history.lastPass {
		return nil
	}
	rows := p.unpaired(p.outerState, 0, p.batch.Rows)
	if len(rows) == 0 {
		return nil
	}
	b := p.output.gather(p.batch, rows, nil, nil)
	return p.padAndMark(b, len(p.output.outer.positions), len(p.outputTypes), p.outerState, rows)
}

func (p *probe) unpairedInners() *vector.Batch {
	from := p.innerPosition
	p.innerPosition = min(from+vector.BatchRows, p.table.rows.Rows)
	rows := p.unpaired(p.innerState, from, p.innerPosition)
	if len(rows) == 0 {
		return nil
	}
	b := p.output.gather(nil, nil, p.table.rows, rows)
	return p.padAndMark(b, 0, len(p.output.outer.positions), p.innerState, rows)
}

// padAndMark pads the other side's columns, [from, to), with NULL, and adds the mark.
func (p *probe) padAndMark(b *vector.Batch, from, to int, state matchState, rows []int32) *vector.Batch {
	for i := from; i < to; i++ {
		b.Columns[i].Fill(p.outputTypes[i], types.Null, b.Rows)
	}
	if p.hasMark {
		p.mark.Reset(vector.Word, b.Rows)
		for i, row := range rows {
			p.mark.Words[i] = int64(vector.Bit(state.matched[row]))
			if state.unknown[row] && !state.matched[row] {
				p.mark.SetNull(i)
			}
		}
		b.Columns = append(b.Columns, &p.mark)
	}
	return b
}
