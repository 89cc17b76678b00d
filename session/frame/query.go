package frame

import (
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Query implements function.QueryEnv. The query runs as the body of a stable function would.
func (e *Env) Query(ctx context.Context, sql string, begin func([]types.T), visit func(*vector.Batch)) error {
	site := e.NewCallSite(ctx, Signature{Function: &catalog.Function{Volatility: function.Stable}})
	site.routine = &textQuery{&site.frame, sql, begin, visit}
	_, err := site.Call(nil, nil)
	return err
}

// textQuery is the Routine of a query that a built-in function is given as text.
type textQuery struct {
	frame *Frame
	sql   string
	begin func([]types.T)
	visit func(*vector.Batch)
}

func (q *textQuery) Where() string { return `SQL statement "` + q.sql + `"` }

func (q *textQuery) Run([]types.Value, func(types.Value) error) (types.Value, error) {
	statements, release, err := q.frame.Parse(q.sql, nil)
	if err != nil {
		return types.Null, q.inQuery(err)
	}
	defer release()
	if len(statements) != 1 || !parse.IsQuery(statements[0].Node) {
		return types.Null, pgerr.New(pgerr.InvalidParameterValue, "the argument must be one query")
	}
	result, err := q.frame.Run(statements[0], Arguments{})
	if err != nil {
		return types.Null, q.inQuery(err)
	}
	var columns []types.T
	for _, field := range result.Fields {
		columns = append(columns, field.Type)
	}
	return types.Null, result.Drain(func(batch *vector.Batch) (err error) {
		defer pgerr.Catch(&err)
		if columns != nil {
			q.begin(columns)
			columns = nil
		}
		q.visit(batch)
		return nil
	})
}

func (q *textQuery) inQuery(err error) error {
	return Annotated(err, func(e *pgerr.Error) *pgerr.Error { return e.InQuery(q.sql, 0) })
}
