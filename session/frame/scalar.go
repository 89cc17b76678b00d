package frame

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Moment stands for the catalog, the settings and the transaction as a frame sees them.
// It stays equal until one of them changes, which only a statement or a function with effects can bring about.
type Moment struct{ context *statementContext }

// Moment returns the present one.
func (f *Frame) Moment() Moment { return Moment{f.context()} }

// Scalar is a routine's expression that is evaluated without a plan. It holds for one Moment.
type Scalar struct {
	Type types.T
	// HasEffects is set if evaluating it may end that Moment.
	HasEffects bool

	// Words, if set, is a quicker way to most of its values.
	Words eval.WordFunc

	expr   *eval.Expr
	inputs vector.Batch
	// number has room for a numeric result.
	number [32]byte
}

// boundScalar is what a statement last came to as a scalar. That is nil if it took a plan.
type boundScalar struct {
	scalar  *bind.Scalar
	context PlanContext
	params  []types.T
}

// BindScalar binds a statement that selects one value. It returns nil if the statement takes a plan.
// The result is shared, so the caller must not change it.
func (f *Frame) BindScalar(st *Statement, params bind.Params) (*bind.Scalar, error) {
	last := st.lastScalar.Load()
	context := f.PlanContext()
	if last == nil || last.context != context || !sameTypes(last.params, params.Types) {
		scalar, err := bind.ScalarOf(f, st.Node, params)
		if err != nil {
			return nil, err
		}
		last = &boundScalar{scalar: scalar, context: context, params: slices.Clone(params.Types)}
		if scalar == nil || !scalar.Bound.Transient {
			st.lastScalar.Store(last)
		}
	}
	return last.scalar, nil
}

// CompileConversion readies the conversion of the one row of a vector, as for a variable of PL/pgSQL.
func (f *Frame) CompileConversion(from, to types.T, input *vector.Vector) (*Scalar, error) {
	scalar, err := bind.Conversion(f, from, to)
	if err != nil {
		return nil, err
	}
	return f.CompileScalar(scalar, []*vector.Vector{input})
}

// CompileScalar readies a scalar whose inputs are the one row of the given vectors.
func (f *Frame) CompileScalar(scalar *bind.Scalar, inputs []*vector.Vector) (*Scalar, error) {
	if err := f.Authorize(scalar.Bound, ""); err != nil {
		return nil, err
	}
	env := f.env()
	env.bound = scalar.Bound
	hasEffects := func(fn *function.Overload) bool {
		return fn.Effects == function.AnyEffects || fn.UserCode && !fn.SelfContained
	}
	return &Scalar{
		Type:       scalar.Expr.Type(),
		HasEffects: logical.Calls(scalar.Expr, hasEffects),
		Words:      eval.CompileWords(scalar.Expr, scalar.Inputs, inputs),
		expr:       eval.Compile(&eval.Context{Ctx: f.ctx, Env: env}, scalar.Expr, scalar.Inputs),
		inputs:     vector.Batch{Rows: 1, Columns: inputs},
	}, nil
}

// Eval returns its value, which lasts until the next call or until an input changes.
func (s *Scalar) Eval() (types.Value, error) {
	result, err := s.expr.Eval(&s.inputs)
	if err != nil {
		return types.Null, err
	}
	return result.Value(0, s.number[:0]), nil
}

func sameTypes(a, b []types.T) bool { return slices.EqualFunc(a, b, types.T.Identical) }
