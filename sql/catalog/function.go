package catalog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Function is a function in LANGUAGE sql.
type Function struct {
	Header
	Params  []Parameter `json:"params"`
	Returns types.T     `json:"returns"`
	// Outputs are the OUT parameters, or the columns of RETURNS TABLE.
	Outputs    []Parameter         `json:"outputs,omitempty"`
	Table      bool                `json:"table,omitempty"`
	Set        bool                `json:"set,omitempty"`
	Strict     bool                `json:"strict,omitempty"`
	Volatility function.Volatility `json:"volatility"`
	// Body is the text after AS, whose names are resolved at each use. Format 1
	// also kept RETURN and BEGIN ATOMIC here, as it printed them.
	Body string `json:"body"`
	// Exact says that the body is what was written, and not such a print.
	Exact bool `json:"exact,omitempty"`
	// Bound takes the place of Body in a function written with RETURN or BEGIN ATOMIC.
	Bound *BoundBody `json:"bound,omitempty"`
}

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
	if len(f.Outputs) < 2 {
		return f.Returns
	}
	fields := make([]types.Field, len(f.Outputs))
	for i, p := range f.Outputs {
		fields[i] = types.Field{Name: cmp.Or(p.Name, fmt.Sprint("column", i+1)), Type: p.Type}
	}
	return types.RecordOf(fields)
}
