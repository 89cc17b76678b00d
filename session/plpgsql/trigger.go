package plpgsql

import (
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/catalog"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
)

// triggerVariables are those that a trigger's function is given. NEW, OLD and their ctid come first, and have no value here.
var triggerVariables = []struct {
	name  string
	value func(*frame.Trigger, *catalog.Scope) typedValue
}{
	{name: "new"},
	{name: "old"},
	{name: pl.RowID},
	{"tg_name", func(t *frame.Trigger, _ *catalog.Scope) typedValue { return nameValue(t.Name) }},
	{"tg_when", func(t *frame.Trigger, _ *catalog.Scope) typedValue { return textValue(t.When) }},
	{"tg_level", func(t *frame.Trigger, _ *catalog.Scope) typedValue { return textValue(t.Level) }},
	{"tg_op", func(t *frame.Trigger, _ *catalog.Scope) typedValue { return textValue(t.Operation) }},
	{"tg_relid", relationOID},
	{"tg_relname", relationName},
	{"tg_table_name", relationName},
	{"tg_table_schema", relationSchema},
	{"tg_nargs", argumentCount},
	{"tg_argv", argumentArray},
}

// The places of the first triggerVariables.
const (
	newSlot = iota
	oldSlot
	idSlot
)

// rowIDOf returns the variable that stands for the ctid of v, or nil unless v is NEW or OLD.
func (a *activation) rowIDOf(v *pl.Variable) *pl.Variable {
	if first := a.slots.trigger; first >= 0 && (v.Slot == first+newSlot || v.Slot == first+oldSlot) {
		return a.program.Variables[first+idSlot]
	}
	return nil
}

func nameValue(s string) typedValue { return typedValue{types.TextValue(s), types.Name} }

func relationOID(t *frame.Trigger, _ *catalog.Scope) typedValue {
	return typedValue{types.IntValue(int64(t.Relation.Head().OID)), types.Oid}
}

func relationName(t *frame.Trigger, _ *catalog.Scope) typedValue {
	return nameValue(t.Relation.Head().Name)
}

func relationSchema(t *frame.Trigger, scope *catalog.Scope) typedValue {
	return nameValue(scope.Object(t.Relation.Head().Schema).Head().Name)
}

func argumentCount(t *frame.Trigger, _ *catalog.Scope) typedValue {
	return typedValue{types.IntValue(int64(len(t.Args))), types.Int4}
}

// argumentArray returns TG_ARGV, which starts at 0, and is NULL if it would be empty.
func argumentArray(t *frame.Trigger, _ *catalog.Scope) typedValue {
	array := typedValue{types.Null, must(types.ArrayOf(types.Text))}
	if len(t.Args) > 0 {
		array.Value = types.Value{Bytes: types.AppendDims(nil, types.Dim{Len: len(t.Args)})}
	}
	for _, arg := range t.Args {
		array.Bytes = types.AppendMember(array.Bytes, types.Text.Def, types.TextValue(arg))
	}
	return array
}

// enterTrigger gives a trigger's function its rows, and what else it mentions.
func (a *activation) enterTrigger(oldRow, newRow, id types.Value) {
	if a.triggerValues == nil {
		a.triggerValues = []typedValue{{t: a.signature.Result}, {t: a.signature.Result}, {t: types.Tid}}
		for _, v := range triggerVariables[len(a.triggerValues):] {
			a.triggerValues = append(a.triggerValues, v.value(a.signature.Trigger, a.frame.Scope()))
		}
	}
	a.triggerValues[newSlot].Value = newRow
	a.triggerValues[oldSlot].Value = oldRow
	a.triggerValues[idSlot].Value = id
	for i, value := range a.triggerValues {
		if slot := a.slots.trigger + i; a.program.Variables[slot].Mentioned {
			a.variables[slot].declared = value.t
			a.setDeclared(slot, value.Value)
		}
	}
}
