package frame

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/textsearch"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/tsearch"
)

// searchTrigger is tsvector_update_trigger, whose arguments are the column to set, a
// configuration, and the columns of text. Its other form names a column that has the configuration.
type searchTrigger struct {
	modify.TriggerCall
	ctx    context.Context
	fields []types.Field
}

func (t searchTrigger) run(row modify.TriggerRow) (_ types.Value, err error) {
	defer pgerr.Catch(&err)
	args := t.Trigger.Args
	switch {
	case !t.Trigger.ForEachRow || t.Trigger.Timing != catalog.Before || row.New.Null:
		return types.Null, pgerr.New(pgerr.TriggerProtocolViolated, "%s: must be fired for each row, before INSERT or UPDATE", t.Trigger.Builtin)
	case len(args) < 3:
		return types.Null, pgerr.New(pgerr.TriggerProtocolViolated, "%s: arguments must be tsvector_field, ts_config, text_field1, ...", t.Trigger.Builtin)
	}
	values := types.DecodeRow(row.New.Bytes, t.fields)
	target := t.column(args[0], "tsvector", types.TSVector)
	config := textsearch.NewConfig(t.ctx, t.configuration(values))
	var texts []string
	changed := row.Old.Null
	for _, name := range args[2:] {
		at := t.column(name, "a character", types.Text, types.Varchar)
		texts = append(texts, string(values[at].Bytes))
		changed = changed || t.isAssigned(at) || !bytes.Equal(types.DecodeRow(row.Old.Bytes, t.fields)[at].Bytes, values[at].Bytes)
	}
	if !changed {
		return row.New, nil
	}
	values[target] = types.Value{Bytes: config.Vector(texts, false).Append(nil)}
	return types.Value{Bytes: types.AppendRow(nil, t.fields, values)}, nil
}

// isAssigned reports whether the UPDATE names a column, so that SET body = body rebuilds the vector.
func (t searchTrigger) isAssigned(position int) bool {
	return slices.Contains(t.Assigned, catalog.ColumnsOf(t.Relation)[position].ID)
}

// column returns the position of a column, which must have one of some types.
func (t searchTrigger) column(name, typeName string, allowed ...types.T) int {
	at := slices.IndexFunc(t.fields, func(f types.Field) bool { return f.Name == name })
	switch {
	case at < 0:
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, name))
	case !slices.ContainsFunc(allowed, t.fields[at].Type.Underlying().Is):
		panic(pgerr.New(pgerr.DatatypeMismatch, `column "%s" is not of %s type`, name, typeName))
	}
	return at
}

func (t searchTrigger) configuration(values []types.Value) int64 {
	name := t.Trigger.Args[1]
	if t.Trigger.Builtin == catalog.UpdateVectorByColumn {
		v := values[t.column(name, "regconfig", types.Regconfig)]
		if v.Null {
			panic(pgerr.New(pgerr.NullValueNotAllowed, `configuration column "%s" must not be null`, name))
		}
		return v.Word
	}
	if !strings.Contains(name, ".") {
		panic(pgerr.New(pgerr.InvalidParameterValue, `text search configuration name "%s" must be schema-qualified`, name))
	}
	return pgerr.Must(tsearch.Configurations.Lookup(name))
}
