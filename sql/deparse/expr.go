// Package deparse prints bound expressions as PostgreSQL does, for EXPLAIN and
// for the definitions in the system catalogs. What it prints binds to an
// expression of the same meaning.
//
// This package is part of the engine's inside and has no stable API.
package deparse

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// Names says how to print what an expression refers to. Only Column is required,
// and Subquery if there are any.
type Names struct {
	Column   func(logical.ColumnID) string
	Subquery func(*logical.Subquery) string
	Type     func(types.T) string
	Format   *types.Format
	// Pretty leaves out the parentheses that change nothing.
	Pretty bool
}

// Expr returns e as SQL.
func Expr(e logical.Expr, names Names) string {
	if names.Type == nil {
		names.Type = types.T.String
	}
	if names.Format == nil {
		names.Format = types.DefaultFormat()
	}
	p := printer{names, map[logical.ColumnID]logical.Expr{}}
	return p.operand(e, loosest)
}

// Identifier returns a name as SQL must spell it.
func Identifier(name string) string { return parse.Quote(name) }

// precedence is how tightly a form holds together.
type precedence int

const (
	loosest precedence = iota
	orPrecedence
	andPrecedence
	notPrecedence
	testPrecedence
	operatorPrecedence
	sumPrecedence
	productPrecedence
	atom
)

type printer struct {
	Names
	named map[logical.ColumnID]logical.Expr
}

// operand prints e where a form weaker than least needs parentheses.
func (p printer) operand(e logical.Expr, least precedence) string {
	text, strength := p.form(e)
	if strength < least || strength < atom && !p.Pretty {
		return "(" + text + ")"
	}
	return text
}

func (p printer) list(exprs []logical.Expr, separator string, least precedence) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		texts[i] = p.operand(e, least)
	}
	return strings.Join(texts, separator)
}

func (p printer) form(e logical.Expr) (string, precedence) {
	switch e := e.(type) {
	case *logical.Column:
		if value, ok := p.named[e.ID]; ok {
			return p.form(value)
		}
		return p.Column(e.ID), atom
	case *logical.Let:
		p.named[e.ID] = e.Value
		return p.form(e.Body)
	case *logical.Const:
		return p.constant(e), atom
	case *logical.Param:
		return fmt.Sprint("$", e.Index+1), atom
	case *logical.Cast:
		if e.T.Def != e.Arg.Type().Def && e.T.Declared() == e.Arg.Type().Declared() {
			return p.collated(e.Arg, e.T.Collating)
		}
		return p.cast(e)
	case *logical.Call:
		if e.Fn.Name == function.SortKeyName {
			return p.form(e.Args[0])
		}
		return p.call(e)
	case *logical.Compare:
		return p.compare(e), testPrecedence
	case *logical.And:
		return p.list(e.Args, " AND ", andPrecedence), andPrecedence
	case *logical.Or:
		return p.list(e.Args, " OR ", orPrecedence), orPrecedence
	case *logical.Not:
		if in, ok := e.Arg.(*logical.In); ok {
			return p.in(in, "<> ALL"), testPrecedence
		}
		return "NOT " + p.operand(e.Arg, notPrecedence), notPrecedence
	case *logical.IsNull:
		if e.Negated {
			return p.operand(e.Arg, operatorPrecedence) + " IS NOT NULL", testPrecedence
		}
		return p.operand(e.Arg, operatorPrecedence) + " IS NULL", testPrecedence
	case *logical.In:
		return p.in(e, "= ANY"), testPrecedence
	case *logical.Case:
		text := "CASE"
		for i := range e.When {
			text += " WHEN " + p.operand(e.When[i], loosest) + " THEN " + p.operand(e.Then[i], loosest)
		}
		return text + " ELSE " + p.operand(e.Else, loosest) + " END", atom
	case *logical.Coalesce:
		return "COALESCE(" + p.list(e.Args, ", ", loosest) + ")", atom
	case *logical.Subquery:
		return p.Subquery(e), atom
	case *logical.Try:
		return p.form(e.Arg)
	case *logical.Failure:
		return "failure(" + p.operand(e.Arg, loosest) + ")", atom
	case *logical.Recheck:
		return p.form(e.Arg)
	}
	return fmt.Sprint(e), atom
}

func (p printer) constant(c *logical.Const) string {
	if c.Value.Null {
		return "NULL::" + p.Type(c.T)
	}
	text := string(c.T.Print(nil, c.Value, p.Format))
	switch {
	case c.T.Is(types.Bool):
		return strconv.FormatBool(c.Value.IsTrue())
	case c.T.Is(types.Int4) && c.Value.Word >= 0,
		c.T.Is(types.Numeric) && '0' <= text[0] && text[0] <= '9' && strings.Contains(text, "."):
		return text
	case c.T.Is(types.Unknown):
		return parse.QuoteLiteral(text)
	}
	return parse.QuoteLiteral(text) + "::" + p.castType(c.T)
}

// castType spells a type so that reading it back adds no modifier, as character would.
func (p printer) castType(t types.T) string {
	return types.ExactName(p.Type(t))
}

func isInteger(t types.T) bool { return t.Is(types.Int2) || t.Is(types.Int4) || t.Is(types.Int8) }

