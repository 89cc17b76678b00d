package eval

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// branches puts together a result from vectors that each cover some of the rows.
type branches struct {
	pending
	values, out vector.Vector
	valueOfRow  []int32
	order       []int32
}

func (s *branches) start(b *vector.Batch, rows []int32) {
	s.pending.start(b, rows)
	s.values.Reset(vector.Word, 0)
	s.valueOfRow = vector.Resize(s.valueOfRow, b.Rows)
}

// add takes v's rows as the results of the given rows of the batch.
func (s *branches) add(v *vector.Vector, rows []int32) {
	next := int32(s.values.Len())
	step := int32(1)
	if v.Const {
		s.values.Append(v, firstRow)
		step = 0
	} else {
		s.values.Append(v, nil)
	}
	for _, row := range rows {
		s.valueOfRow[row] = next
		next += step
	}
}

// finish gives the pending rows their value from last, and returns the whole result.
func (s *branches) finish(last node, b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if len(s.rows) == count(b, rows) {
		return last.eval(b, rows)
	}
	if len(s.rows) > 0 {
		v, err := last.eval(b, s.rows)
		if err != nil {
			return nil, err
		}
		s.add(v, s.rows)
	}
	if rows == nil {
		s.out.Gather(&s.values, s.valueOfRow)
	} else {
		s.order = amongRows(append(s.order[:0], rows...), s.valueOfRow)
		s.out.Gather(&s.values, s.order)
	}
	return &s.out, nil
}

type caseWhen struct {
	when      []selector
	then      []node
	otherwise node
	branches  branches
}

func (c *compiler) caseWhen(e *logical.Case) node {
	if coded := c.codedCase(e); coded != nil {
		return coded
	}
	n := &caseWhen{then: c.compileAll(e.Then), otherwise: c.compile(e.Else)}
	for _, when := range e.When {
		n.when = append(n.when, selectorOf(c.compile(when)))
	}
	return n
}

func (n *caseWhen) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n.branches.start(b, rows)
	for i := 0; i < len(n.when) && len(n.branches.rows) > 0; i++ {
		taken, err := n.when[i].selectRows(b, narrowing(b, n.branches.rows))
		switch {
		case err != nil:
			return nil, err
		case len(taken) == 0:
			continue
		case len(taken) == count(b, rows):
			return n.then[i].eval(b, rows)
		}
		v, err := n.then[i].eval(b, taken)
		if err != nil {
			return nil, err
		}
		n.branches.add(v, taken)
		n.branches.remove(taken)
	}
	return n.branches.finish(n.otherwise, b, rows)
}

// labels yields entries of a dictionary, by the codes that another node computes.
type labels struct {
	dict  *vector.Vector
	codes node
	rows  []int32
	out   vector.Vector
}

// codedCase compiles a CASE among constant strings so that what reads it gets a dictionary. It returns nil for any other.
func (c *compiler) codedCase(e *logical.Case) node {
	if e.Type().Rep != types.RepBytes {
		return nil
	}
	dict := vector.New(e.Type())
	var codes []logical.Expr
	for code, result := range append(slices.Clip(e.Then), e.Else) {
		label, ok := result.(*logical.Const)
		if !ok {
			return nil
		}
		dict.AppendValue(label.Value)
		codes = append(codes, &logical.Const{T: types.Int4, Value: types.IntValue(int64(code))})
	}
	return &labels{
		dict:  dict,
		codes: c.caseWhen(&logical.Case{When: e.When, Then: codes[:len(e.Then)], Else: codes[len(e.Then)], T: types.Int4}),
	}
}

func (n *labels) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	codes, err := n.codes.eval(b, rows)
	if err != nil {
		return nil, err
	}
	n.rows = vector.Resize(n.rows, codes.Len())
	for i, code := range codes.Words {
		n.rows[i] = int32(code)
	}
	n.out.GatherCoded(n.dict, n.rows)
	return &n.out, nil
}

type coalesce struct {
	args     []node
	branches branches
	present  vector.RowMask
}

func (n *coalesce) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	n.branches.start(b, rows)
	last := len(n.args) - 1
	for i := 0; i < last && len(n.branches.rows) > 0; i++ {
		undecided := n.branches.rows
		v, err := n.args[i].eval(b, narrowing(b, undecided))
		if err != nil || i == 0 && !v.HasNulls() {
			return v, err
		}
		// Later arguments overwrite the NULLs.
		n.branches.add(v, undecided)
		n.branches.remove(amongRows(n.present.NotNull([]*vector.Vector{v}, v.Len()), undecided))
	}
	return n.branches.finish(n.args[last], b, rows)
}
