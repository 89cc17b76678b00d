package eval

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// maxRange is the most words in a range, whose results should stay in the processor's cache.
	maxRange = 1 << 17
	// rowsPerWord must be seen for each word of a range, since many of them may be in no row.
	rowsPerWord = 4
	// spareBytes is how far results may outgrow the values that they are for.
	spareBytes = 8 << 20
)

// valueRange is the values that a column's rows are among: a dictionary's entries, or a range of words.
type valueRange struct {
	dict        *vector.Vector
	kind        vector.Kind
	scale       int
	least, most int64
}

// noRange has a form that no value range of rows has.
var noRange = valueRange{kind: vector.Bytes}

func (d valueRange) size() int { return int(d.most-d.least) + 1 }

func (d valueRange) sameForm(e valueRange) bool {
	return d.dict == e.dict && d.kind == e.kind && d.scale == e.scale
}

// values sets v to those in [from, to).
func (d valueRange) values(v *vector.Vector, from, to int) {
	if d.dict != nil {
		v.Slice(d.dict, from, to)
		return
	}
	v.Reset(d.kind, to-from)
	v.Scale = d.scale
	for i := range v.Words {
		v.Words[i] = d.least + int64(from+i)
	}
}

// memo evaluates an expression of a single column once for each value of the
// column's value range, and then only looks results up.
type memo struct {
	column column
	expr   node // over a batch of the column alone
	input  vector.Batch
	// ranged is cleared once ranges are known not to pay.
	ranged bool

	// wanted covers the rows so far. rowsSeen counts those without results, until they pay for evaluating it.
	wanted   valueRange
	rowsSeen int
	failed   bool
	known    valueRange
	results  *vector.Vector // for known, and then for NULL if a row was

	codes []int32
	out   vector.Vector
}

// memoize returns a memo for e, or nil if e does not suit one.
func (c *compiler) memoize(e logical.Expr) node {
	if cast, ok := e.(*logical.Cast); c.inMemo || c.Reruns || len(e.Operands()) == 0 || ok && cast.Fn == nil {
		return nil
	}
	only := onlyColumn(e)
	if only == nil || !logical.CanRetry(e) || logical.Contains(e, followsTry) {
		return nil
	}
	position := slices.Index(c.input, only.ID)
	ranged := anyWordIsValid(only.T) && logical.Contains(e, costsMoreThanLookup)
	if position < 0 || !ranged && only.T.Rep != types.RepBytes {
		return nil
	}
	inner := &compiler{Context: c.Context, input: []logical.ColumnID{only.ID}, inMemo: true, divisible: c.divisible}
	return &memo{
		column: column{position: position}, expr: inner.compile(e), input: vector.Batch{Columns: make([]*vector.Vector, 1)},
		ranged: ranged, wanted: noRange,
	}
}

// followsTry finds what depends on whether a Try has failed yet, and so cannot be remembered.
func followsTry(e logical.Expr) bool {
	switch e.(type) {
	case *logical.Recheck, *logical.Failure:
		return true
	}
	return false
}

func onlyColumn(e logical.Expr) (only *logical.Column) {
	readsMore := logical.Contains(e, func(e logical.Expr) bool {
		column, isColumn := e.(*logical.Column)
		if isColumn && only == nil {
			only = column
		}
		_, isSubquery := e.(*logical.Subquery)
		return isSubquery || isColumn && column.ID != only.ID
	})
	if readsMore {
		return nil
	}
	return only
}

// anyWordIsValid reports whether each word between two values of a type is a value too.
func anyWordIsValid(t types.T) bool {
	t = t.Underlying()
	return (t.Rep == types.RepInt || t.Rep == types.RepDecimal) && !t.IsObjectName() &&
		(t.Category == types.CategoryNumeric || t.Category == types.CategoryDateTime)
}

func costsMoreThanLookup(e logical.Expr) bool {
	switch e.(type) {
	case *logical.In, *logical.Case:
		return true
	}
	fn := logical.Overload(e)
	return fn != nil && !fn.Cheap
}

func (n *memo) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, _ := n.column.eval(b, rows)
	if !n.remembers(v) {
		return n.apply(v)
	}
	least := n.known.least
	if v.Nulls == nil && n.results.Kind != vector.Bytes && n.results.Nulls == nil {
		n.out.Reset(n.results.Kind, v.Len())
		n.out.Scale = n.results.Scale
		words := n.out.Words[:v.Len()]
		results := n.results.Words
		for i, word := range v.Words {
			words[i] = results[word-least]
		}
		return &n.out, nil
	}
	n.codes = vector.Resize(n.codes, v.Len())
	for i, word := range v.Words {
		n.codes[i] = int32(word - least)
		if v.IsNull(i) {
			n.codes[i] = int32(n.known.size())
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
	d := valueRange{dict: v.Dict, kind: v.Kind, scale: v.Scale}
	price := 1
	switch {
	case v.Dict != nil:
		d.most = int64(v.Dict.Len()) - 1
	case n.ranged && v.Kind != vector.Bytes && !v.Const:
		d.least, d.most = v.WordRange()
		price = rowsPerWord
	default:
		return false
	}
	covered := n.results != nil && d.sameForm(n.known) && d.least >= n.known.least && d.most <= n.known.most
	if covered && (v.Nulls == nil || n.results.Len() > n.known.size()) {
		return true
	}
	if d.sameForm(n.wanted) {
		d.least = min(d.least, n.wanted.least)
		d.most = max(d.most, n.wanted.most)
	} else {
		n.rowsSeen, n.failed = 0, false
	}
	if d.dict == nil && (n.failed || uint64(d.most-d.least) >= maxRange) {
		n.ranged = false
		return false
	}
	n.wanted, n.rowsSeen = d, n.rowsSeen+v.Len()
	if n.failed || n.rowsSeen < price*d.size() {
		return false
	}
	// A value that fails may be in none of the rows, so they decide.
	n.results = n.evaluate(d, v.Nulls != nil)
	n.known = d
	n.failed, n.rowsSeen = n.results == nil, 0
	return !n.failed
}

// evaluate returns the result for each value of a value range, or nil if one fails or they are too large.
func (n *memo) evaluate(d valueRange, withNull bool) *vector.Vector {
	results := &vector.Vector{}
	limit := int64(spareBytes)
	if d.dict != nil {
		limit += 4 * d.dict.Size()
	}
	var values vector.Vector
	for from := 0; from == 0 || from < d.size(); from += vector.BatchRows {
		to := min(from+vector.BatchRows, d.size())
		d.values(&values, from, to)
		if to == d.size() && withNull {
			values.AppendValue(types.Null)
		}
		part, err := n.apply(&values)
		if err != nil || results.Size() > limit {
			return nil
		}
		results.Append(part, nil)
	}
	return results
}
