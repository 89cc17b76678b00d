package function

import (
	"sync"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Relabel is the cast between two variants of a type whose keys differ. It changes no value,
// but unlike a cast without a function it is never seen through.
var Relabel = &Overload{
	Name: "collate", Infallible: true, Leakproof: true,
	Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
		out.Slice(args[0], 0, c.Rows)
		return nil
	},
}

// SortKeyName is that of the overloads that SortKey returns.
const SortKeyName = "sort key"

// SortKey returns the function that gives the Key of a type as a bytea.
func SortKey(t types.T) *Overload {
	return &Overload{
		Name: SortKeyName, Args: []types.T{t}, Result: types.Bytea, Infallible: true, Leakproof: true,
		Kernel: func(c *Call, out *vector.Vector, args []*vector.Vector) error {
			out.Reset(vector.Bytes, c.Rows)
			for i := range c.Rows {
				out.SetAppended(i, t.Key(out.Heap(), args[0].Bytes(i)))
				if err := c.CheckWidth(i+1, len(out.Heap())); err != nil {
					return err
				}
			}
			return pgerr.Interrupted(c.Ctx)
		},
	}
}

type collatedKey struct {
	fn   *Overload
	spec collate.Spec
}

// collatedForms keeps what Under has returned, since two calls are the same expression only if they share their overload.
var collatedForms sync.Map

// UnderCollation returns the form that an overload with Under has under a collation.
func (o *Overload) UnderCollation(c *collate.Collation) (*Overload, error) {
	key := collatedKey{o, c.Spec}
	form, ok := collatedForms.Load(key)
	if !ok {
		made, err := o.Under(o, c)
		if err != nil {
			return nil, err
		}
		form, _ = collatedForms.LoadOrStore(key, made)
	}
	return form.(*Overload), nil
}
