package plpgsql

import (
	"fmt"
	"sync"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	pl "github.com/gpgo/gpgo/sql/plpgsql"
	"github.com/gpgo/gpgo/sql/types"
)

// maxCachedText bounds the bodies that one session keeps parsed, whose trees and plans are some 100 times as large.
const maxCachedText = 256 << 10

// Interpreter implements frame.Interpreter for one session. All its segments may use it at once.
type Interpreter struct {
	mu         sync.Mutex
	routines   map[routineKey]*routine
	cachedText int
}

// NewInterpreter returns one that has parsed nothing yet.
func NewInterpreter() *Interpreter { return &Interpreter{} }

// routineKey keeps apart the calls whose statements would have other plans.
type routineKey struct {
	function catalog.OID
	argTypes string
}

// routine is a parsed body, with the plans of its statements.
type routine struct {
	function *catalog.Function
	program  *pl.Program
	// statements has one for each of the program's SQL.
	statements []*frame.Statement
	slots      headerSlots
}

// headerSlots says where the variables are that a body does not declare. Its parameters come first.
type headerSlots struct {
	found int
	// result is that of $0, or -1.
	result int
	// trigger is that of NEW, which the other triggerVariables follow, or -1.
	trigger int
}

func parseRoutine(fn *catalog.Function) (*routine, error) {
	header, slots := headerOf(fn)
	program, err := pl.Parse(fn.Body, header)
	if err != nil {
		return nil, err
	}
	r := &routine{function: fn, program: program, slots: slots}
	for _, sql := range program.SQL {
		r.statements = append(r.statements, &frame.Statement{Statement: sql.Statement})
	}
	return r, nil
}

func headerOf(fn *catalog.Function) (pl.Header, headerSlots) {
	header := pl.Header{Name: fn.Name, IsSet: fn.Set}
	switch {
	case fn.Procedure:
		header.Returns = pl.ReturnsFromProcedure
	case fn.Outputs != nil:
		header.Returns = pl.ReturnsOutputs
	case fn.Returns.Is(types.Void):
		header.Returns = pl.ReturnsVoid
	}
	declare := func(names ...string) (slot int) {
		header.Variables = append(header.Variables, names)
		return len(header.Variables) - 1
	}
	for i, p := range fn.Declared() {
		if number := parse.ParamName(int32(i + 1)); p.Name == "" {
			declare(number)
		} else {
			declare(number, p.Name)
		}
	}
	slots := headerSlots{found: declare("found"), result: -1, trigger: -1}
	switch {
	case fn.Returns.Is(types.Trigger):
		slots.trigger = len(header.Variables)
		for _, v := range triggerVariables {
			declare(v.name)
		}
	case fn.Returns.Class == types.ClassPseudo && !fn.Returns.IsRow() && !fn.Returns.Is(types.Void):
		slots.result = declare("$0")
	}
	return header, slots
}

// routineFor returns a function's body, parsed for calls with the given types.
func (in *Interpreter) routineFor(fn *catalog.Function, args []types.T) (*routine, error) {
	if fn.OID == 0 { // DO
		return parseRoutine(fn)
	}
	var argTypes []byte
	for _, t := range args {
		argTypes = fmt.Append(argTypes, t.OID, " ", t.CollationOID(), " ")
	}
	key := routineKey{fn.OID, string(argTypes)}

	in.mu.Lock()
	defer in.mu.Unlock()
	if r := in.routines[key]; r != nil && r.function == fn {
		return r, nil
	}
	r, err := parseRoutine(fn)
	if err != nil {
		return nil, err
	}
	in.cachedText += len(fn.Body)
	if in.routines == nil || in.cachedText > maxCachedText {
		in.routines = map[routineKey]*routine{}
		in.cachedText = len(fn.Body)
	}
	in.routines[key] = r
	return r, nil
}

// Load implements frame.Interpreter.
func (in *Interpreter) Load(f *frame.Frame, signature frame.Signature) (frame.Routine, error) {
	fn := signature.Function
	r, err := in.routineFor(fn, signature.Args)
	if err != nil {
		return nil, pgerr.From(err).InQuery(fn.Body, 0)
	}
	return newActivation(f, r, signature), nil
}

// Check implements frame.Interpreter.
func (*Interpreter) Check(f *frame.Frame, fn *catalog.Function) (err error) {
	r, err := parseRoutine(fn)
	if err != nil {
		return err
	}
	defer pgerr.Catch(&err)
	signature := frame.Signature{Function: fn, Args: fn.ParamTypes(), Result: fn.Result()}
	a := newActivation(f, r, signature)
	a.checkShadows()
	for _, v := range r.program.Variables {
		// The type of another variable may be known only to a call.
		if v.Type != nil && v.Type.Like == nil {
			a.resolve(v)
		}
	}
	return nil
}
