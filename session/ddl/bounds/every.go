package bounds

import (
	"fmt"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// steps cuts a range by its EVERY clause, if it has one. The nth cut is at start + n × step, so that months keep their day.
func (k keys) steps(whole Planned) (ranges []Planned) {
	d := whole.Def
	if d.Every == nil {
		return []Planned{whole}
	}
	if len(d.Every) != 1 || len(k.types) != 1 {
		panic(pgerr.Unsupported("EVERY with several partition keys").At(d.Location))
	}
	if whole.Bound.From[0].Infinite != 0 || whole.Bound.To[0].Infinite != 0 {
		panic(errBound("EVERY clause requires START and END").At(d.Location))
	}
	s := k.newStepper(whole.Bound, d.Every[0])
	whole.Every = &catalog.Step{Type: s.stepType.OID, Value: s.step}
	if d.TableName != "" { // a dump lists each partition by itself
		return []Planned{whole}
	}
	rest := whole
	for n := int64(1); ; n++ {
		if n > maxPartitions {
			panic(errTooMany().At(d.Location))
		}
		cut, isLast := s.cut(n, rest.Bound.From[0].Value, d.Location)
		if isLast {
			break
		}
		first := rest
		first.Bound.To, first.Bound.ToInclusive = []catalog.Limit{{Value: cut}}, false
		ranges = append(ranges, first)
		rest.Bound.From, rest.Bound.FromExclusive = first.Bound.To, false
	}
	ranges = append(ranges, rest)
	if whole.Name != "" && len(ranges) > 1 {
		for i := range ranges {
			ranges[i].Name = fmt.Sprintf("%s_%d", whole.Name, i+1)
		}
	}
	return ranges
}

// stepper computes the cuts of one range.
type stepper struct {
	eval              *eval.Context
	keyType, stepType types.T
	start, end, step  types.Value
	// These read the start, the step, a number of steps and another value of the key, as $1 to $4.
	nth, reaches, equals logical.Expr
}

func (k keys) newStepper(bound catalog.Bound, every *pg.Node) *stepper {
	s := &stepper{eval: k.EvalContext(), keyType: k.types[0].Underlying(), start: bound.From[0].Value, end: bound.To[0].Value}
	step := pgerr.Must(bind.PartitionStep(k, every, s.keyType))
	s.stepType = step.Type().Underlying()
	s.step = pgerr.Must(eval.Value(s.eval, step)).Clone()
	if s.step.Null {
		panic(errDefinition("cannot specify NULL in range bound"))
	}
	params := bind.Params{Types: []types.T{s.keyType, s.stepType, types.Int4, s.keyType}}
	expression := func(sql string, t types.T) logical.Expr {
		n := syntax.OnlyTarget(pgerr.Must(parse.One("SELECT " + sql)).Node.GetSelectStmt())
		return pgerr.MustAt(bind.PartitionValue(k, n, params, t, k.labels[0]))(syntax.Nowhere)
	}
	s.nth = expression("$1 + $2 * $3", s.keyType)
	s.reaches = expression("$1 + $2 * $3 >= $4", types.Bool)
	s.equals = expression("$1 + $2 * $3 = $4", types.Bool)
	return s
}

// cut returns the nth, given the one before, or else reports that the range ends first.
func (s *stepper) cut(n int64, previous types.Value, location int32) (_ types.Value, isLast bool) {
	evaluate := func(e logical.Expr, other types.Value) types.Value {
		s.eval.Params = []types.Value{s.start, s.step, types.IntValue(n), other}
		v, err := eval.Value(s.eval, e)
		if err != nil {
			panic(errBound("END parameter not reached before type overflows").At(location))
		}
		return v.Clone()
	}
	if evaluate(s.reaches, s.end).IsTrue() {
		return s.end, true
	}
	cut := evaluate(s.nth, previous)
	switch order := s.keyType.Compare(cut, previous); {
	case order <= 0 && n == 1:
		panic(errBound("EVERY parameter too small").At(location))
	case order <= 0:
		panic(errBound("END parameter not reached before type overflows").At(location))
	case s.keyType.Rep != types.RepFloat && !evaluate(s.equals, cut).IsTrue():
		panic(errBound("EVERY parameter produces ambiguous partition rule").At(location))
	}
	return cut, false
}
