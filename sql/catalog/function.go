package catalog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Function is a user's function or procedure.
type Function struct {
	Header
	Procedure bool        `json:"procedure,omitempty"`
	Language  Language    `json:"language,omitempty"`
	Params    []Parameter `json:"params"`
	Returns   types.T     `json:"returns"`
	// Modes has the Mode of each parameter, in the order of declaration. Format 1 did not keep it.
	Modes string `json:"modes,omitempty"`
	// Outputs are the OUT parameters, or the columns of RETURNS TABLE.
	Outputs    []Parameter         `json:"outputs,omitempty"`
	Table      bool                `json:"table,omitempty"`
	Set        bool                `json:"set,omitempty"`
	Strict     bool                `json:"strict,omitempty"`
	Volatility function.Volatility `json:"volatility"`
	// Definer is SECURITY DEFINER, and Settings the SET clauses.
	Definer  bool      `json:"definer,omitempty"`
	Settings []Setting `json:"settings,omitempty"`
	// OnAllSegments is Greenplum's EXECUTE ON ALL SEGMENTS: the set is that of one call for each segment.
	OnAllSegments bool `json:"onAllSegments,omitempty"`
	// Aggregate is set for one, which has no body.
	Aggregate *Aggregate `json:"aggregate,omitempty"`
	// Body is the text after AS, whose names are resolved at each use. Format 1
	// also kept RETURN and BEGIN ATOMIC here, as it printed them.
	Body string `json:"body"`
	// Exact says that the body is what was written, and not such a print.
	Exact bool `json:"exact,omitempty"`
	// Bound takes the place of Body in a function written with RETURN or BEGIN ATOMIC.
	Bound *BoundBody   `json:"bound,omitempty"`
	Hints PlannerHints `json:"hints,omitzero"`
}

// PlannerHints are what a function tells PostgreSQL's planner. They are kept for dumps, and are zero for the defaults.
type PlannerHints struct {
	Cost float64 `json:"cost,omitempty"`
	Rows float64 `json:"rows,omitempty"`
	// Parallel is "safe" or "restricted".
	Parallel  string `json:"parallel,omitempty"`
	Leakproof bool   `json:"leakproof,omitempty"`
}

// Aggregate is how a user's aggregate is computed.
type Aggregate struct {
	State types.T `json:"state"`
	// Initial is the text of the first state, or nil for NULL.
	Initial    *string          `json:"initial,omitempty"`
	Transition *SupportFunction `json:"transition"`
	Combine    *SupportFunction `json:"combine,omitempty"`
	Final      *SupportFunction `json:"final,omitempty"`
	// FinalExtra gives Final a NULL for each of the aggregate's arguments.
	FinalExtra bool `json:"final_extra,omitempty"`
}

// FinalArgs returns the types that the final function takes, given those of the state and of the aggregate's arguments.
func (a *Aggregate) FinalArgs(state types.T, args []types.T) []types.T {
	if a.FinalExtra {
		return append([]types.T{state}, args...)
	}
	return []types.T{state}
}

// SupportFunction is a user's function, or else the name of a built-in one.
type SupportFunction struct {
	OID     OID    `json:"oid,omitempty"`
	Builtin string `json:"builtin,omitempty"`
}

// Language is that of a function's body.
type Language string

// The languages.
const (
	LanguageSQL     Language = ""
	LanguagePLpgSQL Language = "plpgsql"
)

func (l Language) String() string { return cmp.Or(string(l), "sql") }

// BoundBody is a function's statements, with what their names meant at its creation.
type BoundBody struct {
	// Name is the one that the function had, by which the statements qualify its parameters.
	Name string `json:"name"`
	// Atomic is BEGIN ATOMIC. Otherwise the one statement selects the value of RETURN.
	Atomic     bool    `json:"atomic,omitempty"`
	Statements []*Expr `json:"statements,omitempty"`
}

