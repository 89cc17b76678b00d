package builtin

import (
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// floatAverager is the mean of floats. Its partial state is a countedSum.
type floatAverager struct {
	sum   floatSummer
	count counter
}

type countedSum struct {
	sum   float64
	count int64
}

func floatAverage(signature string) overload {
	o := twoStage(signature, types.Bytea, func(c *function.Call) function.Accumulator {
		return &floatAverager{sum: floatSummer{ctx: c.Ctx}}
	})
	o.Aggregate.FailsOnlyInFinal = true
	return o
}

func (a *floatAverager) Resize(groups int) {
	a.sum.Resize(groups)
	a.count.Resize(groups)
}

func (a *floatAverager) Size() int64 { return a.sum.Size() + a.count.Size() }

func (a *floatAverager) Add(groups []int32, args []*vector.Vector) error {
	if err := a.count.Add(groups, args); err != nil {
		return err
	}
	return a.sum.Add(groups, args)
}

func (a *floatAverager) Final(from, to int, out *vector.Vector) error {
	if err := a.sum.Final(from, to, out); err != nil {
		return err
	}
	means := out.Floats()
	for i, count := range a.count.counts[from:to] {
		means[i] /= float64(max(count, 1))
	}
	return nil
}

func (a *floatAverager) Partial(from, to int, out *vector.Vector) error {
	out.Reset(vector.Bytes, to-from)
	for i, count := range a.count.counts[from:to] {
		if count == 0 {
			out.SetNull(i)
		} else {
			out.SetAppended(i, savePlain(out.Heap(), &countedSum{a.sum.sums[from+i], count}))
		}
	}
	return nil
}

func (a *floatAverager) Merge(groups []int32, states *vector.Vector) error {
	for i, g := range groups {
		if states.IsNull(i) {
			continue
		}
		state := loadPlain[countedSum](states.Bytes(i))
		group := groupAt(g, len(a.count.counts))
		a.sum.add(group, state.sum)
		a.count.counts[group] += state.count
	}
	return nil
}
