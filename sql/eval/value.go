package eval

import (
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Value evaluates an expression that reads no input.
func Value(c *Context, e logical.Expr) (types.Value, error) { return (*ValueCache)(nil).Value(c, e) }

// ValueCache keeps the compiled form of expressions that read no input. The nil one keeps none.
type ValueCache struct{ compiled map[logical.Expr]*Expr }

var oneRow = &vector.Batch{Rows: 1}

// Value evaluates e, always in the same context. The result lasts until e is evaluated again.
func (cache *ValueCache) Value(c *Context, e logical.Expr) (types.Value, error) {
	switch e := e.(type) {
	case *logical.Const:
		return e.Value, nil
	case *logical.Param:
		return c.Params[e.Index], nil
	}
	v, err := cache.compile(c, e).Eval(oneRow)
	if err != nil {
		return types.Null, err
	}
	return v.Value(0, nil), nil
}

func (cache *ValueCache) compile(c *Context, e logical.Expr) *Expr {
	if cache == nil {
		return Compile(c, e, nil)
	}
	compiled := cache.compiled[e]
	if compiled == nil {
		compiled = Compile(c, e, nil)
		lazymap.Set(&cache.compiled, e, compiled)
	}
	return compiled
}
