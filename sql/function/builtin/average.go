package builtin

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// powerSummer counts integers or numerics and sums them exactly, and perhaps their
// squares too. Its partial state is the count and then the sums, as members of a row.
type powerSummer struct {
	count counter
	sums  []summer
	final func(count, sum, squares number) (_ number, defined bool)

	squares vector.Vector
}

func newSummers(ctx context.Context, count int) []summer {
	return slices.Repeat([]summer{{ctx: ctx}}, count)
}

func exactPowerSums(powers int, final func(count, sum, squares number) (number, bool)) []overload {
	return forTypes(integers+" numeric", "T -> numeric", func(signature string) overload {
		o := twoStage(signature, types.Bytea, func(c *function.Call) function.Accumulator {
			return &powerSummer{sums: newSummers(c.Ctx, powers), final: final}
		})
		o.Infallible = true
		return retractingNumbers(o, powers, final)
	})
}

func exactAverage() []overload {
	return exactPowerSums(1, func(count, sum, _ number) (number, bool) { return sum.Div(count), true })
}

func exactSpread(lost int64, root bool) []overload {
	return exactPowerSums(2, func(count, sum, squares number) (number, bool) {
		freedom, result := count.Sub(decimal.New(lost, 0)), count.Mul(squares).Sub(sum.Mul(sum))
		if freedom.Sign() <= 0 || result.Sign() <= 0 {
			return number{}, freedom.Sign() > 0
		}
		if result = result.Div(count.Mul(freedom)); root && result.IsFinite() {
			return result.SqrtTo(result.Scale()), true
		}
		return result, true
	})
}

func (p *powerSummer) Resize(groups int) {
	p.count.Resize(groups)
	for i := range p.sums {
		p.sums[i].Resize(groups)
	}
}

func (p *powerSummer) Size() int64 {
	size := p.count.Size()
	for i := range p.sums {
		size += p.sums[i].Size()
	}
	return size
}

func (p *powerSummer) Add(groups []int32, args []*vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	pgerr.Check(p.count.Add(groups, args))
	if pgerr.Check(p.sums[0].Add(groups, args)); len(p.sums) == 1 {
		return nil
	}
	multiplyNumbers(p.sums[0].ctx, &p.squares, args[0], args[0])
	return p.sums[1].Merge(groups, &p.squares)
}

// multiplyNumbers sets out to the exact products of integers or numerics.
func multiplyNumbers(ctx context.Context, out, a, b *vector.Vector) {
	if multiplyWords(&function.Call{Result: types.Numeric, Rows: a.Len()}, out, []*vector.Vector{a, b}) {
		out.Kind = vector.Scaled
		return
	}
	out.Reset(vector.Scaled, a.Len())
	for i := range a.Words {
		pgerr.CheckInterrupt(ctx)
		kernel.SetNumber(out, i, kernel.NumberAt(a, i).Mul(kernel.NumberAt(b, i)))
	}
}

func (p *powerSummer) Final(from, to int, out *vector.Vector) error {
	return setNumbers(out, from, to, func(g int) (number, bool) {
		var sums [2]number
		if p.count.counts[g] == 0 {
			return number{}, false
		}
		for i := range p.sums {
			sums[i], _ = p.sums[i].number(g)
		}
		return p.final(decimal.New(p.count.counts[g], 0), sums[0], sums[1])
	})
}

func (p *powerSummer) Partial(from, to int, out *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	out.Reset(vector.Bytes, to-from)
	var scratch [32]byte
	for i, count := range p.count.counts[from:to] {
		if count == 0 {
			out.SetNull(i)
			continue
		}
		state := binary.AppendUvarint(out.Heap(), uint64(count))
		for k := range p.sums {
			sum, _ := p.sums[k].number(from + i)
			state = types.AppendMember(state, types.Numeric.Def, value{Bytes: sum.Append(scratch[:0])})
		}
		out.SetAppended(i, state)
	}
	return nil
}

func (p *powerSummer) Merge(groups []int32, states *vector.Vector) (err error) {
	defer pgerr.Catch(&err)
	for i, g := range groups {
		if states.IsNull(i) {
			continue
		}
		state, group := states.Bytes(i), groupAt(g, len(p.count.counts))
		count, size := binary.Uvarint(state)
		p.count.counts[group], state = p.count.counts[group]+int64(count), state[size:]
		for k := range p.sums {
			var sum value
			sum, state = types.NextMember(state, types.Numeric.Def)
			p.sums[k].addNumber(group, decimal.Decode(sum.Bytes))
		}
	}
	return nil
}
