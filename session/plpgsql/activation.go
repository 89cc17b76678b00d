package plpgsql

import (
	"fmt"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// activation is a routine at one call site. It implements frame.Routine, and runs one call after another.
type activation struct {
	*routine
	frame     *frame.Frame
	signature frame.Signature
	// moment is the frame's, as of the last step that could have changed it.
	moment frame.Moment

	variables []variable
	// inputs and outputs are the slots of the parameters.
	inputs, outputs []int
	// embedded has one for each of the program's SQL.
	embedded    []embedded
	conversions []*conversion
	// triggerValues has those of the triggerVariables.
	triggerValues []typedValue
	// spare takes a variable's next value, which may be made of its present one.
	spare vector.Vector

	// yield takes the rows of a set.
	yield func(types.Value) error
	// returned is what RETURN has given.
	returned typedValue
	// encoded is the room for a row of the result.
	encoded  []byte
	rowCount int64
	// fetched has the row of the last FETCH.
	fetched rowReader
	// handling is the error whose handler is running, if any.
	handling *pgerr.Error

	// place is the statement that is running, and sql any text that it has handed to the frame.
	place *pl.Place
	sql   runningSQL
	// declaring is the place of the variable that is being initialized.
	declaring pl.Place
	// annotated is the last error that has been told where it happened.
	annotated *pgerr.Error
}

// typedValue is a value whose type only the running routine knows.
type typedValue struct {
	types.Value
	t types.T
}

func newActivation(f *frame.Frame, r *routine, signature frame.Signature) *activation {
	a := &activation{
		routine:   r,
		frame:     f,
		signature: signature,
		moment:    f.Moment(),
		variables: make([]variable, len(r.program.Variables)),
		embedded:  make([]embedded, len(r.program.SQL)),
	}
	for slot, p := range r.function.Declared() {
		v := &a.variables[slot]
		if p.Mode.IsOutput() {
			v.declared = a.outputType(len(a.outputs))
			a.outputs = append(a.outputs, slot)
		}
		if p.Mode.IsInput() {
			v.declared = signature.Args[len(a.inputs)].Plain()
			a.inputs = append(a.inputs, slot)
		}
	}
	a.variables[r.slots.found].declared = types.Bool
	if slot := r.slots.result; slot >= 0 {
		a.variables[slot].declared = signature.Result
	}
	return a
}

func (a *activation) outputType(output int) types.T {
	if fn := a.function; len(fn.Outputs) == 1 && !fn.Procedure {
		return a.signature.Result
	}
	return a.signature.Result.Fields[output].Type
}

// Run implements frame.Routine.
func (a *activation) Run(args []types.Value, yield func(types.Value) error) (_ types.Value, err error) {
	defer func() {
		if err != nil {
			err = a.annotate(err)
		}
	}()
	defer pgerr.Catch(&err)
	a.yield = yield
	a.enter(args)
	returned := a.block(a.program.Body) == returning
	return a.result(returned), nil
}

// enter gives the variables of the header their first values.
func (a *activation) enter(args []types.Value) {
	a.place = nil
	a.sql = runningSQL{}
	a.handling = nil
	a.rowCount = 0
	if !a.signature.SelfContained {
		a.refresh()
	}
	for _, slot := range a.outputs {
		a.setDeclared(slot, types.Null)
	}
	for i, slot := range a.inputs {
		a.setDeclared(slot, args[i])
	}
	a.setFound(false)
	if slot := a.slots.result; slot >= 0 {
		a.setDeclared(slot, types.Null)
	}
	if a.slots.trigger >= 0 {
		a.enterTrigger(args[0], args[1], args[2])
	}
}

// refresh must follow whatever may have changed the catalog, the settings or the transaction.
func (a *activation) refresh() {
	if now := a.frame.Moment(); now != a.moment {
		a.moment = now
		a.conversions = nil
	}
}

func (a *activation) setFound(found bool) { a.setDeclared(a.slots.found, types.BoolValue(found)) }

// check is pgerr.Check, but leaves storage.ErrRestart as it is.
func check(err error) {
	if err != nil {
		panic(frame.Annotated(err, func(e *pgerr.Error) *pgerr.Error { return e }))
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// name is the routine as the context of an error calls it.
func (a *activation) name() string {
	if a.function.OID == 0 {
		return a.function.Name
	}
	return system.Signature(a.frame.Scope(), a.function)
}

// ownLine is the line of context that names the running statement.
func (a *activation) ownLine() string {
	line := "PL/pgSQL function " + a.name()
	switch {
	case a.place == nil:
		return line
	case a.place == &castingResult:
		return line + " " + a.place.Kind
	case a.place.Kind == initializing:
		return fmt.Sprintf("%s line %d %s", line, a.place.Line, a.place.Kind)
	}
	return fmt.Sprintf("%s line %d at %s", line, a.place.Line, a.place.Kind)
}

// Where implements frame.Routine.
func (a *activation) Where() string {
	if a.sql.text == "" {
		return a.ownLine()
	}
	return a.sql.line() + "\n" + a.ownLine()
}

// annotate tells an error where in the routine it happened, unless it is one that is raised again.
func (a *activation) annotate(err error) error {
	if a.annotated != nil && err == error(a.annotated) { //nolint:errorlint // the same error, and not one like it
		return err
	}
	return frame.Annotated(err, func(e *pgerr.Error) *pgerr.Error {
		a.annotated = e
		if e.Offset > 0 && a.sql.text != "" {
			return e.InQuery(a.sql.text, a.sql.shift).Within(a.ownLine())
		}
		e.Offset = 0
		return e.Within(a.Where())
	})
}
