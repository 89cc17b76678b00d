package plpgsql

import (
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// runningSQL is the text that the frame is working on, as errors show it. It is zero at other times.
type runningSQL struct {
	text         string
	shift        int
	isExpression bool
}

func runningOf(sql *pl.SQL) runningSQL { return runningSQL{sql.Text, sql.Shift, sql.IsExpression} }

func (r runningSQL) line() string {
	if r.isExpression {
		return `PL/pgSQL expression "` + r.text + `"`
	}
	return `SQL statement "` + r.text + `"`
}

// finishSQL must follow the frame's work on a statement.
func (a *activation) finishSQL() {
	a.sql = runningSQL{}
	a.refresh()
}

// start starts a statement of the body.
func (a *activation) start(sql *pl.SQL) *frame.Result {
	a.sql = runningOf(sql)
	return a.startStatement(sql, a.statements[sql.Index], a.arguments(sql))
}

// startStatement starts a statement, which is the body's static one or, if that is nil, that of an EXECUTE.
func (a *activation) startStatement(static *pl.SQL, st *frame.Statement, args frame.Arguments) *frame.Result {
	if n := st.Node.GetCopyStmt(); n != nil && n.Filename == "" {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot COPY to/from client in PL/pgSQL"))
	}
	if static == nil {
		return must(a.frame.Run(st, args))
	}
	return must(a.embedded[static.Index].runner.Run(a.frame, st, args))
}

// prepared is a pl.Query whose text is known. The caller must release it.
type prepared struct {
	statements []*frame.Statement
	args       frame.Arguments
	// rowType is where the record of its columns is kept.
	rowType *types.T
	release func()
}

// prepare evaluates what an EXECUTE is to run, and notes any query's text as the running one.
func (a *activation) prepare(q pl.Query) prepared {
	if sql := q.Static; sql != nil {
		a.sql = runningOf(sql)
		return prepared{
			statements: a.statements[sql.Index : sql.Index+1],
			args:       a.arguments(sql),
			rowType:    &a.embedded[sql.Index].rowType,
			release:    func() {},
		}
	}
	source := a.eval(q.Dynamic)
	if source.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "query string argument of EXECUTE is null"))
	}
	text := a.text(source, "")
	p := prepared{rowType: new(types.T)}
	for _, sql := range q.Using {
		value := shaped(a.eval(sql))
		p.args.Types = append(p.args.Types, value.t)
		p.args.Values = append(p.args.Values, value.Clone())
	}
	var err error
	if p.statements, p.release, err = a.frame.Parse(text, p.args.Types); err != nil {
		e := pgerr.From(err)
		if e.Offset > 0 {
			e.Query = text
			e.QueryPosition = e.Offset
			e.Offset = 0
		}
		panic(e)
	}
	a.sql = runningSQL{text: text}
	return p
}

// only returns the statement of a query whose rows are wanted.
func (p prepared) only() *frame.Statement {
	if len(p.statements) != 1 {
		panic(pgerr.New(pgerr.InvalidCursorDefinition, "cannot open multi-query plan as cursor"))
	}
	return p.statements[0]
}

// run runs an SQL statement, PERFORM or EXECUTE.
func (a *activation) run(s *pl.Run) {
	p := a.prepare(s.Query)
	defer p.release()
	a.rowCount = 0
	for i, st := range p.statements {
		if s.Query.Dynamic != nil && st.Node.GetSelectStmt() != nil && !parse.IsQuery(st.Node) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "EXECUTE of SELECT ... INTO is not implemented").
				Hint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead."))
		}
		result := a.startStatement(s.Query.Static, st, p.args)
		if s.Into != nil && i == len(p.statements)-1 {
			a.runInto(s, p, result)
		} else {
			a.discard(s, result)
		}
		if s.Query.Static != nil && parse.IsQuery(st.Node) {
			a.setFound(a.rowCount > 0)
		}
	}
	a.finishSQL()
}

// discard runs a statement to its end.
func (a *activation) discard(s *pl.Run, result *frame.Result) {
	var rows int64
	check(result.Drain(func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		return nil
	}))
	a.rowCount = result.RowCount(rows)
	if result.ReturnsRows && s.Query.Static != nil && !s.Discards {
		a.finishSQL()
		err := pgerr.New(pgerr.SyntaxError, "query has no destination for result data")
		if result.Tag == "SELECT" {
			err = err.Hint("If you want to discard the results of a SELECT, use PERFORM instead.")
		}
		panic(err)
	}
}

