package plpgsql

import (
	"cmp"
	"errors"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// guarded runs a block that has an EXCEPTION clause.
func (a *activation) guarded(b *pl.Block) jump {
	j, err := a.attempt(b)
	if err == nil {
		return j
	}
	if errors.Is(err, storage.ErrRestart) || a.frame.Context().Err() != nil {
		panic(err)
	}
	caught := a.annotated
	for i := range b.Handlers {
		if handler := &b.Handlers[i]; handler.Catches(caught.Code) {
			return a.handle(b, handler, caught)
		}
	}
	panic(caught)
}

// attempt runs statements, and takes back what they did to the database if they fail.
func (a *activation) attempt(b *pl.Block) (j jump, err error) {
	succeeded := false
	if !a.signature.SelfContained {
		subtransaction := a.frame.BeginSubtransaction()
		defer func() {
			subtransaction.End(succeeded)
			a.refresh()
		}()
	}
	defer func() {
		if err != nil {
			err = a.annotate(err)
			a.sql = runningSQL{}
		}
	}()
	if b.CatchesCancel() {
		release := a.frame.CatchCancel()
		defer func() { err = release(err) }()
		a.refresh()
	}
	defer pgerr.Catch(&err)
	j = a.sequence(b.Body)
	succeeded = true
	return j, nil
}

func (a *activation) handle(b *pl.Block, handler *pl.Handler, caught *pgerr.Error) jump {
	a.set(&a.variables[b.SQLState.Slot], textValue(string(caught.Code)))
	a.set(&a.variables[b.SQLErrM.Slot], textValue(caught.Message))
	outer := a.handling
	a.handling = caught
	defer func() { a.handling = outer }()
	return a.sequence(handler.Body)
}

func textValue(s string) typedValue { return typedValue{types.TextValue(s), types.Text} }

func (a *activation) raise(s *pl.Raise) {
	if s.IsReraise() {
		if a.handling == nil {
			panic(pgerr.New(pgerr.DiagnosticsWithoutHandler, "RAISE without parameters cannot be used outside an exception handler"))
		}
		a.annotated = a.handling
		panic(a.handling)
	}
	given := a.raiseOptions(s)
	e := &pgerr.Error{
		Code:       s.Code,
		DetailText: given["detail"],
		HintText:   given["hint"],
		Column:     given["column"],
		Constraint: given["constraint"],
		DataType:   given["datatype"],
		Table:      given["table"],
		Schema:     given["schema"],
	}
	if condition, ok := given["errcode"]; ok && e.Code == "" {
		e.Code = must(pl.Condition(condition))[0]
	}
	switch s.Severity {
	case "":
		e.Code = cmp.Or(e.Code, pgerr.RaiseException)
	case "WARNING":
		e.Code = cmp.Or(e.Code, pgerr.Warning)
	default:
		e.Code = cmp.Or(e.Code, pgerr.SuccessfulCompletion)
	}
	var hasMessage bool
	e.Message, hasMessage = given["message"]
	if !hasMessage {
		e.Message = cmp.Or(given["errcode"], string(e.Code))
	}
	if s.Severity == "" {
		panic(e)
	}
	e.Context = a.callStack()
	a.frame.Notify(s.Severity, e)
}

// raiseOptions returns the texts of USING, with the condition as errcode and the formatted message as message.
func (a *activation) raiseOptions(s *pl.Raise) map[string]string {
	given := map[string]string{}
	if s.Condition != "" {
		given["errcode"] = s.Condition
	}
	if s.Format != nil {
		var message strings.Builder
		for i, arg := range s.Args {
			message.WriteString(s.Format[i])
			message.WriteString(a.text(a.eval(arg), "<NULL>"))
		}
		given["message"] = message.String() + s.Format[len(s.Args)]
	}
	for _, option := range s.Options {
		value := a.eval(option.Value)
		if value.Null {
			panic(pgerr.New(pgerr.NullValueNotAllowed, "RAISE statement option cannot be null"))
		}
		if _, repeated := given[option.Name]; repeated {
			panic(pgerr.New(pgerr.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(option.Name)))
		}
		given[option.Name] = a.text(value, "")
	}
	return given
}

func (a *activation) assert(s *pl.Assert) {
	if a.option("check_asserts") == "off" || a.holds(s.Condition) {
		return
	}
	message := "assertion failed"
	if s.Message != nil {
		message = a.text(a.eval(s.Message), message)
	}
	panic(pgerr.New(pgerr.AssertFailure, "%s", message))
}

// callStack is the context of the running statement.
func (a *activation) callStack() string { return a.withCallers(a.ownLine()) }

func (a *activation) withCallers(context string) string {
	return strings.Join(append([]string{context}, a.frame.Callers()...), "\n")
}

func (a *activation) getDiagnostics(s *pl.GetDiagnostics) {
	if s.Stacked && a.handling == nil {
		panic(pgerr.New(pgerr.DiagnosticsWithoutHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler"))
	}
	for _, item := range s.Items {
		a.assign(item.Target, a.diagnostic(item.Name))
	}
}

func (a *activation) diagnostic(name string) typedValue {
	switch name {
	case "row_count":
		return typedValue{types.IntValue(a.rowCount), types.Int8}
	case "pg_routine_oid":
		return typedValue{types.IntValue(int64(a.function.OID)), types.Oid}
	case "pg_context":
		return textValue(a.callStack())
	case "pg_exception_context":
		return textValue(a.withCallers(a.handling.Context))
	}
	e := a.handling
	return textValue(map[string]string{
		"returned_sqlstate": string(e.Code), "message_text": e.Message, "pg_exception_detail": e.DetailText,
		"pg_exception_hint": e.HintText, "column_name": e.Column, "constraint_name": e.Constraint,
		"pg_datatype_name": e.DataType, "table_name": e.Table, "schema_name": e.Schema,
	}[name])
}
