package modify

import (
	"bytes"
	"context"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// TriggerCall says why a trigger's function runs.
type TriggerCall struct {
	Trigger  *catalog.Trigger
	Relation catalog.Object
	Event    catalog.Event
	// Assigned are the columns that an UPDATE names. Only a BEFORE trigger is told.
	Assigned []catalog.ColumnID
	// Old and New have the rows of the transition tables that the trigger names.
	Old, New *RowLog
}

// TriggerRow is the row that a trigger fires for, before and after its change. What the change lacks is NULL.
type TriggerRow struct {
	Old, New types.Value
	// ID is its ctid, once it is stored.
	ID types.Value
}

// noRow is what a statement's trigger is given.
var noRow = TriggerRow{Old: types.Null, New: types.Null, ID: types.Null}

// TriggerFunction returns a row that lasts until the next call.
type TriggerFunction func(TriggerRow) (types.Value, error)

// TriggerOpener readies a trigger's function for any number of calls on one goroutine, which end with ctx.
type TriggerOpener func(ctx context.Context, call TriggerCall) TriggerFunction

// TriggerHost is a function.Env that can run users' trigger functions.
type TriggerHost interface {
	// OpenTrigger is a TriggerOpener.
	OpenTrigger(ctx context.Context, call TriggerCall) TriggerFunction
	// ForAction returns the TriggerHost in which a foreign key's action changes a table that has the given owner.
	ForAction(ctx context.Context, owner catalog.OID) function.Env
	// Deferral returns a reader of the transaction's log of deferred events, and what runs them once they are due.
	Deferral() (*LogReader, TriggerOpener)
}

// open is a TriggerOpener for any trigger, given one for the functions that need a session.
func (call TriggerCall) open(ctx context.Context, users TriggerOpener) TriggerFunction {
	if call.Trigger.Function != 0 || call.Trigger.Builtin != "" {
		return users(ctx, call)
	}
	return call.suppressRedundantUpdates
}

func (call TriggerCall) suppressRedundantUpdates(row TriggerRow) (types.Value, error) {
	var unmet string
	switch {
	case call.Event != catalog.OnUpdate:
		unmet = "on update"
	case call.Trigger.Timing != catalog.Before:
		unmet = "before update"
	case !call.Trigger.ForEachRow:
		unmet = "for each row"
	case bytes.Equal(row.Old.Bytes, row.New.Bytes):
		return types.Null, nil
	default:
		return row.New, nil
	}
	return types.Null, pgerr.New(pgerr.TriggerProtocolViolated, "%s: must be called %s", catalog.SuppressRedundantUpdates, unmet)
}

// rowEncoder makes values of a table's row type.
type rowEncoder struct {
	columns []catalog.Column
	encoded []byte
	number  [32]byte
}

// encode returns one of a batch's rows, or NULL if the batch is nil. It lasts until the next call.
func (e *rowEncoder) encode(rows *vector.Batch, row int) types.Value {
	if rows == nil {
		return types.Null
	}
	e.encoded = e.encoded[:0]
	for i := range e.columns {
		e.encoded = types.AppendMember(e.encoded, e.columns[i].Type.Def, rows.Columns[i].Value(row, e.number[:0]))
	}
	return types.Value{Bytes: e.encoded}
}

// emptyRows returns a batch for a table's rows.
func emptyRows(table *catalog.Table) *vector.Batch {
	rows := &vector.Batch{Columns: make([]*vector.Vector, len(table.Columns))}
	for i := range table.Columns {
		rows.Columns[i] = vector.New(table.Columns[i].Type)
	}
	return rows
}

// appendRow adds a value of a table's row type to such a batch.
func appendRow(rows *vector.Batch, table *catalog.Table, row types.Value) {
	members := row.Bytes
	for i := range table.Columns {
		var value types.Value
		value, members = types.NextMember(members, table.Columns[i].Type.Def)
		rows.Columns[i].AppendValue(value)
	}
	rows.Rows++
}
