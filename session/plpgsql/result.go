package plpgsql

import (
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const recordMismatch = "returned record type does not match expected record type"

// castingResult is the place of what follows RETURN.
var castingResult = pl.Place{Kind: "while casting return value to function's return type"}

// result returns the routine's value, once its body has ended by RETURN or otherwise.
func (a *activation) result(returned bool) types.Value {
	a.place = nil
	switch fn := a.function; {
	case fn.Set:
		return types.Null
	case fn.Outputs != nil:
		return a.outputValue()
	case fn.Returns.Is(types.Void):
		return types.Value{}
	case !returned && a.signature.Trigger != nil:
		panic(pgerr.New(pgerr.FunctionWithoutReturn, "control reached end of trigger procedure without RETURN"))
	case !returned:
		panic(pgerr.New(pgerr.FunctionWithoutReturn, "control reached end of function without RETURN"))
	}
	a.place = &castingResult
	switch trigger := a.signature.Trigger; {
	case trigger == nil:
		return a.asResult(a.returned, recordMismatch)
	case trigger.Level == "STATEMENT":
		return types.Null
	}
	return a.asResult(a.returned, "returned row structure does not match the structure of the triggering table")
}

// asResult converts a value to the routine's type. A row must have fields of that type's, or fails with the given message.
func (a *activation) asResult(value typedValue, mismatch string) types.Value {
	t := a.signature.Result
	switch {
	case !t.IsRow() || value.Null:
		return a.convert(value, t)
	case !value.t.IsRow():
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot return non-composite value from function returning composite type"))
	}
	value = shaped(value)
	if isShapeless(t) {
		return must(types.Shapeless(value.t, value.Value))
	}
	if value.t.Def != t.Def {
		requireSameFields(value.t.Fields, t.Fields, mismatch)
	}
	return a.convert(value, t)
}

// outputValue returns the result that the OUT parameters make up.
func (a *activation) outputValue() types.Value {
	if len(a.outputs) == 1 && !a.function.Procedure {
		return a.asResult(a.variables[a.outputs[0]].get(), recordMismatch)
	}
	a.encoded = a.encoded[:0]
	for i, slot := range a.outputs {
		value := a.variables[slot].get()
		t := a.signature.Result.Fields[i].Type
		if isShapeless(t) {
			value.Value = must(types.Shapeless(value.t, value.Value))
		}
		a.encoded = types.AppendMember(a.encoded, t.Def, value.Value)
	}
	return types.Value{Bytes: a.encoded}
}

func (a *activation) returnNext(s *pl.ReturnNext) {
	if s.Value == nil {
		check(a.yield(a.outputValue()))
		return
	}
	value := a.eval(s.Value)
	if value.Null && isShapeless(value.t) && len(s.Value.Reads) == 1 {
		panic(bind.ErrUnassigned(s.Value.Reads[0].Name))
	}
	check(a.yield(a.asResult(value, recordMismatch)))
}

func (a *activation) returnQuery(s *pl.ReturnQuery) {
	p := a.prepare(s.Query)
	defer p.release()
	result := a.startStatement(s.Query.Static, p.only(), p.args)
	if !result.ReturnsRows {
		check(result.Drain(nil))
		panic(pgerr.New(pgerr.SyntaxError, "%s query does not return tuples", result.Tag))
	}
	defer result.Rows.Close()
	const mismatch = "structure of query does not match function result type"
	rowType := recordOf(result.Fields, p.rowType)
	t := a.signature.Result
	switch {
	case !t.IsRow():
		requireSameFields(rowType.Fields, []types.Field{{Name: a.function.Name, Type: t}}, mismatch)
	case !isShapeless(t):
		requireSameFields(rowType.Fields, t.Fields, mismatch)
	}
	a.rowCount = 0
	for batch := must(result.Rows.Next()); batch != nil; batch = must(result.Rows.Next()) {
		a.yieldRows(batch, rowType)
		a.rowCount += int64(batch.Rows)
	}
	a.finishSQL()
	a.setFound(a.rowCount > 0)
}

func (a *activation) yieldRows(batch *vector.Batch, rowType types.T) {
	t := a.signature.Result
	// Fields of the same types need converting only to fit a length or a domain.
	fits := t.Fields != nil && t.Class != types.ClassDomain
	for i, field := range t.Fields {
		fits = fits && (field.Type.Mod == types.NoMod || field.Type.Mod == rowType.Fields[i].Type.Mod)
	}
	var number [32]byte
	for row := range batch.Rows {
		if !t.IsRow() {
			check(a.yield(batch.Columns[0].Value(row, number[:0])))
			continue
		}
		a.encoded = appendRow(a.encoded[:0], rowType.Fields, batch, row)
		value := types.Value{Bytes: a.encoded}
		if !fits {
			value = a.asResult(typedValue{value, rowType}, "")
		}
		check(a.yield(value))
	}
}
