package eval

import (
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// shortList is the length up to which comparing with each item beats a lookup.
const shortList = 4

// inSet tests membership in a list of values that are fixed for the statement.
type inSet struct {
	context *Context
	arg     node
	items   []logical.Expr // until the first batch
	keyer   vector.Keyer

	words   map[int64]struct{}
	strings map[string]struct{}
	hasNull bool
	out     vector.Vector
}

func (c *compiler) in(e *logical.In) node {
	if len(e.List) > shortList && !slices.ContainsFunc(e.List, varies) {
		keyer := vector.Keyer{Type: e.Arg.Type().Underlying().Plain()}
		return &inSet{context: c.Context, arg: c.compile(e.Arg), items: e.List, keyer: keyer}
	}
	// Zero is no column, so it hides none that the list reads.
	const argID = 0
	arg := &logical.Column{ID: argID, T: e.Arg.Type()}
	tests := make([]logical.Expr, len(e.List))
	for i, item := range e.List {
		tests[i] = &logical.Compare{Op: function.Equal, Left: arg, Right: item}
	}
	return c.let(&logical.Let{ID: argID, Value: e.Arg, Body: &logical.Or{Args: tests}})
}

// varies reports whether e can differ between rows of a statement.
func varies(e logical.Expr) bool { return !logical.Reads(e).Empty() || logical.IsVolatile(e) }

func (n *inSet) load() error {
	values := vector.New(n.keyer.Type)
	for _, item := range n.items {
		value, err := Value(n.context, item)
		if err != nil {
			return err
		}
		n.hasNull = n.hasNull || value.Null
		if !value.Null {
			values.AppendValue(value)
		}
	}
	n.items = nil
	n.words = map[int64]struct{}{}
	n.strings = map[string]struct{}{}
	keys := n.keyer.Keys(values)
	for i, word := range keys.Words {
		if keys.Kind == vector.Bytes {
			n.strings[string(keys.Bytes(i))] = struct{}{}
		} else {
			n.words[word] = struct{}{}
		}
	}
	return nil
}

func (n *inSet) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := n.arg.eval(b, rows)
	if err == nil && n.items != nil {
		err = n.load()
	}
	if err != nil {
		return nil, err
	}
	keys := n.keyer.Keys(v)
	n.out.Reset(vector.Word, v.Len())
	for i, word := range keys.Words {
		var found bool
		if keys.Kind == vector.Bytes {
			_, found = n.strings[keys.Text(i)]
		} else {
			_, found = n.words[word]
		}
		n.out.Words[i] = types.BoolValue(found).Word
		if n.hasNull && !found {
			n.out.SetNull(i)
		}
	}
	n.out.AddNulls(v.Nulls)
	return &n.out, nil
}
