package builtin

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

func (c *counter) AddWeighted(groups []int32, _ *vector.Vector, weights []int64) error {
	return c.Merge(groups, &vector.Vector{Words: weights})
}

func (c *counter) Save(dst []byte, group int) []byte {
	return binary.AppendVarint(dst, c.counts[group])
}

func (c *counter) AddSaved(group int, saved []byte, copies int64) error {
	count, _ := nextCount(saved)
	c.counts[group] += count * copies
	return nil
}

func nextCount(saved []byte) (count int64, rest []byte) {
	count, size := binary.Varint(saved)
	return count, saved[size:]
}

func saveNumber(dst []byte, n number) []byte {
	var scratch [32]byte
	encoded := n.Append(scratch[:0])
	return append(binary.AppendVarint(dst, int64(len(encoded))), encoded...)
}

// nextNumber reads what saveNumber wrote, and multiplies it.
func nextNumber(saved []byte, copies int64) (_ number, rest []byte) {
	length, rest := nextCount(saved)
	return decimal.Decode(rest[:length]).Mul(decimal.New(copies, 0)), rest[length:]
}

// numberRetractor is the executor's exact sums, to which it adds negative terms.
type numberRetractor struct {
	powerSummer
	result types.T
	// censuses stay empty for integers.
	censuses []census
	terms    vector.Vector
}

func retractingNumbers(o overload, powers int, final func(count, sum, squares number) (number, bool)) overload {
	o.Aggregate.NewRetractor = func() function.Retractor {
		return &numberRetractor{powerSummer: powerSummer{sums: newSummers(context.Background(), powers), final: final}, result: o.Result}
	}
	return o
}

func (r *numberRetractor) Resize(groups int) {
	r.powerSummer.Resize(groups)
	r.censuses = kernel.Extend(r.censuses, groups)
}

func (r *numberRetractor) AddWeighted(groups []int32, arg *vector.Vector, weights []int64) (err error) {
	defer pgerr.Catch(&err)
	pgerr.Check(r.count.AddWeighted(groups, arg, weights))
	if arg.Kind != vector.Word {
		arg = r.countClasses(groups, arg, weights)
	}
	multiplyNumbers(r.sums[0].ctx, &r.terms, arg, &vector.Vector{Words: weights})
	if pgerr.Check(r.sums[0].Merge(groups, &r.terms)); len(r.sums) == 1 {
		return nil
	}
	multiplyNumbers(r.sums[0].ctx, &r.squares, &r.terms, arg)
	return r.sums[1].Merge(groups, &r.squares)
}

// countClasses adds numerics to their groups' censuses, and returns them with zero for each that is not finite.
func (r *numberRetractor) countClasses(groups []int32, arg *vector.Vector, weights []int64) *vector.Vector {
	if arg.Kind == vector.Scaled {
		for i, g := range groups {
			r.censuses[g].add(int64(arg.Scale), weights[i])
		}
		return arg
	}
	finite := new(vector.Vector)
	finite.Reset(vector.Scaled, len(groups))
	for i, g := range groups {
		x := kernel.NumberAt(arg, i)
		if x.IsFinite() {
			r.censuses[g].add(int64(x.Scale()), weights[i])
		} else {
			r.censuses[g].addExcess(x.Float(), weights[i])
			x = number{}
		}
		kernel.SetNumber(finite, i, x)
	}
	return finite
}

func (r *numberRetractor) Save(dst []byte, group int) []byte {
	dst = r.count.Save(dst, group)
	for k := range r.sums {
		sum, _ := r.sums[k].number(group)
		dst = saveNumber(dst, sum)
	}
	return r.censuses[group].save(dst)
}

func (r *numberRetractor) AddSaved(group int, saved []byte, copies int64) (err error) {
	defer pgerr.Catch(&err)
	count, saved := nextCount(saved)
	r.count.counts[group] += count * copies
	for k := range r.sums {
		var sum number
		sum, saved = nextNumber(saved, copies)
		r.sums[k].addNumber(group, sum)
	}
	r.censuses[group].addSaved(saved, copies)
	return nil
}

func (r *numberRetractor) Final(from, to int, out *vector.Vector) error {
	if err := setNumbers(out, from, to, r.number); err != nil || r.result.Rep == types.RepDecimal {
		return err
	}
	if out.Kind == vector.Bytes {
		return kernel.OutOfRange(r.result)
	}
	out.Kind = vector.Word
	return nil
}

// number returns a group's result at the scale of the values that it still has.
func (r *numberRetractor) number(g int) (_ number, defined bool) {
	if r.count.counts[g] == 0 {
		return number{}, false
	}
	var scale int64
	for _, entry := range r.censuses[g] {
		scale = max(scale, entry.class)
	}
	var sums [2]number
	excess := r.censuses[g].excess()
	for k := range r.sums {
		if sum, _ := r.sums[k].number(g); excess == 0 {
			sums[k] = sum.Round((k + 1) * int(scale))
		} else {
			sums[k] = decimal.FromFloat(math.Pow(excess, float64(k+1)), 1)
		}
	}
	return r.final(decimal.New(r.count.counts[g], 0), sums[0], sums[1])
}
