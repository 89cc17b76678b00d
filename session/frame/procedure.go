package frame

import (
	"context"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// IsCall reports whether a statement is CALL or DO.
func IsCall(n *pg.Node) bool { return n.GetCallStmt() != nil || n.GetDoStmt() != nil }

// BindCall binds a CALL, or a DO as the call of a procedure without parameters.
func (f *Frame) BindCall(st *Statement, params bind.Params) (_ *bind.ProcedureCall, err error) {
	if n := st.Node.GetCallStmt(); n != nil {
		return bind.Call(f, n, params)
	}
	defer pgerr.Catch(&err)
	options := settings.Options(st.Node.GetDoStmt().Args)
	if options["as"] == nil {
		return nil, pgerr.New(pgerr.SyntaxError, "no inline code specified")
	}
	if option := options["language"]; option != nil && !strings.EqualFold(settings.Argument(option.Arg), string(catalog.LanguagePLpgSQL)) {
		return nil, pgerr.Unsupported("DO in LANGUAGE %s", settings.Argument(option.Arg))
	}
	block := &catalog.Function{
		Header:     catalog.Header{Name: "inline_code_block"},
		Language:   catalog.LanguagePLpgSQL,
		Volatility: function.Volatile,
		Returns:    types.Void,
		Body:       settings.Argument(options["as"].Arg),
	}
	return &bind.ProcedureCall{Bound: &bind.Result{Params: params.Types}, Procedure: block, Result: types.Void}, nil
}

// Call runs a procedure, and returns the record of its outputs. It may end the
// transaction if the frame's own routine may, unless it is in SQL or has its own settings.
func (f *Frame) Call(call *bind.ProcedureCall, params []types.Value) (types.Value, error) {
	if err := f.Authorize(call.Bound, ""); err != nil {
		return types.Null, err
	}
	if f.readOnly {
		return types.Null, errNotVolatile("CALL")
	}
	env := f.env()
	env.bound = call.Bound
	signature := Signature{Function: call.Procedure, Result: call.Result}
	var args []types.Value
	for _, input := range call.Inputs {
		value, err := eval.Value(&eval.Context{Ctx: f.ctx, Env: env, Params: params}, input)
		if err != nil {
			return types.Null, err
		}
		args = append(args, value)
		signature.Args = append(signature.Args, input.Type())
	}
	env.bound = nil // it has finished with whatever it uses
	site := env.NewCallSite(f.ctx, signature)
	site.frame.atomic = f.atomic || call.Procedure.Language == catalog.LanguageSQL || call.Procedure.HasOwnSettings()
	return site.Call(args, nil)
}

// runCall runs CALL or DO as a statement like any other, which within a routine may not end the transaction.
func (f *Frame) runCall(st *Statement) (*Result, error) {
	call, err := f.BindCall(st, f.args.Params())
	if err != nil {
		return nil, err
	}
	f.txn.FixIsolation(f.backend.Settings) // as PostgreSQL takes a snapshot for it
	caller := f.child()
	caller.atomic = f.atomic || f.InFunction()
	outputs, err := caller.Call(call, f.args.Values)
	switch {
	case st.Node.GetDoStmt() != nil:
		return Done("DO", f.locateInSource(err, call.Procedure.Body))
	case err != nil || !call.Bound.ReturnsRows:
		return Done("CALL", err)
	}
	row := &vector.Batch{Rows: 1}
	for i, value := range types.DecodeRow(outputs.Bytes, call.Result.Fields) {
		row.Columns = append(row.Columns, vector.New(call.Result.Fields[i].Type))
		row.Columns[i].AppendValue(value)
	}
	return &Result{Fields: call.Bound.Fields, ReturnsRows: true, Rows: &oneBatch{row}, RunsToEnd: true, Tag: "CALL"}, nil
}

// EndTransaction is a procedure's COMMIT or ROLLBACK. The frame and its callers go on in a new transaction.
func (f *Frame) EndTransaction(commit, chain bool) error {
	if f.atomic {
		return ErrCannotEndTransaction()
	}
	return f.backend.Host.NextTransaction(f, commit, chain)
}

// ErrCannotEndTransaction is the error of a routine's COMMIT or ROLLBACK in a transaction that is not its own.
func ErrCannotEndTransaction() *pgerr.Error {
	return pgerr.New(pgerr.InvalidTransactionTermination, "invalid transaction termination")
}

// CatchCancel lets a cancellation end only what the frame runs until release is called, with the error of that, which
// may be nil. Release returns the error to handle, and the frame goes on unless the cancellation came too late to fail it.
func (f *Frame) CatchCancel() (release func(error) error) {
	outer := f.ctx
	ctx, cancel := context.WithCancelCause(outer)
	stop := f.backend.Host.CatchCancel(cancel)
	// Whatever has been compiled holds a context, and a new Moment has it compiled again.
	f.ctx = ctx
	f.lastContext = nil
	return func(err error) error {
		handled := err != nil && ctx.Err() != nil
		stop(handled)
		if handled {
			err = context.Cause(ctx)
		}
		cancel(nil)
		f.ctx = outer
		f.lastContext = nil
		return err
	}
}

// Subtransaction is what follows a routine's savepoint.
type Subtransaction interface {
	// End keeps what it has done, or takes that back.
	End(keep bool)
}

// BeginSubtransaction sets a savepoint.
func (f *Frame) BeginSubtransaction() Subtransaction {
	return f.backend.Host.BeginSubtransaction(f.settings)
}