func (a *activation) runInto(s *pl.Run, p prepared, result *frame.Result) {
	if !result.ReturnsRows {
		check(result.Drain(nil))
		a.finishSQL()
		panic(pgerr.New(pgerr.SyntaxError, "INTO used with a command that cannot return data"))
	}
	// As in PostgreSQL, a static INSERT, UPDATE or DELETE may return only one row even without STRICT.
	modifiesRows := s.Query.Static != nil && result.RunsToEnd && result.Tag != "SELECT"
	atMostOne := s.Strict || modifiesRows
	wanted := int64(1)
	if atMostOne || s.Query.Dynamic != nil {
		wanted = allRows // EXECUTE counts them
	}
	looksForMore := !atMostOne && s.Query.Static != nil && a.isEnabled(tooManyRows)
	if atMostOne && !result.RunsToEnd || looksForMore {
		wanted = 2
	}
	row, count := a.firstRow(result, wanted, p.rowType)
	switch {
	case count == 0 && s.Strict:
		panic(a.withParameters(pgerr.New(pgerr.NoDataFound, "query returned no rows"), s.Query, p.args))
	case count > 1 && (atMostOne || looksForMore):
		err := pgerr.New(pgerr.TooManyRows, "query returned more than one row")
		if s.Query.Static != nil {
			err = err.Hint("Make sure the query returns a single row, or use LIMIT 1.")
		}
		if atMostOne {
			panic(a.withParameters(err, s.Query, p.args))
		}
		a.report(tooManyRows, err)
	}
	a.rowCount = count
	a.assignRow(s.Into, row)
}

// withParameters adds a statement's arguments to an error, under print_strict_params.
func (a *activation) withParameters(err *pgerr.Error, q pl.Query, args frame.Arguments) *pgerr.Error {
	if a.option("print_strict_params") != "on" || len(args.Values) == 0 {
		return err
	}
	var shown []string
	for i, value := range args.Values {
		name := parse.ParamName(int32(i + 1))
		text := "NULL"
		if q.Static != nil {
			name = q.Static.Reads[i].Name
		}
		if !value.Null {
			text = parse.QuoteLiteral(a.text(typedValue{value, args.Types[i]}, ""))
		}
		shown = append(shown, name+" = "+text)
	}
	return err.Detail("parameters: %s", strings.Join(shown, ", "))
}

const allRows = math.MaxInt64

// firstRow finishes a statement, and returns its first row, or one of NULLs. It
// counts its rows, but no further than wanted, where it stops one that only reads.
func (a *activation) firstRow(result *frame.Result, wanted int64, rowType *types.T) (row typedValue, count int64) {
	row = nullRow(recordOf(result.Fields, rowType))
	defer result.Rows.Close()
	for count < wanted || result.RunsToEnd {
		batch := must(result.Rows.Next())
		if batch == nil {
			break
		}
		if count == 0 && batch.Rows > 0 {
			row.Bytes = appendRow(nil, row.t.Fields, batch, 0)
		}
		count += int64(batch.Rows)
	}
	a.finishSQL()
	return row, min(count, wanted)
}

// recordOf returns the type of a result's rows. It is the last one again, unless the columns have changed.
func recordOf(columns []bind.Field, last *types.T) types.T {
	same := func(c bind.Field, f types.Field) bool { return c.Name == f.Name && c.Type == f.Type }
	if last.Def == nil || !slices.EqualFunc(columns, last.Fields, same) {
		fields := make([]types.Field, len(columns))
		for i, c := range columns {
			fields[i] = types.Field{Name: c.Name, Type: c.Type}
		}
		*last = types.RecordOf(fields)
	}
	return *last
}

// nullRow returns a row whose fields are all NULL.
func nullRow(t types.T) typedValue {
	return typedValue{types.Value{Bytes: make([]byte, len(t.Fields))}, t}
}

func appendRow(dst []byte, fields []types.Field, batch *vector.Batch, row int) []byte {
	var number [32]byte
	for i, field := range fields {
		dst = types.AppendMember(dst, field.Type.Def, batch.Columns[i].Value(row, number[:0]))
	}
	return dst
}

// call runs CALL or DO, and gives a procedure's outputs to the variables that were written for them.
func (a *activation) call(s *pl.Call) {
	a.sql = runningOf(s.SQL)
	args := a.arguments(s.SQL)
	call := must(a.frame.BindCall(a.statements[s.SQL.Index], args.Params()))
	a.sql = runningSQL{}
	targets := make([]pl.Target, len(call.Outputs))
	for i, written := range call.Outputs {
		var isVariable bool
		targets[i], isVariable = a.targetOf(written, s.SQL.Scope)
		if !isVariable {
			panic(pgerr.New(pgerr.SyntaxError,
				`procedure parameter "%s" is an output parameter but corresponding argument is not writable`, call.Result.Fields[i].Name))
		}
	}
	a.sql = runningOf(s.SQL)
	outputs := must(a.frame.Call(call, args.Values))
	a.finishSQL()
	for i, value := range types.DecodeRow(outputs.Bytes, call.Result.Fields) {
		a.assign(targets[i], typedValue{value, call.Result.Fields[i].Type})
	}
}

// targetOf returns the variable or the field that an argument consists of.
func (a *activation) targetOf(argument *pg.Node, scope *pl.Scope) (_ pl.Target, ok bool) {
	names := parse.Strings(argument.GetColumnRef().GetFields())
	if param := argument.GetParamRef(); param != nil {
		names = []string{parse.ParamName(param.Number)}
	}
	if len(names) == 0 {
		return pl.Target{}, false
	}
	v, used := scope.Find(names, a.hasFields)
	if v != nil && v.Constant {
		panic(pl.ErrConstant(v))
	}
	return pl.Target{Variable: v, Field: strings.Join(names[used:], ".")}, v != nil
}
