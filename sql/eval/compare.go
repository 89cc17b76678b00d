package eval

import (
	"bytes"
	"math/bits"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

type compare struct {
	op          function.Comparison
	left, right node

	leftKeyer, rightKeyer vector.Keyer
	rescaled, out         vector.Vector
	mask                  vector.RowMask
}

func (c *compiler) compare(e *logical.Compare) node {
	keyer := vector.Keyer{Type: e.Left.Type().Underlying().Plain()}
	return &compare{op: e.Op, left: c.compile(e.Left), right: c.compile(e.Right), leftKeyer: keyer, rightKeyer: keyer}
}

func (n *compare) selectRows(b *vector.Batch, rows []int32) ([]int32, error) {
	if _, _, err := n.test(b, rows); err != nil {
		return nil, err
	}
	return amongRows(n.mask.Rows(0), rows), nil
}

func (n *compare) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	left, right, err := n.test(b, rows)
	if err != nil {
		return nil, err
	}
	n.out.Reset(vector.Word, left.Len())
	for i := range n.out.Words {
		n.out.Words[i] = int64(n.mask.Bits[i/64] >> (i & 63) & 1)
	}
	if n.op < function.NotDistinct {
		n.out.AddNulls(left.Nulls)
		n.out.AddNulls(right.Nulls)
	}
	return &n.out, nil
}

// test sets the mask to the rows where the comparison is true, and returns the operands.
func (n *compare) test(b *vector.Batch, rows []int32) (left, right *vector.Vector, err error) {
	if left, err = n.left.eval(b, rows); err != nil {
		return nil, nil, err
	}
	if right, err = n.right.eval(b, rows); err != nil {
		return nil, nil, err
	}
	n.mask.Fill(left.Len())
	switch x, y := n.keys(left, right); {
	case x == nil:
		n.testNumbers(left, right)
	case x.Kind == vector.Bytes:
		n.testBytes(x, y)
	default:
		n.testWords(x.Words, y.Words)
	}
	if n.op < function.NotDistinct {
		vector.KeepNotNull(n.mask.Bits, left.Nulls)
		vector.KeepNotNull(n.mask.Bits, right.Nulls)
	} else if left.Nulls != nil || right.Nulls != nil {
		for i := range left.Words {
			if x, y := left.IsNull(i), right.IsNull(i); x || y {
				n.mask.Set(i, (x == y) == (n.op == function.NotDistinct))
			}
		}
	}
	return left, right, nil
}

// keys returns the operands in key form, or nil for numerics that are quicker to compare as they are.
func (n *compare) keys(left, right *vector.Vector) (x, y *vector.Vector) {
	if left.Kind == vector.Scaled && right.Kind == vector.Scaled {
		switch {
		case left.Scale == right.Scale:
			return left, right
		case left.Scale < right.Scale && n.rescale(left, right.Scale):
			return &n.rescaled, right
		case right.Scale < left.Scale && n.rescale(right, left.Scale):
			return left, &n.rescaled
		}
	}
	if n.leftKeyer.Type.Rep == types.RepDecimal {
		return nil, nil
	}
	return n.leftKeyer.Keys(left), n.rightKeyer.Keys(right)
}

// rescale raises v to a larger scale, if all its words fit.
func (n *compare) rescale(v *vector.Vector, scale int) bool {
	lo, hi := v.WordRange()
	_, loFits := decimal.Rescale(lo, v.Scale, scale)
	_, hiFits := decimal.Rescale(hi, v.Scale, scale)
	if !loFits || !hiFits || scale-v.Scale > decimal.MaxWordDigits {
		return false
	}
	n.rescaled.Reset(vector.Scaled, v.Len())
	unit := decimal.Pow10[scale-v.Scale]
	words := n.rescaled.Words[:v.Len()]
	for i, w := range v.Words {
		words[i] = w * unit
	}
	return true
}

func (n *compare) testWords(x, y []int64) {
	switch n.op {
	case function.Less, function.GreaterEqual:
		simd.Less(n.mask.Bits, x, y)
	case function.Greater, function.LessEqual:
		simd.Less(n.mask.Bits, y, x)
	default:
		simd.Equal(n.mask.Bits, x, y)
	}
	switch n.op {
	case function.GreaterEqual, function.LessEqual, function.NotEqual, function.Distinct:
		n.mask.Invert(len(x))
	default:
	}
}

func (n *compare) testNumbers(x, y *vector.Vector) {
	holds := [3]bool{n.op.Holds(-1), n.op.Holds(0), n.op.Holds(1)}
	for i := range x.Words {
		if !x.IsNull(i) && !y.IsNull(i) {
			n.mask.Set(i, holds[kernel.NumberAt(x, i).Cmp(kernel.NumberAt(y, i))+1])
		}
	}
}

func (n *compare) testBytes(x, y *vector.Vector) {
	holds := [3]bool{n.op.Holds(-1), n.op.Holds(0), n.op.Holds(1)}
	if holds[0] == holds[2] {
		if markEqual(n.mask.Bits, x, y); !holds[1] {
			n.mask.Invert(x.Len())
		}
		return
	}
	for i := range x.Words {
		n.mask.Set(i, holds[bytes.Compare(x.Bytes(i), y.Bytes(i))+1])
	}
}

func markEqual(mask []uint64, x, y *vector.Vector) {
	if x.Const {
		x, y = y, x
	}
	for w := range mask {
		var equal uint64
		from := w * 64
		refs := x.Words[from:min(from+64, x.Len())]
		if y.Const && x.Dict == nil {
			// Lengths rule most rows out, with no branch to mispredict and no string to fetch.
			want := y.Text(0)
			for i, ref := range refs {
				equal |= uint64(vector.Bit(int(ref&vector.MaxBytes) == len(want))) << (i & 63)
			}
			for rest := equal; rest != 0 && want != ""; rest &= rest - 1 {
				i := bits.TrailingZeros64(rest)
				equal &^= uint64(vector.Bit(x.Text(from+i) != want)) << (i & 63)
			}
		} else {
			for i := range refs {
				equal |= uint64(vector.Bit(x.Text(from+i) == y.Text(from+i))) << (i & 63)
			}
		}
		mask[w] = equal
	}
}

// amongRows turns positions within rows into the rows themselves, in place.
func amongRows(positions, rows []int32) []int32 {
	if rows != nil {
		for i, position := range positions {
			positions[i] = rows[position]
		}
	}
	return positions
}
