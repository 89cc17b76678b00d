// Package tablefunc is the extension tablefunc, whose functions run queries that they are given as text, as their caller.
//
// This package is part of the engine's inside and has no stable API.
package tablefunc

import (
	"fmt"
	"math/rand/v2"

	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const name = "tablefunc"

func init() {
	fn := kernel.Describe
	const sales = "$$VALUES ('a', 'q1', '1'), ('a', 'q2', '2'), ('b', 'q2', '3')$$"
	fns := []function.Function{
		fn("normal_rand", "A number of random values of a normal distribution, given its mean and deviation.", "count(*) FROM normal_rand(5, 0, 1)", "5",
			kernel.F4("int4, float8, float8 -> float8", normalValues, kernel.Volatile, kernel.DrawsRandom)),
		fn("crosstab", "Pivots a query's rows: each run with one name fills a row from the left or, given a query of categories, by category.",
			"* FROM crosstab("+sales+", $$VALUES ('q1'), ('q2')$$) AS t(name text, q1 int, q2 int)", "a|1|2; b||3",
			queried("text -> record", pivotInOrder), queried("text, int4 -> record", pivotInOrder), queried("text, text -> record", pivotByCategory)),
		fn("connectby", "Walks a tree that a table holds, depth first.",
			"* FROM connectby('(VALUES (2, 1)) t(id, parent)', 'id', 'parent', '1', 0, '~') AS t(id int, parent int, level int, branch text)", "1||0|1; 2|1|1|1~2",
			queried("text, text, text, text, int4 -> record", connectBy), queried("text, text, text, text, int4, text -> record", connectBy),
			queried("text, text, text, text, text, int4 -> record", connectBy), queried("text, text, text, text, text, int4, text -> record", connectBy)),
	}
	for n, want := range map[int]string{2: "a|1|2; b|3|", 3: "a|1|2|; b|3||", 4: "a|1|2||; b|3|||"} {
		wrapper := fmt.Sprint("crosstab", n)
		fns = append(fns, fn(wrapper, fmt.Sprintf("crosstab with %d columns of text.", n), "* FROM "+wrapper+"("+sales+")", want,
			queried("text -> "+defineRowType(n).Name, pivotInOrder)))
	}
	extension.Register(extension.Extension{Name: name, Version: "1.0", Comment: "functions that manipulate whole tables, including crosstab"}, fns...)
}

func defineRowType(categories int) types.T {
	fields := []types.Field{{Name: "row_name", Type: types.Text}}
	for i := range categories {
		fields = append(fields, types.Field{Name: fmt.Sprint("category_", i+1), Type: types.Text})
	}
	oid := types.OID(15000 + 2*categories)
	return types.DefineInExtension(name, oid, oid+1, *types.NewComposite(oid, 0, fmt.Sprint("tablefunc_crosstab_", categories), fields).Def)
}

func normalValues(r *kernel.Row, count int64, mean, deviation float64) kernel.Set {
	if count < 0 {
		panic(pgerr.New(pgerr.InvalidParameterValue, "number of rows cannot be negative"))
	}
	random := rand.New(r.Env.(function.RandomEnv).Random())
	return kernel.Stream(func() (types.Value, bool) {
		count--
		return types.FloatValue(mean + deviation*random.NormFloat64()), count >= 0
	})
}

// call is one call of a function that runs queries. All values go through their text, as in PostgreSQL.
type call struct {
	*function.Call
	args  []types.Value
	yield func(types.Value) error
}

func queried(signature string, run func(*call)) function.Overload {
	o := kernel.Declare(signature, kernel.Stable)
	o.UserCode = true
	o.Rows = function.StoredSet(name, func(c *function.Call, args []types.Value, yield func(types.Value) error) (err error) {
		defer pgerr.Catch(&err)
		if c.Result.Fields == nil {
			return pgerr.New(pgerr.FeatureNotSupported, "function returning record called in context that cannot accept type record")
		}
		run(&call{c, args, yield})
		return nil
	})
	return o
}

// query runs a statement, shows check its columns, and gives visit the texts of each row.
func (c *call) query(sql string, check func([]types.T), visit func([]types.Value)) {
	var columns []types.T
	begin := func(ts []types.T) {
		columns = ts
		check(ts)
	}
	pgerr.Check(c.Env.(function.QueryEnv).Query(c.Ctx, sql, begin, func(batch *vector.Batch) {
		for row := range batch.Rows {
			texts := make([]types.Value, len(columns))
			for i, t := range columns {
				texts[i] = batch.Columns[i].Value(row, nil)
				if !texts[i].Null {
					texts[i] = types.Value{Bytes: t.Print(nil, texts[i], c.Env.Format())}
				}
			}
			visit(texts)
		}
	}))
}

// emit yields a row, given the text of each of its fields.
func (c *call) emit(texts []types.Value) {
	fields := c.Result.Fields
	values := make([]types.Value, len(fields))
	for i, field := range fields {
		values[i] = texts[i]
		if !texts[i].Null {
			values[i] = pgerr.Must(field.Type.Input(nil, texts[i].Bytes, c.Env.Format()))
		}
	}
	row := types.Value{Bytes: types.AppendRow(nil, fields, values)}
	pgerr.Check(c.Conform(c.Result, row))
	pgerr.Check(c.yield(row))
}

// differ reports whether a column of the result cannot take one of a query.
func differ(result, source types.T) bool {
	return !result.Is(source) || result.Mod != types.NoMod && result.Mod != source.Mod
}