func (p printer) cast(c *logical.Cast) (string, precedence) {
	arg := c.Arg
	// A conversion and the fitting that follows it are written as one cast.
	inner, ok := arg.(*logical.Cast)
	if ok && inner.T.Mod == types.NoMod && inner.T.Is(c.T.Underlying()) && inner.Explicit == c.Explicit {
		arg = inner.Arg
	}
	if literal, ok := arg.(*logical.Const); ok && literal.T.Is(c.T) && !literal.Value.Null && c.Explicit {
		return parse.QuoteLiteral(string(c.T.Print(nil, literal.Value, p.Format))) + "::" + p.castType(c.T), atom
	}
	if !c.Explicit && c.Fn == nil && (isInteger(c.T) && isInteger(arg.Type()) || c.T.IsRow()) {
		return p.form(arg)
	}
	if p.Pretty {
		return p.operand(arg, atom) + "::" + p.castType(c.T), atom
	}
	return "(" + p.operand(arg, loosest) + ")::" + p.castType(c.T), atom
}

// collated prints a value that is given another collation, which shows only if a COLLATE clause chose it.
func (p printer) collated(e logical.Expr, c types.Collating) (string, precedence) {
	if !c.Explicit {
		return p.form(e)
	}
	return p.operand(e, atom) + " COLLATE " + Identifier(c.Collation.Name), productPrecedence
}

// compared prints a side of a comparison, where the width of an integer constant makes no difference.
func (p printer) compared(e logical.Expr) string {
	if c, ok := e.(*logical.Const); ok && isInteger(c.T) && !c.Value.Null && 0 <= c.Value.Word && c.Value.Word <= math.MaxInt32 {
		return strconv.FormatInt(c.Value.Word, 10)
	}
	return p.operand(e, atom)
}

func (p printer) compare(c *logical.Compare) string {
	left := p.compared(c.Left)
	right := p.compared(c.Right)
	if right == "true" || right == "false" {
		switch c.Op {
		case function.NotDistinct:
			return left + " IS " + strings.ToUpper(right)
		case function.Distinct:
			return left + " IS NOT " + strings.ToUpper(right)
		}
	}
	return left + " " + c.Op.String() + " " + right
}

func (p printer) in(e *logical.In, test string) string {
	items := make([]string, len(e.List))
	for i, item := range e.List {
		items[i] = p.compared(item)
	}
	return p.operand(e.Arg, operatorPrecedence) + " " + test + " (ARRAY[" + strings.Join(items, ", ") + "])"
}

// keywordFunctions are called without parentheses.
var keywordFunctions = []string{"current_date", "current_time", "localtime", "localtimestamp", "current_user", "session_user", "current_schema"}

func (p printer) call(c *logical.Call) (string, precedence) {
	name := c.Fn.Name
	if text, ok := p.syntax(c); ok {
		return text, atom
	}
	switch symbol, quantifier, quantified := strings.Cut(name, " "); {
	case quantified:
		left := p.operand(c.Args[0], sumPrecedence)
		right := p.operand(c.Args[1], loosest)
		return left + " " + symbol + " " + quantifier + " (" + right + ")", testPrecedence
	case function.IsOperator(name) && len(c.Args) == 1:
		return name + " " + p.operand(c.Args[0], atom), operatorPrecedence
	case function.IsOperator(name):
		strength := operatorPrecedence
		left := atom
		right := atom
		switch name {
		case "+", "-":
			strength = sumPrecedence
			left = sumPrecedence
			right = productPrecedence
		case "*", "/", "%":
			strength = productPrecedence
			left = productPrecedence
		}
		return p.operand(c.Args[0], left) + " " + name + " " + p.operand(c.Args[1], right), strength
	case slices.Contains(keywordFunctions, name) && len(c.Args) == 0:
		return strings.ToUpper(name), atom
	case name == "greatest" || name == "least":
		name = strings.ToUpper(name)
	default:
		name = parse.Quote(name)
	}
	return name + "(" + p.list(c.Args, ", ", loosest) + ")", atom
}

// syntax prints the calls that stand for constructors, subscripts and fields.
func (p printer) syntax(c *logical.Call) (text string, ok bool) {
	container := func() string {
		if _, plain := c.Args[0].(*logical.Column); plain && c.Fn != function.RowField {
			return p.operand(c.Args[0], loosest)
		}
		return "(" + p.operand(c.Args[0], loosest) + ")"
	}
	switch c.Fn {
	case function.MakeRow:
		text = "ROW(" + p.list(c.Args, ", ", loosest) + ")"
		if !c.T.Is(types.Record) {
			text += "::" + p.Type(c.T)
		}
	case function.MakeArray:
		text = "ARRAY[" + p.list(c.Args, ", ", loosest) + "]"
		if len(c.Args) == 0 {
			text += "::" + p.castType(c.T)
		}
	case function.DomainCheck:
		text = p.operand(c.Args[0], atom)
	case function.RowField:
		text = container() + "." + parse.Quote(c.Args[0].Type().Underlying().Fields[c.Args[1].(*logical.Const).Value.Word].Name)
	case function.ArrayElement:
		text = container() + "[" + p.list(c.Args[1:], "][", loosest) + "]"
	case function.ArraySlice:
		text = container()
		for pair := range slices.Chunk(c.Args[1:], 2) {
			text += "[" + p.bound(pair[0]) + ":" + p.bound(pair[1]) + "]"
		}
	}
	return text, text != ""
}

func (p printer) bound(e logical.Expr) string {
	if c, ok := e.(*logical.Const); ok && (c.Value.Word == function.NoLowerBound || c.Value.Word == function.NoUpperBound) {
		return ""
	}
	return p.operand(e, loosest)
}
