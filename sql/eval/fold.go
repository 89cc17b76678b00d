package eval

import (
	"unsafe"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Fold is a user's aggregate, whose steps are expressions.
type Fold struct {
	State   types.T
	Initial types.Value
	// Transition reads the state and a row's arguments, and Combine two states. Final reads
	// the state, and NULL for any other input. Only Transition is always there.
	Transition, Combine, Final *FoldStep
}

// FoldStep is the call of one of an aggregate's functions.
type FoldStep struct {
	Expr   logical.Expr
	Inputs []logical.ColumnID
	Params []types.T
	// Strict steps pass over NULL, and take the first value as a state that has none.
	Strict bool
}

// Overload returns the aggregate, which runs in two stages if it can combine states.
func (f *Fold) Overload(name string, result types.T) *function.Overload {
	aggregate := &function.Aggregate{
		New:          func(c *function.Call) function.Accumulator { return f.newAccumulator(c) },
		OrderMatters: f.Combine == nil,
	}
	if f.Combine != nil {
		aggregate.State = func([]types.T) types.T { return f.State }
	}
	return &function.Overload{Name: name, Args: f.Transition.Params[1:], Result: result, CalledOnNull: !f.Transition.Strict, Aggregate: aggregate}
}

// foldAccumulator implements function.Merger, a row at a time.
type foldAccumulator struct {
	*Fold
	transition, combine, final *compiledStep
	groups                     []foldState
	held                       int64
}

type foldState struct {
	value types.Value
	// isUnset is true until a state without an initial value has had a row.
	isUnset bool
}

type compiledStep struct {
	*FoldStep
	expr  *Expr
	input *vector.Batch
}

func (f *Fold) newAccumulator(call *function.Call) *foldAccumulator {
	c := &Context{Ctx: call.Ctx, Env: call.Env}
	compile := func(step *FoldStep) *compiledStep {
		if step == nil {
			return nil
		}
		input := vector.NewBatch(len(step.Inputs))
		input.Rows = 1
		for i, t := range step.Params {
			input.Columns[i].Fill(t, types.Null, 1)
		}
		return &compiledStep{step, Compile(c, step.Expr, step.Inputs), input}
	}
	return &foldAccumulator{Fold: f, transition: compile(f.Transition), combine: compile(f.Combine), final: compile(f.Final)}
}

// apply evaluates the step for a state, and for whatever else its input holds.
func (s *compiledStep) apply(state types.Value) (types.Value, error) {
	s.input.Columns[0].Fill(s.Params[0], state, 1)
	result, err := s.expr.Eval(s.input)
	if err != nil {
		return types.Null, err
	}
	return result.Value(0, nil), nil
}

func (a *foldAccumulator) Resize(groups int) {
	for len(a.groups) > groups {
		a.set(&a.groups[len(a.groups)-1], types.Null)
		a.groups = a.groups[:len(a.groups)-1]
	}
	for len(a.groups) < groups {
		a.groups = append(a.groups, foldState{value: a.Initial, isUnset: a.Initial.Null})
		a.held += int64(len(a.Initial.Bytes))
	}
}

func (a *foldAccumulator) set(state *foldState, value types.Value) {
	a.held += int64(len(value.Bytes) - len(state.value.Bytes))
	*state = foldState{value: value.Clone()}
}

func (a *foldAccumulator) Add(groups []int32, args []*vector.Vector) error {
	return a.advance(a.transition, groups, args)
}

func (a *foldAccumulator) Merge(groups []int32, states *vector.Vector) error {
	return a.advance(a.combine, groups, []*vector.Vector{states})
}

func (a *foldAccumulator) advance(step *compiledStep, groups []int32, args []*vector.Vector) error {
	for row, group := range groups {
		state := &a.groups[min(int(uint32(group)), len(a.groups)-1)] // a lone group's numbers are arbitrary
		hasNull := false
		for i, arg := range args {
			step.input.Columns[i+1].Slice(arg, row, row+1)
			hasNull = hasNull || arg.IsNull(row)
		}
		switch {
		case step.Strict && hasNull:
		case step.Strict && state.isUnset:
			a.set(state, args[0].Value(row, nil))
		case step.Strict && state.value.Null:
		default:
			next, err := step.apply(state.value)
			if err != nil {
				return err
			}
			a.set(state, next)
		}
	}
	return nil
}

func (a *foldAccumulator) Partial(from, to int, out *vector.Vector) error {
	out.Reset(vector.KindOf(a.State), 0)
	for _, state := range a.groups[from:to] {
		out.AppendValue(state.value)
	}
	return nil
}

func (a *foldAccumulator) Final(from, to int, out *vector.Vector) error {
	if a.final == nil {
		return a.Partial(from, to, out)
	}
	out.Reset(vector.KindOf(a.final.Expr.Type()), 0)
	for _, state := range a.groups[from:to] {
		value, err := a.final.apply(state.value)
		if err != nil {
			return err
		}
		out.AppendValue(value)
	}
	return nil
}

func (a *foldAccumulator) Size() int64 {
	return int64(cap(a.groups))*int64(unsafe.Sizeof(foldState{})) + a.held
}