// Parameter is an input or an output of a Function.
type Parameter struct {
	Name     string  `json:"name,omitempty"`
	Type     types.T `json:"type"`
	Default  *Expr   `json:"default,omitempty"`
	Variadic bool    `json:"variadic,omitempty"`
}

// Mode is how a parameter was declared, as in pg_proc.proargmodes.
type Mode byte

// The modes of a parameter.
const (
	ModeIn       Mode = 'i'
	ModeOut      Mode = 'o'
	ModeInOut    Mode = 'b'
	ModeVariadic Mode = 'v'
	ModeTable    Mode = 't'
)

// IsInput reports whether a call gives the parameter a value.
func (m Mode) IsInput() bool { return m != ModeOut && m != ModeTable }

// IsOutput reports whether the parameter is part of the result.
func (m Mode) IsOutput() bool { return m != ModeIn && m != ModeVariadic }

// DeclaredParameter is a parameter with its mode.
type DeclaredParameter struct {
	Parameter
	Mode Mode
}

// Declared returns the inputs and outputs in the order of their declaration, with each INOUT parameter once.
func (f *Function) Declared() (all []DeclaredParameter) {
	inputs, outputs := f.Params, f.Outputs
	for _, mode := range []Mode(cmp.Or(f.Modes, f.equivalentModes())) {
		var p Parameter
		if mode.IsOutput() {
			p, outputs = outputs[0], outputs[1:]
		}
		if mode.IsInput() {
			p, inputs = inputs[0], inputs[1:]
		}
		all = append(all, DeclaredParameter{p, mode})
	}
	return all
}

// CallParams returns the parameters for which a call has arguments. A procedure's outputs are among them.
func (f *Function) CallParams() (params []Parameter) {
	if !f.Procedure {
		return f.Params
	}
	for _, p := range f.Declared() {
		params = append(params, p.Parameter)
	}
	return params
}

// HasOwnSettings reports whether its body runs under other settings, or another role, than its caller.
func (f *Function) HasOwnSettings() bool { return f.Definer || len(f.Settings) > 0 }

// Noun is "function", "procedure" or "aggregate".
func (f *Function) Noun() string {
	if f.Aggregate != nil {
		return "aggregate"
	}
	if f.Procedure {
		return "procedure"
	}
	return "function"
}

// Noun returns what messages call an object.
func Noun(o Object) string {
	if f, ok := o.(*Function); ok {
		return f.Noun()
	}
	return string(o.Kind())
}

// equivalentModes returns the modes of a declaration that means the same: the inputs, and then the outputs.
func (f *Function) equivalentModes() string {
	var modes []Mode
	for _, p := range f.Params {
		if p.Variadic {
			modes = append(modes, ModeVariadic)
		} else {
			modes = append(modes, ModeIn)
		}
	}
	output := ModeOut
	if f.Table {
		output = ModeTable
	}
	return string(modes) + strings.Repeat(string(output), len(f.Outputs))
}

// Kind implements Object.
func (*Function) Kind() Kind { return KindFunction }

// signature tells a function from others of its name.
func (f *Function) signature() string {
	var s strings.Builder
	s.WriteString(f.Name)
	for _, p := range f.Params {
		fmt.Fprint(&s, "\x00", p.Type.OID)
	}
	return s.String()
}

// ParamTypes returns the types of the function's inputs.
func (f *Function) ParamTypes() []types.T {
	ts := make([]types.T, len(f.Params))
	for i, p := range f.Params {
		ts[i] = p.Type
	}
	return ts
}

// Result returns the type of one of the function's results.
func (f *Function) Result() types.T {
	if len(f.Outputs) == 0 || len(f.Outputs) == 1 && !f.Procedure {
		return f.Returns
	}
	fields := make([]types.Field, len(f.Outputs))
	for i, p := range f.Outputs {
		fields[i] = types.Field{Name: cmp.Or(p.Name, fmt.Sprint("column", i+1)), Type: p.Type}
	}
	return types.RecordOf(fields)
}
