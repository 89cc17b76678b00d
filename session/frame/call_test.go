package frame_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// run_script(text) runs statements in a child frame, as a procedural language
// would. It returns the first column of their rows, and their tags.
func init() {
	function.Register(function.Function{Name: "run_script", Overloads: []function.Overload{{
		Args:       []types.T{types.Text},
		Result:     types.Text,
		Volatility: function.Volatile,
		Effects:    function.AnyEffects,
		UserCode:   true,
		Kernel: function.ByRow(func(call *function.Call, args []types.Value) (types.Value, error) {
			var output []string
			err := call.Env.(*frame.Env).Call(call.Ctx, function.Volatile, func(f *frame.Frame) error {
				statements, err := f.Parse(string(args[0].Bytes), nil)
				for _, st := range statements {
					if output, err = appendOutput(output, f, st); err != nil {
						break
					}
				}
				return err
			})
			return types.TextValue(strings.Join(output, "; ")), err
		}),
	}}})
}

func appendOutput(output []string, f *frame.Frame, st *frame.Statement) ([]string, error) {
	result, err := f.Run(st, frame.Arguments{})
	if err != nil {
		return nil, err
	}
	if result.Rows == nil {
		return append(output, result.CommandTag(0)), nil
	}
	defer result.Rows.Close()
	var sent int64
	for {
		batch, err := result.Rows.Next()
		if batch == nil || err != nil {
			return append(output, result.CommandTag(sent)), err
		}
		for row := 0; result.ReturnsRows && row < batch.Rows; row++ {
			text := result.Fields[0].Type.Print(nil, batch.Columns[0].Value(row, nil), f.Format())
			output = append(output, string(text))
			sent++
		}
	}
}

// The refusals have the SQLSTATEs that PostgreSQL gives for EXECUTE in PL/pgSQL.
func TestChildFramesRunAnyStatement(t *testing.T) {
	conn := rig.Connect(t, rig.Start(t, gpgo.Config{Segments: 3})).PgConn()
	for _, step := range []struct{ sql, want string }{
		{"create table outer_rows as select generate_series(1, 3) i", ""},
		{
			"select run_script('create table t (a int); insert into t values (1), (2); alter table t add b int default 7; select sum(a * b) from t')",
			"CREATE TABLE; INSERT 0 2; ALTER TABLE; 21; SELECT 1",
		},
		{"create incremental materialized view total as select sum(a) from t", ""},
		{"select count(run_script('insert into t values (' || i || '0)')) from outer_rows", "3"},
		{"select * from total", "63"},
		{"select count(run_script(format('create table t%s as select %1$s n', i))) from outer_rows", "3"},
		{"select t1.n + t2.n + t3.n from t1, t2, t3", "6"},
		{
			"select run_script('create schema s; set local search_path = s; create table t as select 5 a; table t; show search_path')",
			"CREATE SCHEMA; SET; SELECT 1; 5; SELECT 1; s; SHOW",
		},
		{
			"select run_script('prepare p(int) as select $1 + 1; execute p(4); declare c cursor for select a from t order by a; fetch 2 c; close c')",
			"PREPARE; 5; SELECT 1; DECLARE CURSOR; 1; 2; FETCH 2; CLOSE CURSOR",
		},
		{"select run_script($$select run_script('select 1')$$)", "1; SELECT 1; SELECT 1"},

		// The parent keeps its arguments, and its error does not point into the child's text.
		{"prepare parent(int) as select run_script('execute p(10)') || ' ' || $1; execute parent(7)", "11; SELECT 1 7"},
		{"select run_script('select missing')", "42703 at 0"},

		{"select run_script('create table undone (a int); select 1 / 0')", "22012 at 0"},
		{"select count(*) from pg_class where relname = 'undone'", "0"},
		{"select run_script('drop table outer_rows') from outer_rows", "55006 at 0"},
		{"select run_script('commit')", "0A000 at 0"},
		{"select run_script('vacuum')", "25001 at 0"},
	} {
		if got := lastValue(conn.Exec(t.Context(), step.sql).ReadAll()); got != step.want {
			t.Errorf("%s\ngot  %s\nwant %s", step.sql, got, step.want)
		}
	}
}

func lastValue(results []*pgconn.Result, err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return fmt.Sprintf("%s at %d", refusal.Code, refusal.Position)
	}
	if err != nil {
		return err.Error()
	}
	rows := results[len(results)-1].Rows
	if len(rows) == 0 {
		return ""
	}
	return string(rows[0][0])
}
