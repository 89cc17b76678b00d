package plpgsql

import (
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// variable is the state of a pl.Variable.
type variable struct {
	// value has one row, of type t.
	value vector.Vector
	t     types.T
	// declared is t, but for a record, which takes the type of each row that it is given.
	declared types.T
	// resolvedAt is when declared was looked up.
	resolvedAt frame.Moment
	// number has room for a numeric value.
	number [32]byte
	// starts has where the first members of an array start, as far as they have been looked for.
	starts []int
}

func isShapeless(t types.T) bool { return t.Is(types.Record) && t.Fields == nil }

// get returns its value, which lasts until it is set.
func (v *variable) get() typedValue { return typedValue{v.value.Value(0, v.number[:0]), v.t} }

// set gives a variable a value as it is.
func (a *activation) set(v *variable, value typedValue) {
	v.t = value.t
	kind := vector.KindOf(value.t)
	old := &v.value
	holdsWord := old.Kind == vector.Word && old.Nulls == nil && old.Len() == 1
	if holdsWord && kind == vector.Word && !value.Null { // the common case, such as a loop's counter
		old.Words[0] = value.Word
		return
	}
	if kind == vector.Bytes && !value.Null && v.holds(value.Bytes) { // as after a change in place
		return
	}
	a.spare.Reset(kind, 0)
	a.spare.AppendValue(value.Value)
	v.value, a.spare = a.spare, v.value
	v.starts = v.starts[:0]
}

// holds reports whether some bytes are the variable's own, and not a copy or a part of them.
func (v *variable) holds(value []byte) bool {
	own := v.value.Heap()
	return len(own) > 0 && len(own) == len(value) && &own[0] == &value[0]
}

func (a *activation) setDeclared(slot int, value types.Value) {
	v := &a.variables[slot]
	a.set(v, typedValue{value, v.declared})
}

const initializing = "during statement block local variable initialization"

// initialize gives a declared variable its default.
func (a *activation) initialize(v *pl.Variable) {
	t := a.resolve(v)
	a.setDeclared(v.Slot, types.Null)
	switch target := (pl.Target{Variable: v}); {
	case v.Default != nil:
		a.assign(target, a.eval(v.Default))
	case t.Class == types.ClassDomain:
		a.assign(target, typedValue{types.Null, t.Underlying()})
	}
}

// resolve returns a variable's declared type.
func (a *activation) resolve(v *pl.Variable) types.T {
	state := &a.variables[v.Slot]
	if v.Type == nil || state.resolvedAt == a.moment {
		return state.declared
	}
	t := a.baseType(v.Type)
	if v.Type.Array && !t.IsArray() {
		t = must(types.ArrayOf(t))
	}
	if v.Type.Collate != nil {
		t = must(bind.Collated(a.frame, t, v.Type.Collate))
	}
	if t.Class == types.ClassPseudo && !t.IsRow() {
		panic(pgerr.New(pgerr.FeatureNotSupported, `variable "%s" has pseudo-type %s`, v.Name, t))
	}
	state.declared = t
	state.resolvedAt = a.moment
	return t
}

// baseType resolves a declared type, less any brackets after %TYPE.
func (a *activation) baseType(declared *pl.Type) types.T {
	if like := declared.Like; like != nil {
		switch t := a.resolve(like); {
		case declared.Field == "":
			return t
		case t.IsRow():
			return t.Fields[must(bind.FieldOfRecord(like.Name, t, declared.Field))].Type
		}
	}
	t, err := bind.Type(a.frame, declared.Name)
	if declared.Rows && (pgerr.Is(err, pgerr.UndefinedObject) || err == nil && !t.IsRow()) {
		names := parse.Strings(declared.Name.Names)
		err = pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, names[len(names)-1])
	}
	if err != nil {
		located := pgerr.From(err)
		located.Offset = 0
		panic(located.At(declared.Location))
	}
	return t
}

func (a *activation) hasFields(v *pl.Variable) bool { return a.variables[v.Slot].t.IsRow() }

// typeOf returns the type of what a target holds now.
func (a *activation) typeOf(target pl.Target) types.T {
	t := a.variables[target.Variable.Slot].t
	if target.Field == "" {
		return t
	}
	return t.Fields[must(bind.FieldOfRecord(target.Variable.Name, t, target.Field))].Type
}

// assign converts a value for a target, and stores it there.
func (a *activation) assign(target pl.Target, value typedValue) {
	v := &a.variables[target.Variable.Slot]
	switch {
	case target.Field != "":
		value = a.withField(target, value)
	case value.Null && target.Variable.NotNull:
		panic(pgerr.New(pgerr.NullValueNotAllowed,
			`null value cannot be assigned to variable "%s" declared NOT NULL`, target.Variable.Name))
	case value.t == v.declared && !isShapeless(v.declared):
	case !isShapeless(v.declared):
		value = typedValue{a.convert(value, v.declared), v.declared}
	case value.t.IsRow():
		value = shaped(value)
	case value.Null:
		value.t = v.declared
	default:
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot assign non-composite value to a record variable"))
	}
	a.set(v, value)
}

// shaped returns a row with the type that it really has.
func shaped(row typedValue) typedValue {
	if isShapeless(row.t) && !row.Null {
		row.t, row.Value = types.Shaped(row.Value)
	}
	return row
}

// withField returns the row of a target's variable, with that field replaced.
func (a *activation) withField(target pl.Target, value typedValue) typedValue {
	row := a.variables[target.Variable.Slot].get()
	position := must(bind.FieldOfRecord(target.Variable.Name, row.t, target.Field))
	fields := row.t.Fields
	replacement := a.convert(value, fields[position].Type)

	members := row.Bytes
	changed := make([]byte, 0, len(members)+len(replacement.Bytes)+len(fields)+16)
	for i, field := range fields {
		var member types.Value
		member, members = types.NextMember(members, field.Type.Def)
		if i == position {
			member = replacement
		}
		changed = types.AppendMember(changed, field.Type.Def, member)
	}
	return typedValue{a.convert(typedValue{types.Value{Bytes: changed}, row.t.Underlying()}, row.t), row.t}
}

// assignRow gives a row to one record or composite variable, or its fields to a list of other targets.
func (a *activation) assignRow(targets []pl.Target, row typedValue) {
	isRowVariable := func(t pl.Target) bool { return t.Field == "" && a.variables[t.Variable.Slot].declared.IsRow() }
	if len(targets) == 1 && isRowVariable(targets[0]) {
		a.assign(targets[0], row)
		return
	}
	if isRowVariable(targets[0]) {
		panic(pgerr.New(pgerr.SyntaxError, "record variable cannot be part of multiple-item INTO list"))
	}
	a.checkFieldCount(row, len(targets))
	members := row.Bytes
	for i, target := range targets {
		value := typedValue{types.Null, types.Text}
		if i < len(row.t.Fields) {
			value.t = row.t.Fields[i].Type
			value.Value, members = types.NextMember(members, value.t.Def)
		}
		a.assign(target, value)
	}
}
