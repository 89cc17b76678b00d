// Package eval evaluates expressions over batches. It is the only evaluator:
// constant folding, queries and DML all use it.
//
// An expression is evaluated on a subset of a batch's rows and gives a dense
// vector, so a branch of CASE, COALESCE, AND or OR never sees, and cannot fail
// on, a row that does not reach it. NULLs, constants and dictionaries are dealt
// with here, which leaves function kernels a plain loop.
//
// This package is part of the engine's inside and has no stable API.
package eval

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Context is what expressions may read besides their input. It belongs to one
// goroutine, as do the expressions compiled with it.
type Context struct {
	Ctx    context.Context
	Env    function.Env
	Params []types.Value
	// Reruns says that compiled expressions serve several statements, each with its own Params.
	Reruns bool
	// Subquery returns the outer columns that a subquery reads, and a function
	// that computes it for each row of a batch of those columns.
	Subquery func(*logical.Subquery) ([]*logical.Column, BatchFunc)
	// TryFailed, which all goroutines of a statement share, is set once a Try has
	// met an error. Without it, every Recheck is evaluated.
	TryFailed *atomic.Bool

	outer map[logical.ColumnID]*types.Value
}

// BatchFunc computes a vector that lasts until its next call.
type BatchFunc func(*vector.Batch) (*vector.Vector, error)

// Outer returns the place of a correlated column's current value. Expressions
// read it for every column that is not in their input.
func (c *Context) Outer(id logical.ColumnID) *types.Value {
	if c.outer[id] == nil {
		if c.outer == nil {
			c.outer = map[logical.ColumnID]*types.Value{}
		}
		c.outer[id] = &types.Value{Null: true}
	}
	return c.outer[id]
}

// NewCall returns the state for one use of a function.
func (c *Context) NewCall(args []logical.Expr, result types.T) *function.Call {
	call := &function.Call{Ctx: c.Ctx, Env: c.Env, Result: result}
	for _, arg := range args {
		call.Args = append(call.Args, arg.Type())
	}
	return call
}

// Expr is a compiled expression. Its results last until its next use.
type Expr struct {
	ctx      context.Context
	root     node
	selector selector
}

// Compile prepares e for batches that hold the given columns.
func Compile(c *Context, e logical.Expr, input []logical.ColumnID) *Expr {
	compiler := &compiler{Context: c, input: input, divisible: logical.CanRetry(e)}
	return &Expr{ctx: c.Ctx, root: compiler.compile(e)}
}

// CompileAll compiles each of exprs.
func CompileAll(c *Context, exprs []logical.Expr, input []logical.ColumnID) []*Expr {
	compiled := make([]*Expr, len(exprs))
	for i, e := range exprs {
		compiled[i] = Compile(c, e, input)
	}
	return compiled
}

// Eval returns the expression's value for each row.
func (e *Expr) Eval(b *vector.Batch) (*vector.Vector, error) { return e.EvalRows(b, nil) }

// EvalRows returns its value for each of the given rows, which are in order; nil means all.
func (e *Expr) EvalRows(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if err := pgerr.Interrupted(e.ctx); err != nil {
		return nil, err
	}
	v, err := e.root.eval(b, rows)
	if fitting := FittingRows(err); fitting > 0 {
		return e.evalInPieces(b, rows, fitting)
	}
	return v, err
}

// Select returns, in order, the rows for which a boolean expression is true.
// The result is never nil.
func (e *Expr) Select(b *vector.Batch) ([]int32, error) { return e.SelectRows(b, nil) }

// SelectRows is Select among the given rows, which are in order; nil means all.
func (e *Expr) SelectRows(b *vector.Batch, rows []int32) ([]int32, error) {
	if err := pgerr.Interrupted(e.ctx); err != nil {
		return nil, err
	}
	if e.selector == nil {
		e.selector = selectorOf(e.root)
	}
	selected, err := e.selector.selectRows(b, narrowing(b, rows))
	if fitting := FittingRows(err); fitting > 0 {
		return e.selectInPieces(b, rows, fitting)
	}
	return selected, err
}

// A node computes a dense vector for some rows of a batch; nil means all.
type node interface {
	eval(b *vector.Batch, rows []int32) (*vector.Vector, error)
}

// A selector returns those of the rows for which it is true, never as nil.
type selector interface {
	selectRows(b *vector.Batch, rows []int32) ([]int32, error)
}

func count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Rows
	}
	return len(rows)
}

type compiler struct {
	*Context
	input []logical.ColumnID
	// inMemo is set below a memo, where another would gain nothing.
	inMemo bool
	// divisible is set if the whole expression may start again on fewer rows.
	divisible bool
}

func (c *compiler) compile(e logical.Expr) node {
	if memo := c.memoize(e); memo != nil {
		return memo
	}
	switch e := e.(type) {
	case *logical.Column:
		if position := slices.Index(c.input, e.ID); position >= 0 {
			return &column{position: position}
		}
		return &outerColumn{t: e.T, value: c.Outer(e.ID)}
	case *logical.Const:
		return &constant{t: e.T, value: e.Value}
	case *logical.Param:
		if c.Reruns {
			return &parameter{t: e.T, context: c.Context, index: e.Index}
		}
		return &constant{t: e.T, value: c.Params[e.Index]}
	case *logical.Call:
		return c.call(e.Fn, e.Args, e.T)
	case *logical.Cast:
		if e.Fn == nil {
			return c.compile(e.Arg)
		}
		return c.call(e.Fn, e.Operands(), e.T)
	case *logical.Compare:
		return c.compare(e)
	case *logical.In:
		return c.in(e)
	case *logical.And:
		return c.junction(e.Args, false)
	case *logical.Or:
		return c.junction(e.Args, true)
	case *logical.Not:
		return &not{arg: c.compile(e.Arg)}
	case *logical.IsNull:
		return &isNull{arg: c.compile(e.Arg), negated: e.Negated}
	case *logical.Case:
		return c.caseWhen(e)
	case *logical.Coalesce:
		return &coalesce{args: c.compileAll(e.Args)}
	case *logical.Let:
		return c.let(e)
	case *logical.Try:
		return c.try(e)
	case *logical.Failure:
		return c.failureOf(e)
	case *logical.Recheck:
		return c.recheck(e)
	case *logical.Subquery:
		if c.Subquery == nil {
			return failure{pgerr.Unsupported("a subquery in this place")}
		}
		reads, run := c.Subquery(e)
		nested := &nested{run: run}
		for _, read := range reads {
			nested.args = append(nested.args, c.compile(read))
		}
		return nested
	}
	return failure{pgerr.Internal("cannot evaluate %T", e)}
}

func (c *compiler) compileAll(exprs []logical.Expr) []node {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		nodes[i] = c.compile(e)
	}
	return nodes
}

func (c *compiler) let(e *logical.Let) node {
	inner := &compiler{Context: c.Context, input: []logical.ColumnID{e.ID}, inMemo: c.inMemo, divisible: c.divisible}
	let := &nested{args: []node{c.compile(e.Value)}}
	reads := logical.Reads(e.Body)
	for position, id := range c.input {
		if reads.Has(id) {
			inner.input = append(inner.input, id)
			let.args = append(let.args, &column{position: position})
		}
	}
	body := inner.compile(e.Body)
	let.run = func(b *vector.Batch) (*vector.Vector, error) { return body.eval(b, nil) }
	return let
}
