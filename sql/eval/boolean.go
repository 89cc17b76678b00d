package eval

import (
	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// truth selects by a node's boolean values.
type truth struct {
	arg   node
	zeros []int64
	mask  vector.RowMask
}

func selectorOf(n node) selector {
	if s, ok := n.(selector); ok {
		return s
	}
	return &truth{arg: n}
}

func (n *truth) selectRows(b *vector.Batch, rows []int32) ([]int32, error) {
	v, err := n.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	n.zeros = vector.Resize(n.zeros, v.Len())
	n.mask.Fill(v.Len())
	simd.Less(n.mask.Bits, n.zeros, v.Words)
	vector.KeepNotNull(n.mask.Bits, v.Nulls)
	return amongRows(n.mask.Rows(0), rows), nil
}

// junction is AND or OR. A row is decided by the first argument that equals decisive.
type junction struct {
	args      []node
	selectors []selector
	decisive  bool

	undecided pending
	selected  vector.RowMask
	all, out  vector.Vector // all is indexed by the batch's rows
}

func (c *compiler) junction(args []logical.Expr, decisive bool) node {
	n := &junction{args: c.compileAll(args), decisive: decisive}
	for _, arg := range n.args {
		n.selectors = append(n.selectors, selectorOf(arg))
	}
	return n
}

func (n *junction) selectRows(b *vector.Batch, rows []int32) (_ []int32, err error) {
	if n.decisive {
		return n.selectAny(b, rows)
	}
	for _, arg := range n.selectors {
		if rows, err = arg.selectRows(b, narrowing(b, rows)); err != nil || len(rows) == 0 {
			break
		}
	}
	return rows, err
}

func (n *junction) selectAny(b *vector.Batch, rows []int32) ([]int32, error) {
	n.undecided.start(b, rows)
	n.selected.Bits = append(n.selected.Bits[:0], n.undecided.mask.Bits...)
	for _, arg := range n.selectors {
		matched, err := arg.selectRows(b, narrowing(b, n.undecided.rows))
		if err != nil {
			return nil, err
		}
		n.undecided.remove(matched)
		if len(n.undecided.rows) == 0 {
			break
		}
	}
	for i, undecided := range n.undecided.mask.Bits {
		n.selected.Bits[i] &^= undecided
	}
	return n.selected.Rows(0), nil
}

func (n *junction) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	decisive := int64(vector.Bit(n.decisive))
	n.all.Reset(vector.Word, b.Rows)
	n.undecided.start(b, rows)
	for _, row := range n.undecided.rows {
		n.all.Words[row] = 1 - decisive
	}
	for _, arg := range n.args {
		undecided := n.undecided.rows
		if len(undecided) == 0 {
			break
		}
		v, err := arg.eval(b, narrowing(b, undecided))
		if err != nil {
			return nil, err
		}
		left := 0
		for i, row := range undecided {
			decided := !v.IsNull(i) && v.Words[i] == decisive
			if decided {
				n.all.Words[row] = decisive
			}
			if v.IsNull(i) || decided && n.all.Nulls != nil {
				n.all.NullMask()[row] = !decided
			}
			undecided[left] = row
			left += vector.Bit(!decided)
		}
		n.undecided.rows = undecided[:left]
	}
	if rows == nil {
		return &n.all, nil
	}
	n.out.Gather(&n.all, rows)
	return &n.out, nil
}

type not struct {
	arg node
	out vector.Vector
}

func (n *not) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(vector.Word, v.Len())
	for i, w := range v.Words {
		n.out.Words[i] = w ^ 1
	}
	n.out.AddNulls(v.Nulls)
	return &n.out, nil
}

type isNull struct {
	arg     node
	negated bool
	out     vector.Vector
}

func (n *isNull) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.arg.eval(b, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(vector.Word, v.Len())
	for i := range n.out.Words {
		n.out.Words[i] = int64(vector.Bit(v.IsNull(i) != n.negated))
	}
	return &n.out, nil
}

// pending is the rows of a batch that no branch has taken yet.
type pending struct {
	rows []int32
	mask vector.RowMask
}

func (p *pending) start(b *vector.Batch, rows []int32) {
	p.mask.Fill(b.Rows)
	if rows != nil {
		p.mask.Remove(rows)
		p.mask.Invert(b.Rows)
	}
	p.rows = p.mask.Rows(0)
}

func (p *pending) remove(taken []int32) {
	if len(taken) > 0 {
		p.mask.Remove(taken)
		p.rows = p.mask.Rows(0)
	}
}

// narrowing returns nil for a list of all rows, which saves gathering them.
func narrowing(b *vector.Batch, rows []int32) []int32 {
	if len(rows) == b.Rows {
		return nil
	}
	return rows
}
