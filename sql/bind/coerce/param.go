package coerce

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const maxParams = 65535

// Params is what is known of a statement's parameters.
type Params struct {
	// Types has types.Unknown where the type is to be inferred.
	Types []types.T
	// Open allows more parameters than Types has.
	Open bool
	// Variables is set for a function's statement, whose parameters have names.
	Variables Variables
}

// Variables are the names by which a function's statement knows its parameters. $1 is such a name.
type Variables interface {
	// Find returns the parameter that some names start with, and how many of them that takes: zero if there is none.
	Find(names []string) (index, used int)
	Precedence() Precedence
}

// Precedence says what a name means that both a variable and a column have.
type Precedence uint8

// The precedences.
const (
	Ambiguous Precedence = iota
	ColumnFirst
	VariableFirst
)

// Param binds $n of the statement itself. It is untyped until a conversion infers its type.
func (c *Coercer) Param(n *pg.ParamRef) logical.Expr {
	index := int(n.Number) - 1
	for c.params.Open && index >= len(c.params.Types) && index < maxParams {
		c.params.Types = append(c.params.Types, types.Unknown)
	}
	if index < 0 || index >= len(c.params.Types) {
		panic(pgerr.New(pgerr.UndefinedParameter, "there is no parameter $%d", n.Number).At(n.Location))
	}
	p := &logical.Param{Index: index, T: c.params.Types[index]}
	c.paramNodes = append(c.paramNodes, p)
	return c.CheckMembers(p)
}

// FinishParams returns the types of the parameters, and gives them to the references that were bound too early to know.
func (c *Coercer) FinishParams() []types.T {
	for _, p := range c.rowParams {
		if t := c.Typed(c.literals[p]).Type(); t.Category != types.CategoryString {
			panic(pgerr.New(pgerr.AmbiguousParameter, "inconsistent types deduced for parameter $%d", p.Index+1).Detail("text versus %s", t))
		}
	}
	for i, t := range c.params.Types {
		if t.Is(types.Unknown) {
			panic(pgerr.New(pgerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1))
		}
	}
	for _, p := range c.paramNodes {
		p.T = c.params.Types[p.Index]
	}
	return c.params.Types
}
