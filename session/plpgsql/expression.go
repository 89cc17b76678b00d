package plpgsql

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// embedded is what an activation keeps of one of the program's SQL. It implements bind.Variables.
type embedded struct {
	activation *activation
	sql        *pl.SQL
	// args are the variables that it reads, as they last were.
	args frame.Arguments
	// scalar is nil unless it is an expression that needs no plan. It was compiled at compiledAt, for the types of args.
	scalar     *frame.Scalar
	compiledAt frame.Moment
	// readsRecords is set if one of those variables can change its type.
	readsRecords bool
	// rowType is the record of the last columns that it had.
	rowType types.T
	// runner runs it if it takes a plan.
	runner frame.Rerunner
}

func (e *embedded) Find(names []string) (index, used int) {
	v, used := e.sql.Scope.Find(names, e.activation.hasFields)
	if v != nil && used < len(names) && names[used] == "ctid" {
		if id := e.activation.rowIDOf(v); id != nil {
			v, used = id, used+1
		}
	}
	return slices.Index(e.sql.Reads, v), used
}

var precedences = map[string]coerce.Precedence{
	"error": coerce.Ambiguous, "use_column": coerce.ColumnFirst, "use_variable": coerce.VariableFirst,
}

func (e *embedded) Precedence() coerce.Precedence {
	return precedences[e.activation.option("variable_conflict")]
}

// option returns a directive of the body, or else the setting of that name.
func (a *activation) option(name string) string {
	return cmp.Or(a.program.Options[name], a.frame.Settings().Get("plpgsql."+name))
}

// arguments returns the variables that some SQL reads. They last until one of them is set.
func (a *activation) arguments(sql *pl.SQL) frame.Arguments {
	e := &a.embedded[sql.Index]
	if e.sql == nil {
		e.activation = a
		e.sql = sql
		e.args = frame.Arguments{Types: make([]types.T, len(sql.Reads)), Values: make([]types.Value, len(sql.Reads)), Variables: e}
	}
	for i, read := range sql.Reads {
		value := a.variables[read.Slot].get()
		e.args.Values[i], e.args.Types[i] = value.Value, value.t
	}
	return e.args
}

// eval returns the value of an expression, which lasts until it is evaluated again or a variable is set.
func (a *activation) eval(sql *pl.SQL) typedValue {
	e := &a.embedded[sql.Index]
	if e.compiledAt != a.moment || e.readsRecords && a.typesHaveChanged(e) {
		a.compile(sql)
	}
	if e.scalar == nil {
		return a.selectValue(sql)
	}
	return typedValue{a.evalScalar(e.scalar), e.scalar.Type}
}

func (a *activation) evalScalar(s *frame.Scalar) types.Value {
	if s.Words != nil {
		if word, ok := s.Words(); ok {
			return types.IntValue(word)
		}
	}
	value, err := s.Eval()
	if s.HasEffects {
		a.refresh()
	}
	check(err)
	return value
}

// typesHaveChanged reports whether a record that an expression reads has other fields than it was compiled for.
func (a *activation) typesHaveChanged(e *embedded) bool {
	for i, read := range e.sql.Reads {
		if now, then := a.variables[read.Slot].t, e.args.Types[i]; now != then && !now.Identical(then) {
			return true
		}
	}
	return false
}

func (a *activation) compile(sql *pl.SQL) {
	e := &a.embedded[sql.Index]
	e.compiledAt = frame.Moment{}
	for _, read := range sql.Reads {
		v := &a.variables[read.Slot]
		e.readsRecords = e.readsRecords || v.declared.Def == nil || v.t.IsRow()
	}
	scalar, err := a.scalarOf(sql)
	if err != nil {
		a.sql = runningOf(sql)
		check(err)
	}
	e.scalar = scalar
	e.compiledAt = a.moment
}

// scalarOf returns nil for an expression that takes a plan.
func (a *activation) scalarOf(sql *pl.SQL) (*frame.Scalar, error) {
	bound, err := a.frame.BindScalar(a.statements[sql.Index], a.arguments(sql).Params())
	if bound == nil {
		return nil, err
	}
	inputs := make([]*vector.Vector, len(sql.Reads))
	variables := variablesByInput{}
	for i, read := range sql.Reads {
		v := &a.variables[read.Slot]
		inputs[i] = &v.value
		variables[bound.Inputs[i]] = v
	}
	own := *bound
	if sql.Replaces != nil {
		own.Expr = variables.changeInPlace(own.Expr, &a.variables[sql.Replaces.Slot])
	}
	own.Expr = logical.Rewrite(own.Expr, variables.readInPlace)
	return a.frame.CompileScalar(&own, inputs)
}

// selectValue evaluates an expression by a plan.
func (a *activation) selectValue(sql *pl.SQL) typedValue {
	result := a.start(sql)
	if len(result.Fields) != 1 {
		result.Rows.Close()
		a.sql = runningSQL{}
		panic(pgerr.New(pgerr.SyntaxError, "query returned %d columns", len(result.Fields)).Where("query: %s", sql.Text))
	}
	row, count := a.firstRow(result, 2, &a.embedded[sql.Index].rowType)
	if count > 1 {
		panic(pgerr.New(pgerr.CardinalityViolation, "query returned more than one row").Where("query: %s", sql.Text))
	}
	t := result.Fields[0].Type
	value, _ := types.NextMember(row.Bytes, t.Def)
	return typedValue{value, t}
}

func (a *activation) evalAs(sql *pl.SQL, t types.T) types.Value { return a.convert(a.eval(sql), t) }

func (a *activation) holds(condition *pl.SQL) bool { return a.evalAs(condition, types.Bool).IsTrue() }

// evalInt evaluates an integer, and fails with the given message if it is NULL.
func (a *activation) evalInt(sql *pl.SQL, ifNull string) int64 {
	value := a.evalAs(sql, types.Int4)
	if value.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "%s", ifNull))
	}
	return value.Word
}
