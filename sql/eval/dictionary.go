package eval

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// memo evaluates an expression of a single column once for each entry of the
// column's dictionary, and then only looks results up by code.
type memo struct {
	column column
	expr   node // over a batch of the column alone
	input  vector.Batch

	dict *vector.Vector
	// rowsSeen counts rows until they are enough to pay for evaluating dict.
	rowsSeen int
	failed   bool
	results  *vector.Vector // by code, with the result for NULL last
	codes    []int32
	out      vector.Vector
}

// memoize returns a memo for e, or nil if e does not suit one.
func (c *compiler) memoize(e logical.Expr) node {
	if c.inMemo || len(e.Operands()) == 0 {
		return nil
	}
	var only *logical.Column
	unsuitable := logical.Contains(e, func(e logical.Expr) bool {
		switch e := e.(type) {
		case *logical.Column:
			if only == nil {
				only = e
			}
			return e.ID != only.ID || vector.KindOf(e.T) == vector.Word
		case *logical.Subquery:
			return true
		}
		return false
	})
	if cast, ok := e.(*logical.Cast); unsuitable || only == nil || ok && cast.Fn == nil || logical.IsVolatile(e) {
		return nil
	}
	position := slices.Index(c.input, only.ID)
	if position < 0 {
		return nil
	}
	inner := &compiler{Context: c.Context, input: []logical.ColumnID{only.ID}, inMemo: true}
	return &memo{column: column{position: position}, expr: inner.compile(e), input: vector.Batch{Columns: make([]*vector.Vector, 1)}}
}

func (n *memo) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, _ := n.column.eval(b, rows)
	if !n.remembers(v) {
		return n.apply(v)
	}
	if v.Nulls == nil && n.results.Kind == vector.Word && n.results.Nulls == nil {
		n.out.Reset(vector.Word, v.Len())
		words, results := n.out.Words[:v.Len()], n.results.Words
		for i, code := range v.Words {
			words[i] = results[code]
		}
		return &n.out, nil
	}
	n.codes = vector.Resize(n.codes, v.Len())
	for i, code := range v.Words {
		if n.codes[i] = int32(code); v.IsNull(i) {
			n.codes[i] = int32(n.dict.Len())
		}
	}
	n.out.GatherCoded(n.results, n.codes)
	return &n.out, nil
}

func (n *memo) apply(v *vector.Vector) (*vector.Vector, error) {
	n.input.Rows, n.input.Columns[0] = v.Len(), v
	return n.expr.eval(&n.input, nil)
}

// remembers reports whether results holds an answer for every row of v.
func (n *memo) remembers(v *vector.Vector) bool {
	if v.Dict == nil {
		return false
	}
	if v.Dict != n.dict {
		n.dict, n.rowsSeen, n.failed, n.results = v.Dict, 0, false, nil
	}
	if n.results != nil && (v.Nulls == nil || n.results.Len() > n.dict.Len()) {
		return true
	}
	if n.rowsSeen += v.Len(); n.failed || n.rowsSeen < n.dict.Len() {
		return false
	}
	var entries vector.Vector
	entries.Slice(n.dict, 0, n.dict.Len())
	if v.Nulls != nil {
		entries.AppendValue(types.Null)
	}
	results, err := n.apply(&entries)
	// The entry that failed may be in none of the rows, so they decide.
	if n.failed = err != nil; n.failed {
		return false
	}
	n.results = &vector.Vector{}
	n.results.Append(results, nil)
	return true
}
