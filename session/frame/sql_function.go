package frame

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// sqlRoutine is the Routine of a body in LANGUAGE sql.
type sqlRoutine struct {
	Signature
	frame      *Frame
	statements []*Statement
	runners    []Rerunner
	running    int
}

func (f *Frame) loadSQL(signature Signature) (Routine, error) {
	body, err := bind.ParseBody(signature.Function, signature.Args, signature.Result)
	if err != nil {
		return nil, err
	}
	r := &sqlRoutine{Signature: signature, frame: f}
	for i, parsed := range body.Statements() {
		bindPart := func(env bind.Env) (*bind.Result, error) { return body.Bind(env, i) }
		r.statements = append(r.statements, &Statement{Statement: parsed, bind: bindPart})
	}
	r.runners = make([]Rerunner, len(r.statements))
	return r, nil
}

func (r *sqlRoutine) Where() string {
	return fmt.Sprintf(`SQL function "%s" statement %d`, r.Function.Name, r.running+1)
}

func (r *sqlRoutine) Run(values []types.Value, yield func(types.Value) error) (types.Value, error) {
	args := Arguments{Types: r.Args, Values: values, Variables: bind.ArgumentsOf(r.Function)}
	result := types.Value{Null: !r.Result.Is(types.Void)}
	if yield == nil {
		yield = func(value types.Value) error {
			if result.Null {
				result = value.Clone()
			}
			return nil
		}
	}
	for r.running = range r.statements {
		if err := r.runStatement(args, yield); err != nil {
			return types.Null, Annotated(err, func(e *pgerr.Error) *pgerr.Error {
				return e.InQuery(r.statements[r.running].Source, 0).Within(r.Where())
			})
		}
	}
	return result, nil
}

// runStatement gives yield the rows of the last statement, or only the first unless the function returns a set.
func (r *sqlRoutine) runStatement(args Arguments, yield func(types.Value) error) error {
	st := r.statements[r.running]
	if st.Node.GetTransactionStmt() != nil {
		return pgerr.New(pgerr.FeatureNotSupported, "transaction control is not allowed in an SQL function")
	}
	result, err := r.runners[r.running].Run(r.frame, st, args)
	if err != nil {
		return err
	}
	wanted := r.running == len(r.statements)-1 && !r.Result.Is(types.Void) && parse.IsQuery(st.Node)
	return result.Drain(func(batch *vector.Batch) error {
		for row := 0; wanted && row < batch.Rows; row++ {
			value := batch.Columns[0].Value(row, nil)
			if r.Result.Is(types.Record) && r.Result.Fields == nil {
				if value, err = types.Shapeless(result.Fields[0].Type, value); err != nil {
					return err
				}
			}
			if err := yield(value); err != nil {
				return err
			}
			wanted = r.Function.Set
		}
		return nil
	})
}
